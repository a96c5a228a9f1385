"""Preparation steps worth offering, found by trying them."""

from dataclasses import dataclass

from tokenloupe.analysis.corpus.counting import count_batch
from tokenloupe.arrays import Array, Strings
from tokenloupe.config.loaded import Loaded
from tokenloupe.inputs.preparation import PREPARATIONS, is_wrapped_sequence
from tokenloupe.pipeline.trace import TROUBLE, Fate
from tokenloupe.text import counted, percent

# A step must take away at least this much of the trouble.
_LEAST_GAIN = 0.1


@dataclass(frozen=True)
class Suggestion:
    step: str
    sentence: str
    cures: bool = False
    """Whether it leaves no trouble at all."""


def suggest(loaded: Loaded, texts: list[str], listed: tuple[str, ...]) -> list[Suggestion]:
    """The most helpful first. `listed` are the steps that the tokenizer's about.toml names."""
    before = _fate_totals(loaded, texts)
    trouble = before[list(TROUBLE)].sum()
    worst = max(TROUBLE, key=lambda fate: before[fate])
    wrapped = len(texts) == 1 and is_wrapped_sequence(texts[0])
    found = []
    for name, step in PREPARATIONS.items():
        joins = wrapped and name == "no-whitespace"
        suited = name in listed and any(map(step.may_suit, texts)) if listed else any(map(step.suits, texts))
        if not (joins or (trouble and suited)):
            continue
        prepared = [step.apply(text) for text in texts]
        if prepared == texts:
            continue
        after = _fate_totals(loaded, prepared)
        left = after[list(TROUBLE)].sum() / max(after.sum(), 1)
        helps = after[Fate.TOKEN] > 0 and left < (1 - _LEAST_GAIN) * trouble / before.sum()
        shown = worst if after[worst] < before[worst] else max(TROUBLE, key=lambda fate: before[fate] - after[fate])
        effect = (
            f"{percent(before[shown], before.sum())} → {percent(after[shown], after.sum())} of characters {shown.label}"
        )
        if joins:
            lines = f"{counted(len(texts[0].split()), 'line')} of one length look like one wrapped sequence"
            found.append((-1.0, Suggestion(name, f"Join the lines: {effect if helps else lines}")))
        elif helps:
            found.append((left, Suggestion(name, f"{step.title}: {effect}", bool(left == 0))))
    return [suggestion for _, suggestion in sorted(found, key=lambda pair: pair[0])]


def _fate_totals(loaded: Loaded, texts: list[str]) -> Array:
    return count_batch(loaded, Strings.of(texts)).fates.sum(axis=0)
