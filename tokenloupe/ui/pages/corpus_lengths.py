"""How long the records are under each tokenizer, and what a limit would do to them."""

import streamlit as st
from markupsafe import Markup

from tokenloupe import limits
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.render.controls import act, button, number_field, row
from tokenloupe.render.markup import h, table
from tokenloupe.text import percent, shorten, visible
from tokenloupe.ui import charts
from tokenloupe.ui.pages.corpus_records import RecordLinks
from tokenloupe.ui.widgets import show_controls
from tokenloupe.workspace.page_state import PageState


def draw_lengths(state: PageState, links: RecordLinks, profiles: list[Profile]) -> None:
    if not (profiles := [profile for profile in profiles if profile.lengths]):
        return
    typed = max(state.settings.corpus.length or 0, 0) or None
    limited = [(profile, limit) for profile in profiles if (limit := typed or profile.limit)]
    distinct = {limit for _, limit in limited}
    shown = min(distinct) if len(distinct) == 1 and len(limited) == len(profiles) else None
    field = number_field(
        "Length limit", shown, 1, limits.ENCODING_TOKENS, act("set_value", group="corpus", field="length")
    )
    has_own = any(profile.limit for profile in profiles)
    reset = button(
        "Use the model's own" if has_own else "Clear", "set_value", group="corpus", field="length", value=None
    )
    hint = h("span.why", "Each tokenizer's own, unless you type one." if has_own else "Type one to see what it cuts.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        charts.lengths_chart("corpus-lengths", {profile.tokenizer: profile.lengths for profile in profiles}, distinct)
    with right:
        show_controls(
            "limit",
            row(field, reset if typed else hint),
            _effects(limited) if limited else None,
            (links.problems(profile, profile.problems_at(limit)) for profile, limit in limited),
        )


def _effects(limited: list[tuple[Profile, int]]) -> Markup:
    rows = []
    for profile, limit in limited:
        effect = profile.what_if(limit)
        tokens = effect.slots - effect.padding + effect.tokens_cut
        name = h("bdi", visible(shorten(profile.tokenizer, 22), keep_spaces=True))
        rows.append([name, f"{limit:,}", percent(effect.tokens_cut, tokens), percent(effect.padding, effect.slots)])
    return table(["Cut and padded", "To", "Tokens lost", "Padding"], rows, "What the limit does")
