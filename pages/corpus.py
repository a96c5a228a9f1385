from tokenloupe.ui.views import corpus
from tokenloupe.ui.visit import current_visit

corpus.draw(current_visit())
