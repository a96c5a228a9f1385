from tokenloupe.ui.views import diff
from tokenloupe.ui.visit import current_visit

diff.draw(current_visit())
