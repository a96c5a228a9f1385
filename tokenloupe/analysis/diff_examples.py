"""The search for texts that two tokenizers treat differently. Every example is the library's own result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from tokenloupe.analysis import diff_texts
from tokenloupe.analysis.changes import Changes
from tokenloupe.analysis.diff_side import Aspect, Result, Side, Trial
from tokenloupe.text import first_difference, quoted, shorten

DECODINGS: dict[Aspect, bool] = {"decoded text": True, "decoded text with special tokens": False}
"""With `skip_special_tokens` for each."""

_TOKENIZING = {"added_tokens", "normalizer", "pre_tokenizer", "model"}
_LONGEST_PAIRED_TOKENS = 10_000
_SHOWN_VALUES = 8
_SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class Example:
    text: str
    first: list[int] | None
    second: list[int] | None
    """The ids, or None where the library raises."""
    differs_in: Aspect = "ids"
    values: tuple[Any, Any] | None = None
    """What differs, if that is not the ids."""
    paired_with: str | None = None
    batched_with: str | None = None
    drawn: bool = False
    """Whether dropout was on, so that another call may give other ids."""

    @property
    def as_pair(self) -> bool:
        """Whether the text was encoded as a pair with itself."""
        return self.paired_with == self.text

    def message(self) -> str:
        """What follows the text: how it was encoded, and both results around their first difference."""
        pair = "itself" if self.as_pair else quoted(self.paired_with or "")
        conditions = (
            (self.paired_with is not None, f"paired with {pair}, "),
            (self.batched_with is not None, f"in a batch with {quoted(self.batched_with or '')}, "),
            (self.drawn, "in one draw of dropout, "),
        )
        sides: tuple[Any, Any] = self.values or (self.first, self.second)
        agreed = 0 if None in sides else first_difference(*sides)
        before, after = (_excerpt(side, agreed) for side in sides)
        return f"{''.join(words for holds, words in conditions if holds)}{self.differs_in} {before} → {after}"


def _excerpt(value: list | str | None, agreed: int) -> str:
    if value is None:
        return "(cannot encode)"
    if isinstance(value, str):
        start = max(0, agreed - _SHOWN_CHARACTERS // 2)
        return quoted("…" * bool(start) + value[start:], _SHOWN_CHARACTERS)
    start = agreed - 2 if agreed > _SHOWN_VALUES - 2 else 0
    items = [shorten(str(item)) for item in value[start : start + _SHOWN_VALUES]]
    length = f" ({len(value):,} in all)" if len(items) < len(value) else ""
    return f"[{', '.join(['…'] * bool(start) + items + ['…'] * (start + len(items) < len(value)))}]{length}"


@dataclass
class Found:
    tried: set[str] = field(default_factory=set)
    groups: dict[str, list[Example]] = field(default_factory=dict)
    """By the way in which they were looked for."""

    def add(self, group: str, examples: list[Example]) -> None:
        self.groups.setdefault(group, []).extend(examples)

    def all(self) -> list[Example]:
        return [example for examples in self.groups.values() for example in examples]

    def most_telling(self, count: int) -> list[Example]:
        """The user's own, then some of each kind. What used to encode matters most to a trained model."""
        kinds: dict[tuple, list[Example]] = {}
        for group, examples in self.groups.items():
            for example in examples if group != "user" else ():
                kinds.setdefault((group, example.differs_in), []).append(example)
        turns = zip_longest(*(sorted(examples, key=_dullness)[:count] for examples in kinds.values()))
        mixed = sorted((each for turn in turns for each in turn if each), key=lambda example: example.first is None)
        own = self.groups.get("user", [])[:count]
        distinct: dict[tuple, Example] = {}
        for example in own + mixed:
            distinct.setdefault((example.text, example.differs_in), example)
        return list(distinct.values())[: max(count, len(own) + count // 2)]


def _dullness(example: Example) -> tuple[bool, ...]:
    accompanied = example.paired_with is not None or example.batched_with is not None
    return example.first is None, accompanied, len(example.text.strip()) < 3, len(example.text) > _SHOWN_CHARACTERS


def find_examples(
    sides: Sequence[Side], changes: Changes, texts: Sequence[str], settles: Callable[[Example], bool] | None
) -> Found:
    snapshots = [side.snapshot for side in sides]
    dropouts = [snapshot.description.dropout for snapshot in snapshots]
    leads, found, stages = diff_texts.leads_of(changes, *snapshots), Found(), changes.stages()
    # Once ids have moved, it says nothing that they decode differently, and no search can change the verdict.
    ids_kept = not (changes.renumbered or changes.removed)

    # Decoding gives a `normalized` added token as the normalizer leaves it.
    normalizes_added = "normalizer" in stages and any(token.normalized for token in snapshots[0].description.added)
    decoding_changed = bool(changes.added_tokens) or "decoder" in stages or normalizes_added

    def compare_decoding(group: str, tried: Sequence[str], first: list, second: list) -> None:
        if not (ids_kept and decoding_changed):
            return
        kept = [(text, ids) for text, ids, other in zip(tried, first, second, strict=True) if ids and ids == other]
        for aspect, skip_special in DECODINGS.items():
            decoded = [side.decoded([ids for _, ids in kept], skip_special) for side in sides]
            rows = zip(kept, *decoded, strict=True)
            if examples := [Example(text, ids, ids, aspect, (a, b)) for (text, ids), a, b in rows if a != b]:
                found.add(group, examples)
                return

    def compare_finished(group: str, trials: list[Trial]) -> list[list]:
        results = [side.finished(trials) for side in sides]
        found.tried.update(trial.text for trial in trials)
        found.add(group, list(filter(None, map(_difference, trials, *results, strict=True))))
        return [[result.get("ids") for result in side] for side in results]

    if texts:
        compare_decoding("user", texts, *compare_finished("user", list(map(Trial, texts))))
        if settles and any(map(settles, found.groups["user"][:1])):
            return found

    seen: set[str] = set()
    for propose in (diff_texts.likely_texts, diff_texts.mixed_texts, diff_texts.character_texts):
        proposed = (text for side in (sides[1:] if seen else sides) for text in side.run(propose, leads))
        fresh = [text for text in dict.fromkeys(proposed) if text not in seen]
        first, second = (side.ids(fresh) for side in sides)
        found.add("own", [Example(*row) for row in zip(fresh, first, second, strict=True) if row[1] != row[2]])
        compare_decoding("decoded", fresh, first, second)
        if dropouts[0] != dropouts[1] and not seen:
            draws = zip(fresh, *(side.drawn_ids(fresh) for side in sides), strict=True)
            found.add("drawn", [Example(text, one, other, drawn=True) for text, one, other in draws if one != other])
        seen.update(fresh)
        shown = any(example.first is not None for example in found.groups["own"] + found.groups.get("drawn", []))
        unexplained = (stages & _TOKENIZING or changes.added) and not shown
        if not ids_kept or not (unexplained or ("decoder" in stages and "decoded" not in found.groups)):
            break
    found.tried |= seen

    short, long = sides[0].run(diff_texts.finishing_texts, leads)
    trials = [*map(Trial, short + long), Trial(short[0], short[0]), Trial(short[0], short[2])]
    trials.append(Trial(short[0], batched_with=short[2]))
    if long and (leads.truncated_at or 0) <= _LONGEST_PAIRED_TOKENS:
        trials += [Trial(long[0], long[0]), Trial(long[0], short[0]), Trial(short[0], long[0])]
    first, second = compare_finished("finished", trials)
    if "decoded" not in found.groups:
        compare_decoding("decoded", short, first[: len(short)], second[: len(short)])
    return found


def _difference(trial: Trial, first: Result, second: Result) -> Example | None:
    aspect = next((aspect for aspect in first or second if first.get(aspect) != second.get(aspect)), None)
    if aspect is None:
        return None
    values = None if aspect == "ids" else (first[aspect], second[aspect])
    return Example(
        trial.text, first.get("ids"), second.get("ids"), aspect, values, trial.paired_with, trial.batched_with
    )
