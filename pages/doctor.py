from tokenloupe.ui.pages import doctor
from tokenloupe.ui.shell import draw_page

draw_page("doctor", doctor.draw)
