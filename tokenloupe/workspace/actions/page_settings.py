"""Each page's own settings."""

from typing import Any, Literal

import msgspec

from tokenloupe.workspace.actions.options import without
from tokenloupe.workspace.actions.registry import action
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.stored import as_stored

Group = Literal["display", "chat", "vocabulary", "doctor", "diff", "corpus", "learn", "build"]


@action
def set_value(state: PageState, group: Group, field: str, value: Any, key: str | None = None) -> PageState:
    """One field, or with `key` one item of it, checked against the field's type."""
    before = getattr(state.settings, group)
    written = as_stored(before)
    written[field] = value if key is None else written.get(field, {}) | {key: value}
    return state.with_settings(**{group: msgspec.convert(written, type(before))})


@action
def narrow_vocabulary(state: PageState, field: Literal["query", "search_by"], value: str) -> PageState:
    return _from_the_top(set_value(state, "vocabulary", field, value))


@action
def filter_vocabulary(state: PageState, column: str, item: str, value: bool) -> PageState:
    filters = state.settings.vocabulary.filters
    wanted = tuple(other for other in filters.get(column, ()) if other != item) + (item,) * value
    filters = without(filters, column) | ({column: wanted} if wanted else {})
    return _from_the_top(state.with_group("vocabulary", filters=filters))


@action
def sort_vocabulary(state: PageState, column: str) -> PageState:
    """Ascending, then descending, then as found."""
    settings = state.settings.vocabulary
    again = settings.sort_by == column
    sort_by = "" if again and settings.descending else column
    return _from_the_top(state.with_group("vocabulary", sort_by=sort_by, descending=again and not settings.descending))


@action
def turn_vocabulary_page(state: PageState, by: int, pages: int) -> PageState:
    shown = min(state.settings.vocabulary.page, pages - 1)
    return state.with_group("vocabulary", page=max(0, min(shown + by, pages - 1)), entry=None)


def _from_the_top(state: PageState) -> PageState:
    return state.with_group("vocabulary", page=0, entry=None)


@action
def cancel_job(state: PageState, job: str) -> PageState:
    if job in state.tab.jobs:
        state.tab.jobs[job].progress.cancel.set()
    return state


@action
def restart_job(state: PageState, job: str) -> PageState:
    if ended := state.tab.jobs.pop(job, None):
        ended.abandon()
    return state
