"""Preparation steps as normalizers, so that the tokenizer itself does them."""

import string
from collections.abc import Iterator

from tokenloupe.build.draft import Draft
from tokenloupe.build.edits import AddStep
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import readable_bytes
from tokenloupe.errors import Refusal
from tokenloupe.text import counted, quoted

# Each letter is a pass of its own over every text.
_MOST_OTHER_LETTERS = 100


def _replace(old: str, new: str) -> Json:
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


def _delete(pattern: str) -> Json:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": ""}


_NORMALIZERS = {
    "upper": [_replace(letter, letter.upper()) for letter in string.ascii_lowercase],
    "no-whitespace": [_delete(r"[\s\x1c-\x1f]+")],
    "no-gaps": [_delete(r"[-.]+"), _delete(r"\*(?=[\s\x1c-\x1f]*\z)")],
    "no-insertions": [_delete(r"[a-z.]+")],
    "u-to-t": [_replace("U", "T"), _replace("u", "t")],
}
STEPS = tuple(_NORMALIZERS)


def can_be_normalizer(step: str) -> bool:
    return step in _NORMALIZERS


def add_step(draft: Draft, edit: AddStep) -> Iterator[str]:
    """Before the file's own normalizers, as a preparation is."""
    if not can_be_normalizer(edit.step):
        raise Refusal("No normalizer can do this step. Prepare the text before it is tokenized.")
    steps = _NORMALIZERS[edit.step]
    if edit.step == "upper":
        others = _other_letters(draft)
        steps = steps + [_replace(letter, letter.upper()) for letter in others]
        also = f" and {counted(len(others), 'other letter')} of the vocabulary" if others else ""
        yield f"The library has no upper-casing normalizer, so this replaces a to z{also}, one by one."

    contents = [token["content"] for token in draft.added]
    changed = Draft({"normalizer": {"type": "Sequence", "normalizers": steps}}).normalized(contents)
    touched = {content for content, form in zip(contents, changed, strict=True) if form != content}
    own, at = [step.settings for step in draft.steps("normalizer")], draft.steps_added
    draft.document["normalizer"] = {"type": "Sequence", "normalizers": [*own[:at], *steps, *own[at:]]}
    draft.steps_added += len(steps)
    if touched:
        # Matched before the step, they can neither vanish nor turn into each other.
        draft.document["added_tokens"] = [
            token | {"normalized": False} if token["content"] in touched else token for token in draft.added
        ]
    if letters := sorted(content for content in touched if len(content) == 1):
        yield f"Added tokens are matched first, so this step leaves {', '.join(map(quoted, letters[:8]))} alone."


def _other_letters(draft: Draft) -> list[str]:
    entries = list(draft.ids())
    if any(step.kind == "ByteLevel" for step in draft.steps("normalizer") + draft.steps("pre_tokenizer")):
        entries = list(map(readable_bytes, entries))
    # Early entries are the common ones.
    small = dict.fromkeys(character.lower() for character in dict.fromkeys("".join(entries)))
    letters = [letter for letter in small if len(letter) == 1 and not letter.isascii() and letter.upper() != letter]
    return sorted(letters[:_MOST_OTHER_LETTERS])
