from tokenloupe.ui.views import explain
from tokenloupe.ui.visit import current_visit

explain.draw(current_visit())
