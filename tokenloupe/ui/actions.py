"""What happens when the visitor presses a button inside the component."""

import streamlit as st

from tokenloupe.ui.bench.mount import Action
from tokenloupe.ui.visit import Visit


def perform(visit: Visit, action: Action | None) -> None:
    match action:
        case {"name": "example", "text": str(text)}:
            visit.draft.replace(text, is_users=False)
            st.rerun()
