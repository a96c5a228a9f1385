from tokenloupe.ui.pages import learn
from tokenloupe.ui.shell import draw_page

draw_page("learn", learn.draw)
