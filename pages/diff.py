from tokenloupe.ui.pages import diff
from tokenloupe.ui.shell import draw_page

draw_page("diff", diff.draw)
