"""What some lessons draw from their text, besides or in place of the usual view."""

from collections.abc import Callable

from markupsafe import Markup

from tokenloupe.learn.measures import rounds_on, shift, token_count
from tokenloupe.render.controls import act, styled_button, text_area
from tokenloupe.render.diagrams import bpe_training
from tokenloupe.render.markup import Child, h, join, literal, table
from tokenloupe.text import shorten, visible
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import shown_text

_TRAINED_CHARACTERS = 1000
_COSTED_CHARACTERS = 5000
_COSTED_LINES = 8
_SHIFTED_CHARACTERS = 120


def _training(state: PageState) -> Markup:
    written = shown_text(state).written
    text = written[:_TRAINED_CHARACTERS]
    rounds = state.tab.remembered("training rounds", text, lambda: rounds_on(text))
    last = len(rounds) - 1
    at = max(0, min(state.settings.learn.merges_made, last))
    moves = (("First", -last), ("‹ Back", -1), ("Merge ›", 1), ("Last", last))
    # Not `disabled`, which would take the keyboard's focus away at either end.
    buttons = (
        styled_button(
            "button", label, act("step_merges", by=by, last=last), aria_disabled=str(at == last * (by > 0)).lower()
        )
        for label, by in moves
    )
    return join(
        text_area("Text to train on", written, act("set_lesson_text"), rows=2),
        _only_start(written, _TRAINED_CHARACTERS),
        h(
            "div.decisions",
            h(
                "div.bar",
                h("h3", f"Merges made: {at} of {last}"),
                h("div.tools", h("span.group", buttons)),
            ),
            h("p.narration", bpe_training.narration(rounds[at]), aria_live="polite"),
            bpe_training.draw(rounds, at),
        ),
    )


def _line_costs(state: PageState) -> Markup:
    text = shown_text(state).text
    lines = [line for line in text[:_COSTED_CHARACTERS].split("\n") if line.strip()]
    shown = lines[:_COSTED_LINES]
    counts = state.tab.remembered(
        "line costs", shown, lambda: [[token_count(source, line) for source in state.sources] for line in shown]
    )

    def cells(line: str, tokens: list[int]) -> list[Child]:
        costs = (
            [h("b", f"{count:,}"), h("small", f" ×{count / (first or 1):.1f}")]
            for count, first in zip(tokens, counts[0], strict=True)
        )
        return [h("bdi", visible(shorten(line, 40), keep_spaces=True)), *costs]

    header = ["line", *(f"tokens: {source.name}" for source in state.sources)]
    more = f" Only the first {_COSTED_LINES} lines are listed." * (len(lines) > _COSTED_LINES)
    return join(
        h("div.costs", table(header, map(cells, shown, counts, strict=True), "What each line costs")),
        h("p.why", f"× compares a line with the first.{more}"),
        _only_start(text, _COSTED_CHARACTERS),
    )


def _shift(state: PageState) -> Markup:
    sequence = shown_text(state).text.strip()
    text = sequence[:_SHIFTED_CHARACTERS]

    def chips(label: str, tokens: list[tuple[str, bool]]) -> Markup:
        boxes = (h("span.chip.kept" if kept else "span.chip.missed", literal(token)) for token, kept in tokens)
        return join(h("span.muted", label), h("span.symbols", boxes))

    shifts = state.tab.remembered("shift", text, lambda: [shift(source, text) for source in state.sources])
    cards = (
        h(
            "div.card",
            h("h3", f"{source.name}: {sum(kept for _, kept in cut.whole)} of {len(cut.whole)} tokens keep their bases"),
            h("div.shift", chips("As typed", cut.whole), chips("First base gone", cut.shortened)),
        )
        for source, cut in zip(state.sources, shifts, strict=True)
    )
    return join(h("div.cards", cards), _only_start(sequence, _SHIFTED_CHARACTERS))


def _template(state: PageState) -> Markup:
    template = state.sources[0].facts.chat_templates["default"]
    return h("details.section", h("summary", "This tokenizer's template"), h("pre.json", template, tabindex=0))


def _only_start(text: str, most: int) -> Markup | None:
    return h("p.why", f"This uses only the first {most:,} characters.") if len(text) > most else None


FIGURES: dict[str, Callable[[PageState], Markup]] = {
    "training": _training,
    "line costs": _line_costs,
    "shift": _shift,
    "template": _template,
}
