"""The figures, charts and lists of the Corpus page."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from tokenloupe import workers
from tokenloupe.analysis.corpus.profile import KEPT_CHARACTERS, Listing, Profile
from tokenloupe.config.source import Source
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import TROUBLE
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.render.panels.summary import fate_figures, figure
from tokenloupe.text import counted, percent, shorten, visible
from tokenloupe.ui import charts
from tokenloupe.ui.shell import open_page, show
from tokenloupe.ui.tables import draw_json_download, draw_table
from tokenloupe.ui.visit import Visit

_CHARTED_TOKENS = 25
_BINS = 60
_NAMED_RECORDS = 3


def draw(visit: Visit, sources: list[Source], profiles: list[Profile]) -> None:
    show(join(map(_headline, profiles)))
    left, right = st.columns(2, gap="large")
    with left:
        charts.fates_chart("corpus-fates", {profile.tokenizer: profile.fates for profile in profiles})
    index = 0
    if profiles[1:]:
        index = (
            left.selectbox("Details for", range(len(profiles)), format_func=lambda index: profiles[index].tokenizer)
            or 0
        )
    source, profile = sources[index], profiles[index]
    with left:
        _draw_frequencies(source, profile)
    with right:
        _draw_lengths(profile)

    worst, strings, used, unused, listed = st.tabs(
        ["Worst records", "Unknown and lost strings", "Token frequencies", "Never used", "Failed and over-long"]
    )
    with worst:
        _draw_worst(visit, profile)
    with strings:
        rows = [(text, fate.label, count) for fate in TROUBLE for text, count in profile.commonest(fate)]
        draw_table("strings", ["string", "fate", "times"], rows, "Nothing is unknown, lost or failed.")
        if not profile.strings_are_exact:
            st.caption("There are too many different strings to count them all, so these counts are lower bounds.")
    with used:
        draw_table("frequencies", ["id", "token", "uses"], profile.frequencies(), "There are no tokens.")
    with unused:
        entries = profile.unused()
        st.caption(
            f"No text became {len(entries):,} of the {len(profile.vocabulary):,} entries. Inserted tokens are not"
            " counted."
        )
        draw_table("unused", ["id", "token"], entries, "Every entry is used.")
    with listed:
        rows_listed = [
            (name, kind, detail) for kind, listing in _listings(profile).items() for name, detail in listing.first
        ]
        draw_table(
            "records",
            ["record", "problem", "detail"],
            rows_listed,
            "No record fails, was skipped, or outgrows the padding.",
        )
    draw_json_download("profile", lambda: [profile.as_json() for profile in profiles])


def _listings(profile: Profile) -> dict[str, Listing]:
    padded = f"longer than the fixed padding of {profile.length_rules.padded_length}"
    return {"cannot be encoded": profile.failed, "skipped": profile.skipped, padded: profile.over_padding}


def _headline(profile: Profile) -> str:
    figures = (
        figure(profile.records, "record"),
        figure(profile.characters, "character"),
        figure(profile.tokens, "token"),
    )
    problems = (
        notice(
            "warning" if listing is profile.over_padding else "error",
            h(
                "p",
                h("b", f"{counted(listing.count, 'record')} {kind}"),
                ", such as ",
                _names(listing.first),
                ": ",
                prose(listing.first[0][1]),
            ),
        )
        for kind, listing in _listings(profile).items()
        if listing.count
    )
    return join(h("div.summary", h("h3", profile.tokenizer), figures, fate_figures(profile.fates)), problems)


def _names(records: Sequence[tuple[str, str]]) -> str:
    return ", ".join(visible(shorten(name), keep_spaces=True) for name, _ in records[:_NAMED_RECORDS])


def _draw_frequencies(source: Source, profile: Profile) -> None:
    description = workers.describe(source)
    commonest = profile.ids.most_common(_CHARTED_TOKENS)
    names = [
        visible(readable(description, profile.vocabulary.get(token_id, ""), token_id)) for token_id, _ in commonest
    ]
    charts.bar_chart("corpus-frequencies", "The commonest tokens", names, [uses for _, uses in commonest])


@st.fragment
def _draw_lengths(profile: Profile) -> None:
    if not profile.lengths:
        return
    length_rules, longest = profile.length_rules, max(profile.lengths)
    chart = st.container()
    most = max(longest, length_rules.padded_length or 0, 2)
    length = st.slider(
        "What if every record were cut and padded to",
        1,
        most,
        min(max(1, length_rules.padded_length or profile.length_at(0.95)), most),
    )
    effect = profile.what_if(length)
    show(
        h(
            "div.summary",
            figure(
                effect.records_cut,
                "record",
                " cut",
                h(
                    "small",
                    f" {percent(effect.records_cut, profile.lengths.total())}, losing"
                    f" {counted(effect.tokens_cut, 'token')}",
                ),
            ),
            h("span.figure", h("b", percent(effect.padding, effect.slots)), " wasted on padding"),
        )
    )
    width = max(1, -(-(longest - min(profile.lengths)) // _BINS))
    bins = np.array(list(profile.lengths)) // width
    counts = np.bincount(bins - bins.min(), list(profile.lengths.values()))
    centres = (bins.min() + np.arange(len(counts))) * width + (width - 1) / 2
    # A limit far beyond every record would squeeze the bars into a corner.
    marks = {
        "truncation": length_rules.max_length
        if length_rules.max_length and length_rules.max_length < 1000 * most
        else None,
        "padding": length_rules.padded_length,
        "what if": length,
    }
    with chart:
        charts.histogram(
            "corpus-lengths",
            "Records by length in tokens, with inserted ones",
            centres.tolist(),
            counts.tolist(),
            width,
            marks,
        )


def _draw_worst(visit: Visit, profile: Profile) -> None:
    if not profile.worst:
        st.caption("No record has an unknown, lost, failed or truncated character.")
    for number, record in enumerate(profile.worst):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if st.button("Open", key=f"worst {number}", size="small"):
                visit.choose_first(profile.tokenizer)
                visit.draft.show_literal(record.text, visit.draft.steps)
                open_page("explore")
            size = f" of {counted(record.characters, 'character')} affected, most of those {record.fate.label}"
            start = " (opens its start)" if len(record.text) >= KEPT_CHARACTERS else ""
            show(
                h(
                    "p",
                    h("b", percent(record.share, 1)),
                    h("span.muted", size, start, " · "),
                    visible(shorten(record.name, 90), keep_spaces=True),
                )
            )
