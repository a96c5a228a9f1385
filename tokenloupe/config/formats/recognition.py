"""Which format some files are in, from their names and first bytes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

Kind = Literal["gguf", "tekken", "sentencepiece", "tiktoken", "vocab-merges", "vocab-txt"]

HEAD_BYTES = 4096

_TITLES: dict[Kind, str] = {
    "gguf": "GGUF file",
    "tekken": "Tekken file",
    "sentencepiece": "SentencePiece model",
    "tiktoken": "tiktoken file",
    "vocab-merges": "BPE vocabulary",
    "vocab-txt": "WordPiece vocabulary",
}
# The endings of a vocabulary's name and its merges' name. The second pair is from GPT-2's release.
_PAIRS = (("vocab.json", "merges.txt"), ("encoder.json", "vocab.bpe"))
_RANKS = re.compile(rb"(?:[A-Za-z0-9+/]{2,}={0,2} \d+\r?\n){3}")
_PADDED_RANK = re.compile(rb"== \d")
_TEKKEN = re.compile(rb'\s*\{\s*"config"\s*:\s*\{.*"pattern"', re.DOTALL)


@dataclass(frozen=True)
class Format:
    kind: Kind
    files: tuple[str, ...]
    """The names of those that the conversion reads."""

    @property
    def title(self) -> str:
        return _TITLES[self.kind]


def recognise(names_and_heads: Mapping[str, bytes]) -> Format | None:
    """`HEAD_BYTES` of each file are enough. A tokenizer.json is no other format, and is passed over."""
    # A vision model's projector is a GGUF file too, with no tokenizer.
    names = sorted(names_and_heads, key=lambda name: ("mmproj" in name.lower(), name))
    heads = {name: names_and_heads[name][:HEAD_BYTES] for name in names}
    for kind, fits in _BY_CONTENT.items():
        for name, head in heads.items():
            if fits(head):
                return Format(kind, (name,))
    for name in heads:
        for vocabulary, _ in _PAIRS:
            if name.endswith(vocabulary) and companions(name)[0] in heads:
                return Format("vocab-merges", (name, *companions(name)))
    # A damaged file is still known by its name, so that its refusal can say what is wrong.
    for kind, pattern in _BY_NAME.items():
        for name, head in heads.items():
            if re.fullmatch(pattern, PurePath(name).name.lower()) and not _is_tokenizer_json(head):
                return Format(kind, (name,))
    return None


def companions(name: str) -> tuple[str, ...]:
    """The names of the files beside this one that belong with it."""
    for pair in _PAIRS:
        for own, other in (pair, pair[::-1]):
            if name.endswith(own):
                return (name.removesuffix(own) + other,)
    return ()


def _is_tokenizer_json(head: bytes) -> bool:
    return bool(re.match(rb'\s*\{\s*"(version|model|added_tokens|truncation|normalizer)"', head))


def _is_sentencepiece(head: bytes) -> bool:
    """A protobuf message that opens with a piece: its string, and then its score."""
    return len(head) > 4 and head[0] == head[2] == 0x0A and head[4 + head[3] :].startswith(b"\x15")


_BY_CONTENT: dict[Kind, Callable[[bytes], object]] = {
    "tekken": _TEKKEN.match,
    "sentencepiece": _is_sentencepiece,
    "tiktoken": lambda head: _RANKS.match(head) and _PADDED_RANK.search(head),
    "gguf": lambda head: head.startswith(b"GGUF") and b"\0" in head[4:8],
}
_BY_NAME: dict[Kind, str] = {
    "vocab-txt": r".*vocab.*\.txt",
    "tekken": r"tekken.*\.json",
    "sentencepiece": r".*\.(model(\.v\w+)?|spm)",
    "tiktoken": r".*\.tiktoken",
    "gguf": r".*\.gguf",
}
