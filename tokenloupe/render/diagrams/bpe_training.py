"""BPE being trained: the words as they are split so far, the counts of their pairs, and the merges written down."""

from itertools import islice

from markupsafe import Markup

from tokenloupe.render.markup import Child, h, literal, prose
from tokenloupe.replay.bpe_training import Pair, Round, Word, in_groups
from tokenloupe.text import counted, quoted

_SHOWN_WORDS = 12
_SHOWN_PAIRS = 7


def narration(now: Round) -> Markup:
    if not now.words:
        return prose("Type some words to train on.")
    if not now.chosen:
        why = "The vocabulary is full" if now.pairs else "Every word is one token"
        return prose(f"{why}, so training stops. The list of merges is what it has learned.")
    left, right = now.chosen
    most = now.pairs[0][1]
    others = sum(count == most for _, count in now.pairs) - 1
    tie = f" It ties with {counted(others, 'other')}, but its parts come first in the vocabulary." if others else ""
    return prose(
        f"{quoted(left)} + {quoted(right)} is the commonest pair, seen {counted(most, 'time')}, so it becomes"
        f" {quoted(left + right)}.{tie}"
    )


def draw(rounds: list[Round], at: int) -> Markup:
    now = rounds[at]
    commonest = sorted(now.words.items(), key=lambda item: -item[1])
    words = [
        h("li", h("span.muted", f"{times:,} ×"), h("span.symbols", _word(word, now.chosen)))
        for word, times in islice(commonest, _SHOWN_WORDS)
    ]
    pairs = [
        h(
            "li",
            _pair(pair, pair == now.chosen),
            h("span", h("span.count-bar", style=f"width: {100 * count / now.pairs[0][1]:.0f}%")),
            h("b", f"{count:,}"),
        )
        for pair, count in now.pairs[:_SHOWN_PAIRS]
    ]
    merges = [
        h("li", h("span.muted", rank), _pair(made.chosen, False), "→", _symbol("".join(made.chosen)))
        for rank, made in enumerate(rounds[:at])
        if made.chosen
    ]
    tokens = sum(len(word) * times for word, times in now.words.items())
    return h(
        "div.training",
        _column(f"Words, in {counted(tokens, 'token')}", "words", words, len(now.words)),
        _column("Pair counts", "pair-counts", pairs, len(now.pairs)),
        _column("Merges so far, by rank", "merges-made", merges, len(merges)),
    )


def _column(title: str, name: str, items: list[Markup], total: int) -> Markup:
    rest = h("p.why", f"And {total - len(items):,} more.") if total > len(items) else None
    return h("div", h("h3", title), h(f"ul.{name}", items) if items else h("p.why", "None."), rest)


def _word(word: Word, chosen: Pair | None) -> Child:
    return (
        h("span.symbols.about-to-merge", map(_symbol, group)) if group[1:] else _symbol(group[0])
        for group in in_groups(word, chosen)
    )


def _pair(pair: Pair, is_chosen: bool) -> Markup:
    return h("span.symbols" + ".about-to-merge" * is_chosen, map(_symbol, pair))


def _symbol(symbol: str) -> Markup:
    return h("span.chip.kept" if symbol[1:] else "span.chip.plain", literal(symbol, 24))
