"""Training all four kinds of model on one text, with the library's own trainers."""

from collections.abc import Callable
from dataclasses import dataclass

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from tokenloupe import limits, workers
from tokenloupe.analysis.compare import characters_per_token
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, Refusal, library_call
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.trace import Fate

KINDS = ("BPE", "Unigram", "WordPiece", "WordLevel")
UNKNOWN = "[UNK]"
# The subword trainers slow down badly on an unbroken sequence, so they see it in stretches.
_LONGEST_WORD = 100
_MEASURED_CHARACTERS = 30_000


@dataclass(frozen=True)
class Trained:
    kind: str
    data: bytes
    size: int
    """The real one: a trainer cannot go below the alphabet, nor above what the text offers."""
    tokens_per_character: float | None
    """Over the known tokens, on the start of the training text."""
    unknown_share: float


@dataclass(frozen=True)
class TrainingText:
    texts: list[str]
    is_whole: bool


def training_text(file: DataFile, reading: Reading) -> TrainingText:
    texts: list[str] = []
    room = limits.TRAINING_CHARACTERS
    for record in file.reader(reading, otherwise="lines"):
        texts.append(prepare(record.text[:room], reading.prepare))
        room -= len(record.text) + 1
        if room < 0:
            break
    if not any(text.strip() for text in texts):
        raise Refusal("There is nothing but whitespace to train on.")
    return TrainingText(texts, room >= -1)


def train_all(
    texts: list[str], sizes: list[int], on_progress: Callable[[float], None] = workers.report
) -> list[Trained]:
    """Each kind at each size. Every training is one library call, under its deadline."""
    wanted = [(kind, size) for size in sizes for kind in KINDS]
    results = []
    for done, (kind, size) in enumerate(wanted):
        on_progress(done / len(wanted))
        results.append(workers.run_plain(train, kind, texts, size))
    return results


def train(kind: str, texts: list[str], size: int) -> Trained:
    tokenizer, trainer = _untrained(kind, texts, size)
    words = texts if kind == "WordLevel" else [_in_stretches(text) for text in texts]
    try:
        with library_call():
            tokenizer.train_from_iterator(words, trainer)
    except LibraryError:
        raise Refusal(
            f"The library's {kind} trainer failed on this text. Try a larger vocabulary, or more text."
        ) from None
    loaded = Loaded(tokenizer.to_str().encode())
    trace = trace_text(loaded, " ".join(texts)[:_MEASURED_CHARACTERS])
    ratio = characters_per_token(loaded.description, trace)
    unknown = trace.fate_counts[Fate.UNKNOWN] / len(trace.text)
    return Trained(
        kind,
        loaded.data,
        loaded.description.vocabulary_size,
        ratio and 1 / ratio,
        unknown,
    )


def _in_stretches(text: str) -> str:
    return " ".join(
        word[start : start + _LONGEST_WORD] for word in text.split() for start in range(0, len(word), _LONGEST_WORD)
    )


def _untrained(kind: str, texts: list[str], size: int) -> tuple[Tokenizer, trainers.Trainer]:
    """Each with the pre-tokenizer and decoder that it usually has."""
    common = {"vocab_size": size, "special_tokens": [UNKNOWN], "show_progress": False}
    if kind in ("BPE", "Unigram"):
        tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN) if kind == "BPE" else models.Unigram())
        tokenizer.normalizer = normalizers.Replace(Regex(r"\s+"), " ")
        splitters = [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Sequence(splitters), decoders.Metaspace()
        # Unigram's trainer raises unless every character fits.
        least = {"vocab_size": max(size, len(set("".join(texts))) + 3)}
        return tokenizer, (
            trainers.BpeTrainer(**common)
            if kind == "BPE"
            else trainers.UnigramTrainer(**common | least, unk_token=UNKNOWN)
        )
    if kind == "WordPiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token=UNKNOWN, max_input_chars_per_word=1000))
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
        return tokenizer, trainers.WordPieceTrainer(**common)
    tokenizer = Tokenizer(models.WordLevel(unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer, trainers.WordLevelTrainer(**common)
