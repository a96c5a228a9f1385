from tokenloupe.ui.pages import corpus
from tokenloupe.ui.shell import draw_page

draw_page("corpus", corpus.draw)
