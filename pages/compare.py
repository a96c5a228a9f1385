from tokenloupe.ui.views import compare
from tokenloupe.ui.visit import current_visit

compare.draw(current_visit())
