"""Cutting inside one piece under a BPE, such as a genome.

If one part's last token and the next part's first, spelled together, encode as those same two tokens, then no
merge crosses between the parts in the whole either. That can be checked only once both parts are encoded.
"""

import re

from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, library_call

WINDOW_CHARACTERS = 600
# Within a run of ASCII letters, these neither split nor add anything, and treat each letter by itself.
_NORMALIZERS = ("Lowercase", "NFC", "NFD", "NFKC", "NFKD", "StripAccents", "BertNormalizer")
_PRE_TOKENIZERS = ("Whitespace", "WhitespaceSplit", "BertPreTokenizer", "Digits", "Punctuation", "ByteLevel")
_LETTERS = re.compile("[A-Za-z]+")


def can_have_seams(loaded: Loaded) -> bool:
    description = loaded.description
    return (
        description.model.kind == "BPE"
        and not (description.dropout or description.affixed or description.model.settings["ignore_merges"])
        and all(step.kind in _NORMALIZERS for step in description.stage("normalizer"))
        and all(
            step.kind in _PRE_TOKENIZERS and not step.settings.get("add_prefix_space")
            for step in description.stage("pre_tokenizer")
        )
        and all(len(token.content) < WINDOW_CHARACTERS // 3 for token in description.added)
    )


def likely_seam(loaded: Loaded, text: str, start: int) -> int | None:
    """A place in the middle third of the window from `start`, where tokens part however far back one begins."""
    window = text[start : start + WINDOW_CHARACTERS]
    if len(window) < WINDOW_CHARACTERS or not _LETTERS.fullmatch(window):
        return None
    places = set(range(WINDOW_CHARACTERS // 3, 2 * WINDOW_CHARACTERS // 3))
    for skipped in range(4):
        try:
            with library_call():
                encoding = loaded.bare.encode(window[skipped:], add_special_tokens=False)
        except LibraryError:
            return None
        ids, offsets = encoding.ids, encoding.offsets
        # Letters that are dropped shift the offsets, and an added token may be cut in two.
        if not ids or offsets[-1][1] + skipped != len(window) or loaded.description.added_by_id.keys() & ids:
            return None
        places &= {end + skipped for _, end in offsets}
    return start + min(places) if places else None


def holds(loaded: Loaded, left: int, right: int) -> bool:
    """Whether the tokens with these ids stay apart."""
    spelled = loaded.bare.id_to_token(left) + loaded.bare.id_to_token(right)
    try:
        with library_call():
            return [token.id for token in loaded.bare.model.tokenize(spelled)] == [left, right]
    except LibraryError:
        return False
