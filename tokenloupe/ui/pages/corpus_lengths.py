"""How long the records are under each tokenizer, and what a limit would do to them."""

import streamlit as st
from markupsafe import Markup

from tokenloupe import limits
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.render.controls import act, button, number_field, row
from tokenloupe.render.markup import h
from tokenloupe.text import percent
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
            (
                links.problems(profile, profile.problems_at(limit), _effect(profile, limit))
                for profile, limit in limited
            ),
        )


def _effect(profile: Profile, limit: int) -> Markup:
    effect = profile.what_if(limit)
    lost = percent(effect.tokens_cut, effect.slots - effect.padding + effect.tokens_cut)
    padding = percent(effect.padding, effect.slots)
    return h("p.why", f"Cut and padded to {limit:,}: {lost} of tokens lost, {padding} padding.")
