"""Reading a file as a tokenizer's JSON, and recognising the files that people bring instead."""

import re
from typing import Any

import msgspec

from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.shapes import misspelled, nearest
from tokenloupe.config.slips import described
from tokenloupe.config.steps import SEQUENCE_KEYS, Json
from tokenloupe.text import quoted

_CONVERT = "`AutoTokenizer.from_pretrained(folder).save_pretrained(out)` in transformers writes a `tokenizer.json`."
_SIGNATURES = {
    b"version https://git-lfs": (
        "This is a Git LFS pointer, not the file itself. Run `git lfs pull`, or download the file from the Hub."
    ),
    b"<": (
        "This is a web page or XML, not JSON. On GitHub or the Hub, download the raw file instead of the page that"
        " shows it."
    ),
    b"#version": f"This is a `merges.txt`, which holds only a BPE model's merges. {_CONVERT}",
    b"PK\x03\x04": "This is a zip archive or a PyTorch checkpoint. Choose the `tokenizer.json` itself.",
    b"\x1f\x8b": "This file is gzipped. Unpack it first.",
    b"\xff\xfe": "This file is saved as UTF-16. Save it as UTF-8.",
    b"\xfe\xff": "This file is saved as UTF-16. Save it as UTF-8.",
}
_KEYS = (
    (
        {"tokenization", "miditok_version"},
        (
            "This is a MidiTok tokenizer, which only shares the name `tokenizer.json`. It turns MIDI, not text, into"
            " tokens."
        ),
    ),
    (
        {"class_name", "word_index"},
        (
            "This is a Keras tokenizer, which only shares the name `tokenizer.json`. The `tokenizers` library cannot"
            " load it."
        ),
    ),
    (
        {"tokenizer_class", "model_max_length", "added_tokens_decoder", "do_lower_case"},
        (
            "This is a `tokenizer_config.json`, which holds settings for transformers. Choose the `tokenizer.json`"
            " beside it."
        ),
    ),
    ({"model_type", "architectures"}, "This is a model's `config.json`. Choose the `tokenizer.json` beside it."),
    (
        {"unk_token", "eos_token", "pad_token", "bos_token"},
        "This is a `special_tokens_map.json` or `tokenizer_config.json`. Choose the `tokenizer.json` beside it.",
    ),
)


def read_document(data: bytes) -> tuple[str, Json]:
    """The file's text and its JSON, which has a model."""
    try:
        parsed = text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        binary = "This file is binary, or text that is not UTF-8, so it is no `tokenizer.json`."
        raise NotATokenizer(_other_kind(data) or binary) from None
    try:
        document = msgspec.json.decode(text)
        # Keras returns its JSON as a string, which people then save as JSON again.
        if isinstance(document, str) and document.startswith("{"):
            inner = msgspec.json.decode(parsed := document)
            twice = (
                "This file holds its JSON inside a string, because it was encoded twice. Write the string to the file"
                " as it is."
            )
            raise NotATokenizer(twice if isinstance(inner.get("model"), dict) else _other_json(inner))
    except msgspec.ValidationError:
        raise NotATokenizer("The JSON holds a number too large to be read.") from None
    except msgspec.DecodeError as error:
        raise NotATokenizer(_other_kind(data) or _broken(parsed, error)) from None
    except RecursionError:
        raise NotATokenizer("The JSON is nested too deeply to be read.") from None
    if not isinstance(document, dict) or not isinstance(document.get("model"), dict):
        raise NotATokenizer(_other_json(document))
    return text, document


def is_json(text: str | bytes) -> bool:
    try:
        msgspec.json.decode(text)
    except ValueError, RecursionError:
        return False
    return True


def _other_kind(data: bytes) -> str | None:
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.strip():
        return "This file is empty."
    # A SentencePiece model is a protobuf whose first field is its first piece.
    if data[:1] == data[2:3] == b"\n" and b"\x15" in data[:64]:
        return f"This is a SentencePiece model, not a `tokenizer.json`. {_CONVERT}"
    return next((message for signature, message in _SIGNATURES.items() if start.startswith(signature)), None)


def _broken(text: str, error: msgspec.DecodeError) -> str:
    """The error has a place only in its message, in bytes, and none if the text ends too soon."""
    found = re.search(r": (.+) \(byte (\d+)\)$", str(error))
    at = len(text.encode()[: int(found[2])].decode(errors="ignore")) if found else len(text)
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    place = f"line {line:,}, column {column:,}"
    if not text.lstrip().startswith("{"):
        return f"This is not JSON ({place}). If it is a `vocab.txt` or another list of tokens: {_CONVERT}"
    if not found or (at >= len(text.rstrip()) and not is_json(text[: at - 1])):
        return f"The JSON breaks off at {place}, so the file is probably cut short."
    return f"The JSON is broken at {place}, near {quoted(text[max(0, at - 12) : at + 12])}: {found[1]}."


def _other_json(document: Any) -> str:
    if not isinstance(document, dict):
        return "This JSON is a list or a single value, but a `tokenizer.json` is an object with a `model`."
    if document and all(isinstance(value, int) for value in document.values()) and "model_max_length" not in document:
        return (
            "This is a `vocab.json`, which holds only a vocabulary. Look for a `tokenizer.json` beside it; otherwise"
            f" {_CONVERT}"
        )
    if "vocab" in document and ("type" in document or "merges" in document):
        return 'This is only the `model` part of a `tokenizer.json`. Wrap it as `{"model": …}`.'
    if document.keys() & SEQUENCE_KEYS.keys():
        if "model" in document:
            return f"`model` is {described(document['model'])}, but must be an object."
        stray = nearest("model", document)
        return misspelled("", stray, "model").message if stray else "The file lacks `model`."
    known = (message for keys, message in _KEYS if keys & document.keys())
    return next(known, "This JSON has no `model` object, so it is no Hugging Face `tokenizer.json`.")
