"""Places where a long text can be cut without changing a single token.

The library encodes a batch of short texts several times faster than one long one, and on all cores.
A cut is made only where the config proves that both sides are processed apart anyway.
"""

import re
import string

from tokenloupe.config.description import AddedToken, Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step
from tokenloupe.pipeline.normalizer_edits import LOCAL_NORMALIZERS
from tokenloupe.text import alphabet, code_points, from_code_points

PART_CHARACTERS = 4000
_MOST_ADDED_TOKENS = 300
_WORD_CHARACTERS = string.ascii_letters + string.digits
_SPACE_BETWEEN_WORDS = f"(?<=[{_WORD_CHARACTERS}]) (?=[{_WORD_CHARACTERS}])"


def find_cuts(loaded: Loaded, text: str) -> list[int]:
    if len(text) < 2 * PART_CHARACTERS or _may_shift(loaded, text):
        return []
    pattern = loaded.derived("cut pattern", lambda: _cut_pattern(loaded))
    contents = {token.content for token in loaded.description.added if len(token.content) > 1}
    cuts: list[int] = []
    position = PART_CHARACTERS
    while pattern and (match := pattern.search(text, position)):
        cut = match.start()
        if match.lastgroup != "added" or not _straddled(text, cut, contents):
            cuts.append(cut)
            position = cut + PART_CHARACTERS
        else:
            position = cut + 1
    return cuts


def _may_shift(loaded: Loaded, text: str) -> bool:
    """Whether Precompiled may delete a first character, which moves all offsets after it, cut or not."""
    if not any(step.kind == "Precompiled" for step in loaded.description.stage("normalizer")):
        return False
    characters = from_code_points(alphabet(code_points(text))).replace(" ", "")
    return not all(map(loaded.bare.normalizer.normalize_str, characters))


def _cut_pattern(loaded: Loaded) -> re.Pattern[str] | None:
    description = loaded.description
    if any(_keeps_first_space(step) for step in description.stage("post_processor")):
        return None
    if description.affixed and description.model.settings.get("byte_fallback"):
        # Its offsets can overrun their piece, and the library then reports them relative to nothing.
        return None
    places = [_SPACE_BETWEEN_WORDS] if _splits_at_spaces(loaded) else []
    if delimiter := _delimiter(description):
        places.append(re.escape(delimiter))
    if tokens := _self_contained_added_tokens(description):
        places.append("(?P<added>" + "|".join(re.escape(token.content) for token in tokens) + ")")
    return re.compile("|".join(places)) if places else None


def _keeps_first_space(step: Step) -> bool:
    """Such a post-processor trims a token at offset 0 differently, and each part would have one."""
    return bool(step.settings.get("trim_offsets") and step.settings.get("add_prefix_space"))


def _splits_at_spaces(loaded: Loaded) -> bool:
    """Whether the first pre-tokenizer always starts a piece at a lone space between two ASCII words."""
    description = loaded.description
    first = _first_splitter(description)
    if first is None:
        return False
    splits = (
        first.kind in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer")
        or (first.kind == "ByteLevel" and first.settings["use_regex"])
        or (first.kind == "Metaspace" and first.settings["split"])
    )
    local = all(
        (step.kind in LOCAL_NORMALIZERS and step.kind != "ByteLevel")
        or step.settings.get("pattern") == {"Regex": " {2,}"}
        for step in description.stage("normalizer")
    )
    if not (splits and local):
        return False
    normalize = loaded.bare.normalizer.normalize_str if loaded.bare.normalizer else str
    if normalize(f"{_WORD_CHARACTERS} a").lower() != f"{_WORD_CHARACTERS} a".lower():
        return False
    return not any(
        " " in content or (token.rstrip and content[-1:] in _WORD_CHARACTERS)
        for token in description.added
        for content in (token.content, normalize(token.content) if token.normalized else token.content)
    )


def _delimiter(description: Description) -> str | None:
    """The character that the first pre-tokenizer splits on and removes, if nothing can hide it."""
    first = _first_splitter(description)
    if first is None or first.kind != "Split":
        return None
    delimiter = first.settings["pattern"].get("String", "")
    if len(delimiter) != 1 or first.settings["behavior"] != "Removed" or first.settings["invert"]:
        return None
    replaced = [step.settings.get("pattern", {}).get("String", "") for step in description.stage("normalizer")]
    if any(len(old) != 1 or old == delimiter for old in replaced):
        return None
    hidden = any(
        delimiter in token.content or _looks_around(token) or (token.normalized and replaced)
        for token in description.added
    )
    return None if hidden else delimiter


def _self_contained_added_tokens(description: Description) -> list[AddedToken]:
    """The added tokens of the first matching pass: the text on either side of one is processed apart."""
    added = description.added
    if len(added) > _MOST_ADDED_TOKENS or any(map(_looks_around, added)):
        return []
    raw = [token for token in added if not token.normalized]
    return raw or ([] if description.stage("normalizer") else list(added))


def _looks_around(token: AddedToken) -> bool:
    return token.single_word or token.lstrip or token.rstrip


def _first_splitter(description: Description) -> Step | None:
    """The first pre-tokenizer, unless a later one treats the start of the text specially."""
    steps = description.stage("pre_tokenizer")
    if not steps or any(step.settings.get("prepend_scheme") == "first" for step in steps[1:]):
        return None
    return steps[0]


def _straddled(text: str, cut: int, contents: set[str]) -> bool:
    return any(text.find(content, max(0, cut - len(content) + 1), cut + len(content) - 1) >= 0 for content in contents)
