"""What happens when the visitor presses a button inside the component."""

from dataclasses import replace

import streamlit as st

from tokenloupe.pipeline.options import AS_IN_FILE
from tokenloupe.ui.bench.mount import Action
from tokenloupe.ui.visit import Visit


def perform(visit: Visit, action: Action | None) -> None:
    match action:
        case {"name": "example", "text": str(text)}:
            visit.draft.replace(text, is_users=False)
            st.rerun()
        case {"name": "window", "tokenizer": str(name), "number": int(number)} if number >= 0:
            visit.options[name] = replace(visit.options.get(name, AS_IN_FILE), window=number)
            st.rerun()
        case {"name": "reset options", "tokenizer": str(name)}:
            visit.options.pop(name, None)
            st.rerun()
