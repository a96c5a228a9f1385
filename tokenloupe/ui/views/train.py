"""Train your own: all four kinds of model on one text."""

from functools import partial

import streamlit as st

from tokenloupe import limits, workers
from tokenloupe.analysis.corpus.run import sample_of
from tokenloupe.analysis.training import KINDS, Trained, TrainingText, train_all, training_text
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.render.markup import h, literal, prose, table
from tokenloupe.text import named, percent
from tokenloupe.ui import charts
from tokenloupe.ui.jobs import Progress, result_of
from tokenloupe.ui.learn.material import samples
from tokenloupe.ui.open_file import draw_uploader, offer_columns
from tokenloupe.ui.shell import open_page, show, show_error
from tokenloupe.ui.subject import paste_as_file
from tokenloupe.ui.visit import Visit

_OWN = "Your text or file"
_SAMPLE_SIZES = (40, 60, 80, 100, 150, 200, 300, 400, 600)
_OWN_SIZES = (*_SAMPLE_SIZES, 1000, 2000, 4000, 8000, 16_000, 32_000)
_CURVE_POINTS = 5
_SHOWN_MERGES = 300
# More text than this is trained on at low priority, out of the way of other visitors.
_QUICK_CHARACTERS = 20_000


def draw(visit: Visit) -> None:
    intro = (
        "The same text, four trainers. A larger vocabulary needs fewer tokens for a text, up to the point where it"
        " holds every word."
    )
    show(h("div.lesson", h("h2", "Train your own"), h("p", intro)))
    left, right = st.columns(2, gap="large")
    # Kept across pages, or coming back would train the defaults over the visitor's tokenizers.
    choices = [*samples(), _OWN]
    name = left.segmented_control(
        "Text to learn from", choices, default=choices[0], required=True, key="training text", persist_state="session"
    )
    sizes = _OWN_SIZES if name == _OWN else _SAMPLE_SIZES
    size = right.select_slider(
        "Vocabulary size", sizes, 200, format_func="{:,}".format, key=f"size {len(sizes)}", persist_state="session"
    )
    draft = visit.draft
    if name == _OWN:
        draw_uploader(draft)
    file = draft.data_set() if name == _OWN else paste_as_file(samples()[name])
    if file is None:
        st.caption("Open a file here, or paste a text in Explore.")
        return
    reading = draft.reading(whole=True) if name == _OWN else Reading("lines")
    if name == _OWN:
        prepared = "".join(f" Prepared: {PREPARATIONS[step].title}." for step in draft.steps)
        show(h("p.muted", prose(f"Learning from {named(file.name) if draft.file else 'your text'}.{prepared}")))
    inputs = (file, reading)

    work = partial(_train, file, reading, [size], False)
    if not (found := result_of("training", (inputs, size), "Training…", work, partial(offer_columns, draft))):
        return
    text, results = found
    if not text.is_whole:
        st.caption(f"Trained on the first {limits.TRAINING_CHARACTERS:,} characters, which is the limit for training.")
    _draw_results(visit, text, results)
    left, right = st.columns(2, gap="large")
    with right:
        _draw_merges(results[0])
    with left:
        points = list(sizes[:: len(sizes) // _CURVE_POINTS + 1 if name == _OWN else 2])
        if curve := result_of(
            "curve", inputs, "Training at other sizes…", partial(_train, file, reading, points, True)
        ):
            _draw_curve(curve[1], is_sample=curve[0].texts != text.texts)


def _train(
    file: DataFile, reading: Reading, sizes: list[int], on_sample: bool, progress: Progress
) -> tuple[TrainingText, list[Trained]]:
    def advance(share: float) -> None:
        progress.update(share, f"Training {KINDS[round(share * len(sizes) * len(KINDS)) % len(KINDS)]}…")

    text = workers.run_plain(training_text, file, reading, cancel=progress.cancel)
    if on_sample:
        text = TrainingText(sample_of(text.texts), text.is_whole)
    if sum(map(len, text.texts)) < _QUICK_CHARACTERS:
        return text, train_all(text.texts, sizes, advance)
    return text, workers.run_apart(train_all, text.texts, sizes, cancel=progress.cancel, on_progress=advance)


def _draw_results(visit: Visit, text: TrainingText, results: list[Trained]) -> None:
    try:
        names = [
            visit.shelf.add_made(Source(f"my-{result.kind.lower()}", result.data, "made")).name for result in results
        ]
    except Refusal as refusal:
        show_error(str(refusal))
        return
    example = next(line for line in text.texts if line.strip())[:200]

    def open_with(page: str, chosen: list[str]) -> None:
        visit.chosen = chosen
        if not visit.draft.is_users:
            visit.draft.replace(example)
        open_page(page)

    for column, name, result in zip(st.columns(len(results), border=True), names, results, strict=True):
        with column:
            ratio = "–" if result.tokens_per_character is None else f"{result.tokens_per_character:.2f}"
            show(
                h("h3", result.kind, h("small", f" {result.size:,} entries")),
                h("p.figure", h("b", ratio), " tokens per known character"),
                h("p.muted", f"{percent(result.unknown_share, 1)} of characters unknown"),
            )
            with st.container(horizontal=True):
                if st.button("Explain", key=f"explain {name}", size="small"):
                    open_with("explain", [name, *(other for other in names if other != name)])
                st.download_button(
                    "tokenizer.json",
                    result.data,
                    "tokenizer.json",
                    key=f"save {name}",
                    on_click="ignore",
                    icon=":material/download:",
                    size="small",
                )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Compare all four", type="primary"):
            open_with("compare", names)
        st.caption(
            f"They are in the picker on every page, as {', '.join(names)}. The figures are for the start of the text."
        )


def _draw_merges(bpe: Trained) -> None:
    rows = (
        [str(rank), literal(left), literal(right), literal(left + right)]
        for rank, (left, right) in enumerate(bpe.merges[:_SHOWN_MERGES])
    )
    more = f", the first {_SHOWN_MERGES} of {len(bpe.merges):,}" if bpe.merges[_SHOWN_MERGES:] else ""
    merges = (
        table(["rank", "left", "right", "new entry"], rows, "Merges")
        if bpe.merges
        else h("p.muted", "The single characters fill this vocabulary.")
    )
    show(h("h3", f"BPE's merges in the order learned{more}"), h("div.merges", merges))


def _draw_curve(results: list[Trained], is_sample: bool) -> None:
    lines = {
        kind: [
            (
                result.size,
                result.tokens_per_character,
                f"{kind}, {result.size:,} entries: {percent(result.unknown_share, 1)} unknown",
            )
            for result in results
            if result.kind == kind and result.tokens_per_character
        ]
        for kind in KINDS
    }
    charts.line_chart("training-curve", "Tokens per known character, by vocabulary size", lines)
    st.caption(
        "WordLevel looks short because it gives up on any word that it lacks."
        + " This chart is trained on a sample of your text." * is_sample
    )
