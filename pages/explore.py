from tokenloupe.ui.views import explore
from tokenloupe.ui.visit import current_visit

explore.draw(current_visit())
