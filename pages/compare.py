from tokenloupe.ui.pages import compare
from tokenloupe.ui.shell import draw_page, draw_workbench

draw_workbench()
draw_page("compare", compare.draw)
