"""Tracing a long text, and one key in it, against the library, for each kind of pre-tokenizer."""

import json
from collections.abc import Iterator
from functools import partial

from tokenizers import Tokenizer

from benchmarks.measuring import GPT2, XLM_R, median, report_faster, report_within, seconds
from benchmarks.texts import NATIVE, chinese, code, prose
from tokenloupe.config.formats.split_patterns import SPLIT_PATTERNS
from tokenloupe.config.source import Source
from tokenloupe.opening import find
from tokenloupe.pipeline.editing import encode_edited
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.trace import Trace

_SIZE = 1_000_000
_ONLY_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def kinds() -> Iterator[Source]:
    """GPT-2's vocabulary behind each kind of pre-tokenizer, so that only that differs."""
    document = json.loads(find(GPT2).data)
    regex = {"type": "Split", "pattern": {"Regex": SPLIT_PATTERNS["llama3"]}, "behavior": "Isolated", "invert": False}
    for name, steps in {
        "ByteLevel": [document["pre_tokenizer"]],
        "regex Split": [regex, _ONLY_BYTES],
        "Digits first": [{"type": "Digits", "individual_digits": True}, document["pre_tokenizer"]],
        "no splitting": [_ONLY_BYTES],
    }.items():
        yield Source(
            name, json.dumps(document | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}).encode()
        )


def run() -> None:
    texts = {"prose": prose(_SIZE), "code": code(_SIZE), "Chinese": chinese(_SIZE)}
    for source in kinds():
        measure(source.name, source, texts)
    for name in ("google-bert/bert-base-uncased", XLM_R):
        measure(name, find(name), {"prose": texts["prose"]})
    for name, native in NATIVE.items():
        measure(name, find(name), {"its own kind": whole_tokens(native(_SIZE, 0))})


def whole_tokens(text: str) -> str:
    """Without half an OTSL token at the end, on which the library raises."""
    return text[: text.rfind(">") + 1] or text


def measure(name: str, source: Source, texts: dict[str, str]) -> None:
    """Each text is traced once, since a second time would find all of its stretches remembered."""
    library = Tokenizer.from_buffer(source.data)
    encode(source, "A worker holds the tokenizer. " * 100)
    for kind, text in texts.items():
        ours, theirs = seconds(partial(encode, source, text)), seconds(partial(library.encode, text))
        report_faster(f"1,000,000 characters of {kind}, {name}", ours, "`encode`", theirs, 2.5)
    text = next(iter(texts.values()))
    long, short = (median(partial(_one_key, source, encode(source, part)), 9) for part in (text, text[:1000]))
    report_within(f"The trace after one key in 1,000,000, {name}", long, "in 1,000", short)


def _one_key(source: Source, trace: Trace, repeat: int) -> float:
    at = (len(trace.text) - 1) * repeat // 8
    return seconds(partial(encode_edited, source, trace, trace.text[: at + 1] + trace.text[at:]))
