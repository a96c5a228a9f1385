from tokenloupe.ui.views import vocabulary
from tokenloupe.ui.visit import current_visit

vocabulary.draw(current_visit())
