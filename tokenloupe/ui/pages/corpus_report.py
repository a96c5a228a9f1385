"""The figures, charts and lists of the Corpus page."""

from collections.abc import Sequence

import numpy as np
import streamlit as st
from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.analysis.corpus.profile import KEPT_CHARACTERS, Listing, Profile
from tokenloupe.config.source import Source
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import TROUBLE
from tokenloupe.render.controls import act, button, number_field, row, select
from tokenloupe.render.markup import h, join, notice, prose
from tokenloupe.render.panels.summary import fate_figures, figure
from tokenloupe.text import counted, percent, shorten, visible
from tokenloupe.ui import charts
from tokenloupe.ui.tables import Rows, choose_table, draw_table, json_download
from tokenloupe.ui.widgets import show, show_controls
from tokenloupe.workspace.page_state import PageState

_CHARTED_TOKENS = 25
_BINS = 60
_NAMED_RECORDS = 3
_TABLES = {
    "worst": "Worst records",
    "strings": "Unknown and lost strings",
    "frequencies": "Token frequencies",
    "unused": "Never used",
    "records": "Failed and over-long",
}


def draw(state: PageState, sources: list[Source], profiles: list[Profile]) -> None:
    show(join(map(_headline, profiles)))
    left, right = st.columns(2, gap="large")
    names, wanted = [source.name for source in sources], state.settings.corpus.details_for
    index = names.index(wanted) if wanted in names else 0
    with left:
        charts.fates_chart("corpus-fates", {profile.tokenizer: profile.fates for profile in profiles})
        if profiles[1:]:
            choose = act("set_value", group="corpus", field="details_for")
            show_controls("details", select("Details for", {name: name for name in names}, names[index], choose))
        _draw_frequencies(sources[index], profiles[index])
    with right:
        _draw_lengths(state, profiles[index])
    everything = json_download(state, "profile", lambda: [profile.as_json() for profile in profiles])
    _draw_table(state, profiles[index], everything)


def _draw_table(state: PageState, profile: Profile, everything: Markup) -> None:
    name = choose_table(state, _TABLES, state.settings.corpus.table)
    rows: Rows
    if name == "worst":
        show_controls("worst", _worst(state, profile), row(everything))
    elif name == "strings":
        rows = [(text, fate.label, count) for fate in TROUBLE for text, count in profile.commonest(fate)]
        draw_table(state, name, ["string", "fate", "times"], rows, "Nothing is unknown, lost or failed.", everything)
        if not profile.strings_are_exact:
            st.caption("There are too many different strings to count them all, so these counts are lower bounds.")
    elif name == "frequencies":
        draw_table(state, name, ["id", "token", "uses"], profile.frequencies(), "There are no tokens.", everything)
    elif name == "unused":
        rows = profile.unused()
        st.caption(
            f"No text became {len(rows):,} of the {len(profile.vocabulary):,} entries. Inserted tokens are not counted."
        )
        draw_table(state, name, ["id", "token"], rows, "Every entry is used.", everything)
    else:
        rows = [
            (record, kind, detail) for kind, listed in _listings(profile).items() for record, detail in listed.first
        ]
        empty = "No record fails, was skipped, or outgrows the padding."
        draw_table(state, name, ["record", "problem", "detail"], rows, empty, everything)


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
    summary = h("div.summary", h("h3", profile.tokenizer), figures, fate_figures(profile.fates))
    # The figures lack a skipped record, which must therefore be read first.
    return join(problems, summary) if profile.skipped.count else join(summary, problems)


def _names(records: Sequence[tuple[str, str]]) -> str:
    return ", ".join(visible(shorten(name), keep_spaces=True) for name, _ in records[:_NAMED_RECORDS])


def _draw_frequencies(source: Source, profile: Profile) -> None:
    description = workers.describe(source)
    commonest = profile.ids.most_common(_CHARTED_TOKENS)
    names = [
        visible(readable(description, profile.vocabulary.get(token_id, ""), token_id)) for token_id, _ in commonest
    ]
    charts.bar_chart("corpus-frequencies", "The commonest tokens", names, [uses for _, uses in commonest])


def _draw_lengths(state: PageState, profile: Profile) -> None:
    if not profile.lengths:
        return
    length_rules, longest = profile.length_rules, max(profile.lengths)
    chart = st.container()
    most = max(longest, length_rules.padded_length or 0, 2)
    length = max(1, state.settings.corpus.length or min(length_rules.padded_length or profile.length_at(0.95), most))
    effect = profile.what_if(length)
    choose = act("set_value", group="corpus", field="length")
    label = "What if every record were cut and padded to"
    slider = h("input.slider", type="range", min=1, max=most, value=length, aria_label=label, data_action=choose)
    show_controls(
        "what if",
        row(number_field(label, length, 1, limits.ENCODING_TOKENS, choose), slider),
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
        ),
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


def _worst(state: PageState, profile: Profile) -> Markup:
    lines = []
    for record in profile.worst:
        offer = state.tab.offer_text(record.text)
        size = f" of {counted(record.characters, 'character')} affected, most of those {record.fate.label}"
        start = " (opens its start)" if len(record.text) >= KEPT_CHARACTERS else ""
        name = visible(shorten(record.name, 90), keep_spaces=True)
        lines.append(
            h(
                "div.item",
                button("Open", "show_offered", offer=offer, tokenizers=[profile.tokenizer], go="explore"),
                h("p", h("b", percent(record.share, 1)), h("span.muted", size, start, " · "), h("bdi", name)),
            )
        )
    return join(lines) or h("p.muted", "No record has an unknown, lost, failed or truncated character.")
