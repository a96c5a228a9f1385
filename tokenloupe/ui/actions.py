"""What happens when the visitor presses a button inside the component."""

from dataclasses import replace

import streamlit as st

from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS
from tokenloupe.pipeline.options import AS_IN_FILE
from tokenloupe.text import quoted
from tokenloupe.ui.bench.base import Bench
from tokenloupe.ui.bench.mount import mount
from tokenloupe.ui.draft import Draft
from tokenloupe.ui.shell import open_page
from tokenloupe.ui.visit import Visit


def run_bench(visit: Visit, bench: Bench, rerun_when_settled: bool = False) -> None:
    """Draw the component, and carry out the action that it reports."""
    draft = bench.draft
    match mount(visit, bench, rerun_when_settled):
        case {"name": "open", "page": "explain" | "doctor" as page, "tokenizer": str(name)}:
            # The example that is on show must not give way to the other page's.
            draft.is_users = True
            visit.chosen = (
                [name, *(source.name for source in bench.sources if source.name != name)]
                if bench.sources[1:]
                else visit.chosen or [name]
            )
            open_page(page)
        case {"name": "example", "text": str(text)}:
            draft.replace(text, is_users=False)
        case {"name": "window", "tokenizer": str(name), "number": int(number)} if number >= 0:
            visit.options[name] = replace(visit.options.get(name, AS_IN_FILE), window=number)
        case {"name": "reset options", "tokenizer": str(name)}:
            visit.options.pop(name, None)
        case {"name": "read as", "value": str(format)} if format in ("auto", *FORMATS):
            draft.place().read(format)
        case {"name": "column", "value": str(column)}:
            draft.place().read(draft.place().read_as, column or None)
        case {"name": "record", "number": int(number)} if number >= 0:
            draft.place().record = number
        case {"name": "find record", "value": str(query)} if query:
            _find_record(visit, draft, query)
        case {"name": "show file"} if draft.file:
            draft.shows_file = draft.is_users = True
        case {"name": "prepare", "step": str(step)} if step in PREPARATIONS:
            draft.prepare(step)
        case {"name": "unprepare", "step": str(step)}:
            draft.unprepare(step)
        case _:
            return
    st.rerun()


def _find_record(visit: Visit, draft: Draft, query: str) -> None:
    subject = draft.subject(draft.text)
    found = subject.records.find(query, subject.index) if subject.records else None
    if found is None:
        visit.messages.append(f"No record's name holds {quoted(query)}.")
    else:
        draft.place().record = found
