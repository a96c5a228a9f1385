"""From a format's files to a tokenizer.json, checked against the format's own library."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from types import ModuleType

import msgspec
from tokenizers import Tokenizer

from tokenloupe import limits
from tokenloupe.config.document import open_tokenizer
from tokenloupe.config.formats.questions import QUESTIONS, NeedsAnswer
from tokenloupe.config.formats.recognition import Format, Kind, recognise
from tokenloupe.config.formats.results import Converted, Disagreement, Draft, Encoder
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.runtime import Runtime
from tokenloupe.errors import LibraryError, Refusal, library_call
from tokenloupe.text import counted, named, quoted

# Each has `read(files, answers)`. Those with a library at hand also have `reference(files, answers)`.
_MODULES: dict[Kind, str] = {
    "gguf": "gguf",
    "tekken": "tekken",
    "sentencepiece": "sentencepiece_model",
    "tiktoken": "tiktoken_ranks",
    "vocab-merges": "vocab_merges",
    "vocab-txt": "vocab_txt",
}
_LIBRARIES: dict[Kind, str] = {"sentencepiece": "sentencepiece", "tiktoken": "tiktoken", "tekken": "tiktoken"}

_PROBES = (
    "The quick brown fox doesn't jump; I'LL wait.",
    " leading and trailing ",
    "two  spaces,   three,\ta tab\nand\r\n\r\nlines \n",
    "def f(x):\n        return x[0] ** 2  # squared",
    "1 22 333 4444 1234567 3.14159",
    "Café naïve cafe\u0301 ﬁn Ａ ½",
    "Привет, мир! 你好，世界。 こんにちは 안녕하세요 नमस्ते مرحبا",
    "🙂 👩\u200d🔬 \u00a0\u200b \U00013000\U00013001",
    "ACGTNacgtn MKTAYIAKQR",
    "▁",
    "a▁b ▁",
    " ",
)
_SPECIAL_PROBES = 8


def convert(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Converted:
    """Run it in a worker. An answer to a question that the format does not have is ignored."""
    found = _format_of(files)
    _check_answers(answers)
    with _naming(found):
        draft: Draft = _module(found.kind).read(_files_of(found, files), answers)
        data = msgspec.json.encode(draft.document)
        runtime = Runtime(exact_scores=draft.document["model"]["type"] == "Unigram")
        reference = _reference(found, files, answers)
        probes = _PROBES + tuple(f"a{text} b {text}" for text in draft.special_strings[:_SPECIAL_PROBES])
        disagreements = (
            tuple(_disagreements(open_tokenizer(data, runtime).tokenizer, reference, probes)) if reference else ()
        )
    library = _LIBRARIES[found.kind] if reference else None
    sentences = [f"Converted from the {found.title} {_names(found)}.", *draft.remarks]
    if disagreements:
        sentences.append(
            f"Its ids differ from {library}'s on {len(disagreements)} of {counted(len(probes), 'trial text')}, such as"
            f" {quoted(disagreements[0].text)}."
        )
    return Converted(
        data, found, " ".join(sentences), draft.facts, runtime, draft.splits_special_tokens, library, disagreements
    )


def reference_ids(
    files: Mapping[str, bytes], answers: Mapping[str, str], texts: Sequence[str]
) -> list[list[int]] | None:
    """The ids from the format's own library, with no start or end token added. None where it is not at hand."""
    found = _format_of(files)
    with _naming(found):
        reference = _reference(found, files, answers)
    if reference is None:
        return None
    with library_call():
        return [reference(text) for text in texts]


def _format_of(files: Mapping[str, bytes]) -> Format:
    if found := recognise(files):
        return found
    raise NotATokenizer(f"No tokenizer in a known format is among {', '.join(map(named, sorted(files)[:10]))}.")


def _files_of(found: Format, files: Mapping[str, bytes]) -> dict[str, bytes]:
    for name in found.files:
        # Of a GGUF file only the header is read, which has its own limit.
        if found.kind != "gguf" and len(files[name]) > limits.TOKENIZER_BYTES:
            raise Refusal(limits.other_format_too_large(named(name), len(files[name])))
        if not files[name]:
            raise NotATokenizer(f"{named(name)} is empty.")
        if files[name].startswith(b"version https://git-lfs"):
            raise NotATokenizer(f"{named(name)} is a Git LFS pointer. `git lfs pull` fetches the file itself.")
    return {name: files[name] for name in found.files}


def _check_answers(answers: Mapping[str, str]) -> None:
    for question in QUESTIONS:
        answer = answers.get(question.key)
        if answer and not question.free_text and answer not in question.choices:
            raise NeedsAnswer(f"{quoted(answer)} is not among the choices.", question)


def _module(kind: Kind) -> ModuleType:
    return import_module(f"{__package__}.{_MODULES[kind]}")


def _names(found: Format) -> str:
    return " with ".join(map(named, found.files))


@contextmanager
def _naming(found: Format) -> Iterator[None]:
    try:
        with library_call():
            yield
    except LibraryError as error:
        raise NotATokenizer(
            f"{_names(found)} could not be converted as a {found.title}. The library says {named(str(error))}."
        ) from None


def _reference(found: Format, files: Mapping[str, bytes], answers: Mapping[str, str]) -> Encoder | None:
    if found.kind not in _LIBRARIES:
        return None
    return _kept_reference(found.kind, tuple(_files_of(found, files).items()), tuple(sorted(answers.items())))


@lru_cache(maxsize=4)
def _kept_reference(
    kind: Kind, files: tuple[tuple[str, bytes], ...], answers: tuple[tuple[str, str], ...]
) -> Encoder | None:
    return _module(kind).reference(dict(files), dict(answers))


def _disagreements(tokenizer: Tokenizer, reference: Encoder, texts: Sequence[str]) -> Iterator[Disagreement]:
    for text in texts:
        ids, expected = tokenizer.encode(text, add_special_tokens=False).ids, reference(text)
        if ids != expected:
            yield Disagreement(text, tuple(ids), tuple(expected))
