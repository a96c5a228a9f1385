"""What differs between two tokenizers' entries, merges, scores and settings."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from tokenloupe.analysis.vocabulary.entries import entries_of, merges_of
from tokenloupe.config.description import ADDED_TOKEN_FLAGS, Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Step
from tokenloupe.pipeline.spelling import readable
from tokenloupe.replay.model import model_of
from tokenloupe.text import shorten

# Settings of ByteLevel that the library ignores in these stages.
_IDLE = {
    "pre_tokenizer": ("trim_offsets",),
    "decoder": ("add_prefix_space", "trim_offsets", "use_regex"),
    "post_processor": ("use_regex",),
}
_NO_PART_IN_MATCHING = ("special", "in the model")


@dataclass(frozen=True)
class Snapshot:
    description: Description
    ids: dict[str, int]
    only_added: set[str]
    merges: dict[tuple[str, str], int]
    scores: dict[str, float]
    settings: dict[str, Any]
    """Those that belong to no step of a sequence."""


@dataclass
class Changes:
    """Lists of rows, under the headers in HEADERS."""

    renumbered: list[tuple] = field(default_factory=list)
    removed: list[tuple] = field(default_factory=list)
    added: list[tuple] = field(default_factory=list)
    merges: list[tuple] = field(default_factory=list)
    scores: list[tuple] = field(default_factory=list)
    added_tokens: list[tuple] = field(default_factory=list)
    settings: list[tuple] = field(default_factory=list)
    model_settings: list[tuple] = field(default_factory=list)

    def by_name(self) -> dict[str, list[tuple]]:
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def stages(self) -> set[str]:
        """Those whose rules changed. Entries that came, went or moved are not rules."""
        found = {re.split(r"[.\[]", row[0])[0] for row in self.settings}
        if self.merges or self.scores:
            found.add("model")
        if any(row[1] not in _NO_PART_IN_MATCHING for row in self.added_tokens):
            found.add("added_tokens")
        return found


HEADERS = {
    "renumbered": ("token", "first id", "second id"),
    "removed": ("token", "id"),
    "added": ("token", "id"),
    "merges": ("left", "right", "first rank", "second rank"),
    "scores": ("token", "first score", "second score"),
    "added_tokens": ("token", "property", "first", "second"),
    "settings": ("setting", "first", "second"),
    "model_settings": ("setting", "first", "second"),
}
TITLES = {
    "renumbered": "Renumbered",
    "removed": "Removed",
    "added": "Added",
    "merges": "Merges",
    "scores": "Scores",
    "added_tokens": "Added-token flags",
    "settings": "Pipeline settings",
    "model_settings": "The model's other files",
}


def changes_between(old: Snapshot, new: Snapshot) -> Changes:
    changes = Changes()
    for token, token_id in sorted(old.ids.items(), key=lambda entry: entry[1]):
        if token not in new.ids:
            changes.removed.append((token, token_id))
        elif new.ids[token] != token_id:
            changes.renumbered.append((token, token_id, new.ids[token]))
    changes.added = sorted(
        ((token, new.ids[token]) for token in new.ids.keys() - old.ids.keys()), key=lambda entry: entry[::-1]
    )
    changes.scores = [
        (token, score, new.scores[token])
        for token, score in old.scores.items()
        if abs(new.scores.get(token, score) - score) > 1e-12
    ]

    # A merge that only moved up or down because others came or went has not changed.
    kept = [[pair for pair in one.merges if pair in other.merges] for one, other in ((old, new), (new, old))]
    moved = {pair for pair, other in zip(*kept, strict=True) if pair != other}
    changes.merges = [
        (*pair, old.merges.get(pair), new.merges.get(pair))
        for pair in old.merges | new.merges
        if pair in moved or pair not in old.merges or pair not in new.merges
    ]

    tokens = [{token.content: token for token in side.description.added} for side in (old, new)]
    for content in tokens[0] | tokens[1]:
        if content in old.ids and content in new.ids:
            one, other = (
                {"added token": content in added, "in the model": content not in snapshot.only_added}
                | {flag: getattr(added.get(content), flag, False) for flag in ADDED_TOKEN_FLAGS}
                for added, snapshot in zip(tokens, (old, new), strict=True)
            )
            changes.added_tokens += [
                (content, name, one[name], other[name]) for name in one if one[name] != other[name]
            ]
    changes.settings = [
        (prefix + name, *(shorten(json.dumps(side.get(name), ensure_ascii=False), 200) for side in (one, other)))
        for prefix, one, other in (*_paired_steps(old.description, new.description), ("", old.settings, new.settings))
        for name in one | other
        if one.get(name) != other.get(name)
    ]
    return changes


def _paired_steps(old: Description, new: Description) -> Iterator[tuple[str, Json, Json]]:
    """A step that only moved because another came or went has not changed. Each is numbered as in the second."""
    for stage in SEQUENCE_KEYS:
        first, second = ([_heeded(step) for step in side.stage(stage)] for side in (old, new))
        old_keys, new_keys = ([json.dumps(step, sort_keys=True) for step in steps] for steps in (first, second))
        for _, start, end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys).get_opcodes():
            pairs = zip_longest(first[start:end], second[new_start:new_end])
            for offset, (one, other) in enumerate(pairs):
                index = offset + (new_start if other else start)
                yield f"{stage}[{index}]." if index else f"{stage}.", one or {}, other or {}


def _heeded(step: Step) -> Json:
    idle = _IDLE.get(step.stage, ()) if step.kind == "ByteLevel" else ()
    return {name: value for name, value in step.settings.items() if name not in idle}


def readable_rows(name: str, rows: list[tuple], old: Description, new: Description) -> list[tuple]:
    """With each token as it reads in the tokenizer that has it."""
    if name == "merges":
        return [(*(readable(new if row[2] is None else old, part) for part in row[:2]), *row[2:]) for row in rows]
    if name == "model_settings":
        # A column holds tokens, numbers and lists alike.
        return [tuple(None if cell is None else str(cell) for cell in row) for row in rows]
    if name in ("added_tokens", "settings"):
        return rows
    side = new if name == "added" else old
    added = {token.content for token in side.added}
    return [(token if token in added else readable(side, token), *rest) for token, *rest in rows]


def snapshot_of(loaded: Loaded) -> Snapshot:
    description = loaded.description
    # Null, false, 0 and the empty string all mean "off" in a model, but 0 is also an id.
    settings = {
        f"model.{name}": value if name == "unk_id" else value or None
        for name, value in description.model.settings.items()
    }
    for name, part in (("truncation", description.truncation), ("padding", description.padding)):
        settings |= {f"{name}.{key}": value for key, value in (part or {}).items()}
    runtime = description.runtime
    settings |= {
        "added_tokens.split_special_tokens": runtime.encode_special_tokens or None,
        "decoder.clean_up_tokenization_spaces": runtime.clean_up_spaces or None,
        "decoder.word_end": runtime.word_end or None,
    }
    ranks = {(left, right): rank for rank, left, right, _ in merges_of(loaded)}
    return Snapshot(
        description,
        dict(entries_of(loaded)),
        {token.content for token in description.added if loaded.bare.model.token_to_id(token.content) is None},
        dict(sorted(ranks.items(), key=lambda merge: merge[1])),
        dict(model_of(loaded).scored) if description.model.kind == "Unigram" else {},
        settings,
    )
