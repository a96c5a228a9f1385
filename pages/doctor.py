from tokenloupe.ui.views import doctor
from tokenloupe.ui.visit import current_visit

doctor.draw(current_visit())
