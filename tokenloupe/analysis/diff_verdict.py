"""The answer to whether a model trained with one tokenizer can use another: what is known, and what is not."""

from collections.abc import Iterator, Sequence
from typing import Literal

from tokenloupe.analysis.changes import Changes, Snapshot
from tokenloupe.analysis.diff_examples import DECODINGS, Found
from tokenloupe.analysis.model_settings import TEMPLATE, shapes_input
from tokenloupe.config.steps import STAGE_TITLES
from tokenloupe.text import counted, named

Verdict = Literal["same", "yes", "careful", "no"]

_NAMED = 4
_SIDE_EFFECTS = {
    "type ids": "Type ids change.",
    "attention mask": "The attention mask changes.",
    "overflow": "The overflow windows of a long text change.",
    "offsets": "Offsets change.",
    "decoded text": "The same ids decode to other text, so what the model writes reads differently.",
    "decoded text with special tokens": "The same ids decode to other text where special tokens are kept.",
    "rendered conversation": "The same conversation is rendered as another text.",
}


def verdict_on(
    changes: Changes, old: Snapshot, new: Snapshot, found: Found, texts: Sequence[str]
) -> tuple[Verdict, str]:
    own = _about_own_texts(found, texts, bool(old.description.dropout or new.description.dropout))
    if refusal := _moved_ids(changes, old):
        return "no", " ".join([refusal, *own])

    examples, tried = found.all(), f"{len(found.tried):,} texts tried"
    changed = {each.text for each in examples if each.differs_in == "ids" and each.first is not None and not each.drawn}
    raising = {each.text for each in examples if each.second is None}
    mended = {each.text for each in examples if each.first is None}
    aspects = {each.differs_in for each in examples}
    effects = [*_dropout(old, new), *(sentence for aspect, sentence in _SIDE_EFFECTS.items() if aspect in aspects)]
    stages = changes.stages()
    encoding = [
        f"{new.description.model.kind} model" if stage == "model" else title.lower()
        for stage, title in STAGE_TITLES.items()
        if stage in stages - {"decoder"}
    ]
    varies = bool(new.merges and old.description.dropout != new.description.dropout)

    if changed:
        fail = f", or cannot be encoded ({len(raising):,})" if raising else ""
        finding = f"No id moved, but {len(changed):,} of {tried} now get other ids{fail}."
    elif varies:
        finding = "No id moved, but texts do not keep their ids."
    elif encoding:
        finding = (
            f"No id moved, and of {tried}, none that encoded gets other ids. But the {' and the '.join(encoding)}"
            " changed, so an untried text may."
        )
    else:
        finding = f"No id moved, and of {tried}, none that encoded gets other ids."
    notes = _of_model_settings(changes)
    if "decoder" in stages and not aspects & set(DECODINGS):
        notes.append("The decoder changed. No text tried decodes differently, but other ids may.")
    if mended:
        notes.append(f"{counted(len(mended), 'text')} that used to fail now encode{'s' * (len(mended) == 1)}.")
    if changes.added:
        notes.append(f"The model needs embeddings for {counted(len(changes.added), 'new entry', 'new entries')}.")
    if old.description.dropout and old.description.dropout == new.description.dropout:
        notes.append("Both have dropout, and were compared with it off.")

    answer = _answer(changes, bool(changed or effects or changes.added))
    return "yes" if answer == "Yes." else "careful", " ".join([answer, finding, *effects, *notes, *own])


def verdict_on_settings(changes: Changes, found: Found) -> tuple[Verdict, str]:
    """For one tokenizer in two models."""
    effects = [*_of_model_settings(changes), *(_SIDE_EFFECTS[example.differs_in] for example in found.all())]
    answer = _answer(changes, bool(found.all()))
    return "yes" if answer == "Yes." else "careful", " ".join([answer, "Every text keeps its ids.", *effects])


def _answer(changes: Changes, has_effect: bool) -> str:
    if has_effect or any(map(shapes_input, changes.model_settings)):
        return "Only with care."
    is_templated = any(row[0].startswith(TEMPLATE) for row in changes.model_settings)
    return "Probably." if changes.stages() or is_templated else "Yes."


def _of_model_settings(changes: Changes) -> list[str]:
    if not changes.model_settings:
        return []
    names = [named(row[0]) for row in changes.model_settings]
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return [f"The model's other files differ in {', '.join(names[:_NAMED])}{more}."]


def _moved_ids(changes: Changes, old: Snapshot) -> str | None:
    moved = [
        f"{counted(len(rows), 'entry', 'entries')} {what}"
        for rows, what in ((changes.renumbered, "renumbered"), (changes.removed, "removed"))
        if rows
    ]
    if moved:
        return f"No. With {' and '.join(moved)}, ids no longer mean what a model trained with the first has learned."
    taken = set(old.ids.values())
    if reused := sum(token_id in taken for _, token_id in changes.added):
        return f"No. {counted(reused, 'new entry', 'new entries')} took ids that already meant something else."
    return None


def _dropout(old: Snapshot, new: Snapshot) -> Iterator[str]:
    before, after = old.description.dropout, new.description.dropout
    if before != after and new.merges:
        effect = (
            "the second skips every merge"
            if after == 1
            else "the second skips merges at random, and its ids vary from call to call"
            if after
            else "the second no longer skips merges"
        )
        yield f"Dropout goes from {before:.3g} to {after:.3g}, so {effect}."


def _about_own_texts(found: Found, texts: Sequence[str], dropout: bool) -> list[str]:
    if not texts:
        return []
    differing = [example for example in found.groups["user"] if example.differs_in == "ids"]
    changed = len({example.text for example in differing if example.first is not None})
    mended = len({example.text for example in differing if example.first is None})
    condition = " with dropout off" * dropout
    if texts[1:]:
        also = f", and {mended:,} that failed now encode{'s' * (mended < 2)}" if mended else ""
        return [
            f"Of your {len(texts):,} texts, {changed or 'none'} get{'s' * (changed < 2)} other ids{condition}{also}."
        ]
    if mended and not changed:
        return ["Your text used to fail, and now encodes."]
    return [f"Your text {'gets other' if changed else 'gets no other'} ids{condition}."]
