"""Train your own: all four kinds of model on one text."""

import hashlib
from functools import partial

import msgspec
import streamlit as st
from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.analysis.corpus.run import sample_of
from tokenloupe.build.four_models import KINDS, Measured, TrainingText, train_all, training_text
from tokenloupe.config.vocabulary import merge_pairs
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.learn.material import samples
from tokenloupe.render.controls import act, button, row, select, styled_button
from tokenloupe.render.markup import h, join, literal, notice, prose, table
from tokenloupe.text import named, percent
from tokenloupe.ui import charts
from tokenloupe.ui.jobs import result_of
from tokenloupe.ui.widgets import offer_download, show, show_controls
from tokenloupe.workbench.controls.input_menu import data_file_zone
from tokenloupe.workbench.controls.reading_bar import HowRead, reading_bar
from tokenloupe.workspace.actions import carry_out
from tokenloupe.workspace.actions.learning import current_training_text
from tokenloupe.workspace.jobs import Progress
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import records_of
from tokenloupe.workspace.state import OpenFile, OwnTokenizer, TrainedModel, TrainedSet
from tokenloupe.workspace.stored import as_stored

_SAMPLE_SIZES = (40, 60, 80, 100, 150, 200, 300, 400, 600)
_OWN_SIZES = (*_SAMPLE_SIZES, 1000, 2000, 4000, 8000, 16_000, 32_000)
_CURVE_POINTS = 5
_SHOWN_MERGES = 300
# More text than this is trained on at low priority, out of the way of other visitors.
_QUICK_CHARACTERS = 20_000
_INTRO = (
    "The same text, four trainers. A larger vocabulary needs fewer tokens for a text, up to the point where it"
    " holds every word."
)


def draw(state: PageState) -> None:
    settings = state.settings.training
    sample = settings.sample if settings.sample in (None, *samples()) else next(iter(samples()))
    own = settings.own_text
    sizes = _SAMPLE_SIZES if sample else _OWN_SIZES
    show_controls(
        "training",
        h("div.lesson", h("h2", "Train your own"), h("p", _INTRO), _for_real_use()),
        _choices(sample, sorted({*sizes, settings.size}), settings.size),
        None if sample else join(data_file_zone(), _own_text_bar(state, own)),
    )
    if sample:
        file, reading = DataFile("", samples()[sample].encode()), Reading("lines")
    elif own:
        file, reading = state.tab.files.data_file(own), own.place.reading
    else:
        return
    material = (sample or (own and own.digest), reading)
    recipe = hashlib.sha256(repr((material, settings.size)).encode()).hexdigest()
    if not (trained := settings.trained) or trained.recipe != recipe:
        work = partial(_train, file, reading, [settings.size], False)
        if found := result_of(state, "training", recipe, "Training…", work):
            _keep(state, recipe, *found)
        return
    _draw_models(state, trained)
    left, right = st.columns(2, gap="large")
    with right:
        _draw_merges(state, trained.models[0].tokenizer)
    with left:
        points = list(sizes[:: 2 if sample else len(sizes) // _CURVE_POINTS + 1])
        work = partial(_train, file, reading, points, True)
        if curve := result_of(state, "curve", material, "Training at other sizes…", work):
            _draw_curve(curve[1], is_sample=not curve[0].is_whole)


def _for_real_use() -> Markup:
    build = button("Train one in Build", "set_value", group="build", field="tool", value="train", go="build")
    return row(h("span.why", "These have the plainest pipeline. For one that a model can use:"), build)


def _choices(sample: str | None, sizes: list[int], size: int) -> Markup:
    def choice(title: str, action: dict, pressed: bool) -> Markup:
        return styled_button("button", title, action, aria_pressed=str(pressed).lower())

    texts = [choice(name, act("train_on_sample", sample=name), name == sample) for name in samples()]
    texts.append(choice("Your text or file", act("train_on_own"), sample is None))
    titles = {str(size): f"{size:,}" for size in sizes}
    return row(
        h("span.muted", "Text to learn from"),
        h("span.group", texts),
        select("Vocabulary size", titles, str(size), act("set_training_size")),
    )


def _own_text_bar(state: PageState, own: OpenFile | None) -> Markup:
    current = current_training_text(state)
    lead = (
        h("span", prose(f"Learning from {named(own.name)}." if own.name else "Learning from your text as it was then."))
        if own
        else h("span", "Open a file here, or paste a text in Explore.")
    )
    label = prose(f"Train on {named(current.name) if current and current.name else 'your text as it is now'}")
    is_other = current and (not own or current.digest != own.digest)
    afresh = button(label, "train_on_own", afresh=True) if is_other else None
    how = HowRead()
    try:
        if own and (records := records_of(state.tab, own)).format != "text":
            how = HowRead(records.format, records.columns, records.column, records.notes)
    except Refusal as refusal:
        how = HowRead(problem=refusal)
    return reading_bar(state, how, "lines", join(lead, afresh))


def _train(
    file: DataFile, reading: Reading, sizes: list[int], on_sample: bool, progress: Progress
) -> tuple[TrainingText, list[Measured]]:
    def advance(share: float) -> None:
        progress.update(share, f"Training {KINDS[round(share * len(sizes) * len(KINDS)) % len(KINDS)]}…")

    text = workers.run_plain(training_text, file, reading, cancel=progress.cancel)
    if on_sample:
        text = TrainingText(part := sample_of(text.texts), part == text.texts)
    run = workers.run_plain if sum(map(len, text.texts)) < _QUICK_CHARACTERS else workers.run_apart
    return text, run(train_all, text.texts, sizes, cancel=progress.cancel, on_progress=advance)


def _keep(state: PageState, recipe: str, text: TrainingText, results: list[Measured]) -> None:
    def model(result: Measured) -> TrainedModel:
        digest = state.tab.files.put(result.data)
        tokenizer = OwnTokenizer(f"my-{result.kind.lower()}", digest, len(result.data), "made", result.kind)
        return TrainedModel(tokenizer, result.size, result.tokens_per_character, result.unknown_share)

    example = next(line for line in text.texts if line.strip())[:200]
    trained = TrainedSet(recipe, tuple(map(model, results)), example, text.is_whole)
    carry_out(state.tab, {"name": "keep_trained", "page": "learn", "trained": as_stored(trained)})
    st.rerun()


def _draw_models(state: PageState, trained: TrainedSet) -> None:
    def card(index: int, model: TrainedModel) -> Markup:
        tokenizer, ratio = model.tokenizer, model.tokens_per_character
        data = state.tab.files.get(tokenizer.digest).data
        return h(
            "div.card",
            h("h3", tokenizer.kind, h("small", f" {model.entries:,} entries")),
            h("p.figure", h("b", "–" if ratio is None else f"{ratio:.2f}"), " tokens per known character"),
            h("p.muted", f"{percent(model.unknown_share, 1)} of characters unknown"),
            row(
                button("Explain", "add_trained", first=index, go="explain"),
                offer_download(state, "Save tokenizer.json", "tokenizer.json", lambda: data, tokenizer.digest),
            ),
        )

    own = {entry.digest: entry.name for entry in state.workspace.own}
    names = [own.get(model.tokenizer.digest, "") for model in trained.models]
    limit = f"Trained on the first {limits.TRAINING_CHARACTERS:,} characters, which is the limit for training."
    show_controls(
        "models",
        None if trained.is_whole else notice("info", h("p", limit)),
        h("div.cards", (card(index, model) for index, model in enumerate(trained.models))),
        row(
            styled_button("button.primary", "Compare all four", act("add_trained", go="compare")),
            h("span.why", f"They are in the picker as {', '.join(names)}.")
            if all(names)
            else button("Add them to the picker", "add_trained"),
            h("span.why", "The figures are for the start of the text."),
        ),
    )


def _draw_merges(state: PageState, bpe: OwnTokenizer) -> None:
    data = state.tab.files.get(bpe.digest).data
    pairs = state.tab.remembered("merges", bpe.digest, lambda: merge_pairs(msgspec.json.decode(data)["model"]))
    rows = (
        [str(rank), literal(left), literal(right), literal(left + right)]
        for rank, (left, right) in enumerate(pairs[:_SHOWN_MERGES])
    )
    more = f", the first {_SHOWN_MERGES} of {len(pairs):,}" if pairs[_SHOWN_MERGES:] else ""
    merges = (
        table(["rank", "left", "right", "new entry"], rows, "Merges")
        if pairs
        else h("p.muted", "The single characters fill this vocabulary.")
    )
    show(h("h3", f"BPE's merges in the order learned{more}"), h("div.merges", merges))


def _draw_curve(results: list[Measured], is_sample: bool) -> None:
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
