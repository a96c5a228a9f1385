"""A tiny file for each of the Doctor's rules. Its page shows them, with what the Doctor really says of each."""

import json
import string
import textwrap
from typing import Any

from docs.folder_examples import FOLDER_EXAMPLES, file_line, folder_files
from tests.builders import BYTE_LEVEL, FLAGS, added, bpe, cut, pad, swap, unigram, wordlevel, wordpiece
from tokenloupe.config.source import Source
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.doctor.examine import examine
from tokenloupe.opening import open_files

BASE = {"pre_tokenizer": {"type": "WhitespaceSplit"}, "model": wordlevel("? owl elk")}
_BYTES = sorted(BYTE_CHARACTERS.values())
_METASPACE = {"type": "Metaspace", "replacement": "▁"}
_MARKED = unigram(("?", 0), ("▁", -5), ("▁owl", -1), ("▁elk", -1), ("▁fox", -1))
_TEXT, _SECOND, _ELK = (
    {kind: {"id": name, "type_id": 0}} for kind, name in (("Sequence", "A"), ("Sequence", "B"), ("SpecialToken", "elk"))
)
_LONGEST_LISTED = 12


def _template(*single: Any, ids: tuple[int, ...] = (2,)) -> dict[str, Any]:
    tokens = {"elk": {"id": "elk", "ids": ids, "tokens": ["elk"]}} if _ELK in single else {}
    template = {"type": "TemplateProcessing", "single": single, "pair": [_TEXT, _SECOND], "special_tokens": tokens}
    return {"post_processor": template}


def _bert(start: tuple[str, int], end: tuple[str, int]) -> dict[str, Any]:
    return {"post_processor": {"type": "BertProcessing", "cls": start, "sep": end}}


def _bytes(*more: str) -> dict[str, Any]:
    return {"pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL, "model": bpe([*_BYTES, *more])}


def _ids(**ids: int) -> dict[str, Any]:
    return {"model": wordlevel("?") | {"vocab": {"?": 0, **ids}}}


EXAMPLES: dict[str, dict[str, Any]] = {
    "does-not-load": {"model": bpe("a b", ["a b"])},
    "silently-misread": {
        "model": {
            "vocab": {"?": 0},
            "unk_token": "?",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": "9",
        }
    },
    "newer-spelling": {"model": bpe("? a b ab", [["a", "b"]], unk_token="?")},
    "needs-newer-library": {"pre_tokenizer": {"type": "FixedLength", "length": 3}},
    "refused-by-version-1": {"added_tokens": [added("owl")], "model": wordlevel("")},
    "setting-panics": {"pre_tokenizer": {"type": "FixedLength", "length": 0}},
    "length-setting-fails": {"truncation": cut(4, stride=4)},
    "can-hang": {"normalizer": swap("(A+)+$", "", "Regex")},
    "unseen-text-raises": {"model": wordlevel("owl elk")},
    "characters-lost": {"model": bpe("a b")},
    "bytes-missing": {"model": bpe("? a", unk_token="?", byte_fallback=True)},
    "words-not-split": {"pre_tokenizer": None},
    "regex-as-string": {"normalizer": swap(r"\s+", " ")},
    "duplicate-id": _ids(owl=3, elk=2, fox=3),
    "added-id-ignored": {"added_tokens": [added("<a>", id=4), added("<b>", id=3)]},
    "id-gaps": _ids(owl=1, elk=3),
    "inserted-id-wrong": _bert(("owl", 2), ("elk", 2)),
    "pad-id-wrong": {"padding": pad(4, pad_token="elk")},
    "unknown-id-wrong": {"model": unigram(("a", -1), ("<unk>", 0))},
    "space-mark-never-written": {"model": _MARKED},
    "word-mark-not-set": {"model": wordpiece("? a ##a ##b ##c", continuing_subword_prefix="@@")},
    "continuation-missing": {"model": wordpiece("? a b ##a")},
    "byte-fallback-off": {"model": bpe(["?", "a", *(f"<0x{byte:02X}>" for byte in range(256))], unk_token="?")},
    "capitals-unknown": {"model": bpe(["?", *string.ascii_lowercase], unk_token="?")},
    "raw-text-in-byte-level": _bytes("ж"),
    "hidden-by-added-token": {"added_tokens": [added("ow", id=3)]},
    "hidden-by-normalizer": {"normalizer": {"type": "Lowercase"}, "model": wordlevel("? owl Elk")},
    "split-by-pre-tokenizer": {"pre_tokenizer": {"type": "Whitespace"}, "model": wordlevel("? owl yo-yo")},
    "never-produced": {"model": bpe("? a b ab", unk_token="?")},
    "added-tokens-normalize-alike": {
        "added_tokens": [added("COVID", id=3, normalized=True), added("covid", id=4, normalized=True)],
        "normalizer": {"type": "Lowercase"},
    },
    "added-token-not-matched": {
        "added_tokens": [added("<a>", id=5, normalized=True)],
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, swap(" ", "▁")]},
        "model": _MARKED,
    },
    "control-token-needs-spaces": {"added_tokens": [added("</s>", id=3, special=True, single_word=True)]},
    "space-after-added-token": {"added_tokens": [added("<a>", id=5)], "pre_tokenizer": _METASPACE, "model": _MARKED},
    "inserted-token-not-special": _bert(("owl", 1), ("elk", 2)),
    "text-marked-special": {"added_tokens": [added("owl", id=1, special=True)]},
    "template-misses-text": _template(_TEXT, _TEXT),
    "template-token-malformed": _template(_ELK, _TEXT, ids=(2, 2)),
    "inserted-twice": _template(_ELK, _ELK, _TEXT),
    "start-and-end-swapped": _bert(("[SEP]", 3), ("[CLS]", 2)) | {"model": wordlevel("? owl [CLS] [SEP]")},
    "special-tokens-never-added": {"added_tokens": [added("<s>", id=3), added("</s>", id=4)]},
    "marks-in-decoded-text": {"pre_tokenizer": _METASPACE, "model": _MARKED},
    "round-trip-changes-ids": {"decoder": {"type": "Fuse"}},
    "decoding-changes-text": {
        "added_tokens": [added("hi", id=5, lstrip=True)],
        "pre_tokenizer": _METASPACE,
        "decoder": _METASPACE,
        "model": _MARKED,
    },
    "decoding-adds-space": {
        "pre_tokenizer": _METASPACE,
        "decoder": _METASPACE | {"prepend_scheme": "never"},
        "model": _MARKED,
    },
    "added-token-garbled": {"added_tokens": [added("café", id=256)]} | _bytes(),
    "dropout-on": {"model": bpe("? a b ab", ["a b"], unk_token="?", dropout=0.1)},
    "truncation-saved": {"truncation": cut(4)},
    "padding-saved": {"padding": pad(4, pad_token="?")},
    "padding-without-truncation": {"padding": pad(4, pad_token="?")},
    "offsets-trimmed-too-far": {
        "pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True},
        "post_processor": BYTE_LEVEL | {"trim_offsets": True},
        "model": bpe("? a Ġ Ġa", ["Ġ a"], unk_token="?"),
    },
}


def example_file(rule: str) -> Source:
    if rule in FOLDER_EXAMPLES:
        return open_files(rule, folder_files(FOLDER_EXAMPLES[rule], BASE))
    return Source(rule, json.dumps(BASE | EXAMPLES[rule]).encode())


def example_section(rule: str) -> str:
    finding = next(finding for finding in examine(example_file(rule)).findings if finding.rule == rule)
    said = f"**{finding.severity}**: {finding.message}" + (f" **Fix**: {finding.fix.summary}" if finding.fix else "")
    if rule in FOLDER_EXAMPLES:
        lines = "\n".join(file_line(name, _shortened(value)) for name, value in FOLDER_EXAMPLES[rule].items())
        return "```text\n" + lines.replace('"…": "…"', "…") + f"\n```\n\n> {said}\n"
    return f"{as_block(EXAMPLES[rule])}\n> {said}\n"


def as_block(fields: dict[str, Any]) -> str:
    lines = (f'"{key}": {json.dumps(_shortened(value), ensure_ascii=False)}' for key, value in fields.items())
    wrapped = (textwrap.fill(line, 110, subsequent_indent="    ", break_on_hyphens=False) for line in lines)
    return "```text\n" + "\n".join(wrapped).replace('"…": "…"', "…") + "\n```\n"


def _shortened(value: Any) -> Any:
    """Without the flags of added tokens that are off, and without the middle of a long vocabulary."""
    if isinstance(value, list | tuple):
        return list(map(_shortened, value))
    if not isinstance(value, dict):
        return value
    items = [(key, _shortened(inner)) for key, inner in value.items() if inner is not False or key not in FLAGS]
    return dict([*items[:3], ("…", "…"), *items[-2:]] if items[_LONGEST_LISTED:] else items)
