from tokenloupe.ui.pages import build
from tokenloupe.ui.shell import draw_page

draw_page("build", build.draw)
