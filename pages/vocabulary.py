from tokenloupe.ui.pages import vocabulary
from tokenloupe.ui.shell import draw_page

draw_page("vocabulary", vocabulary.draw)
