from tokenloupe.ui.views import learn
from tokenloupe.ui.visit import current_visit

learn.draw(current_visit())
