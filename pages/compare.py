from tokenloupe.ui.shell import draw_workbench

draw_workbench()
