"""Training one model from nothing."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from tokenloupe import limits
from tokenloupe.build.kmers import kmers_for
from tokenloupe.build.pipelines import MODEL_TITLES, Material, Model, Pipeline, material_of, pipeline_for, split_into
from tokenloupe.build.trainers import STRETCH, Advance, in_stretches, learn_merges, learn_pieces, symbol, with_pulse
from tokenloupe.build.words import Words, count_words, words_in
from tokenloupe.config.assembly import PASS_THROUGH_MODEL
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import BYTE_CHARACTERS
from tokenloupe.errors import Refusal
from tokenloupe.text import counted, percent

USUAL_SIZES: dict[Material, int] = {"prose": 8000, "sequences": 4096}
_SAMPLE_CHARACTERS = 20_000
_INSIDE = "##"
_MAY_VARY = (
    "Unigram's trainer adds up its scores in no fixed order, so it cannot promise the same tokenizer twice."
    " Keep this file."
)


@dataclass(frozen=True)
class Recipe:
    model: Model
    size: int | None = None
    """With the special tokens. None is the usual size, or for WordLevel every word."""
    k: int | None = None
    material: Material | None = None
    """None is told from the data."""


@dataclass(frozen=True)
class Trained:
    data: bytes
    size: int
    """The real one: a trainer cannot go below the alphabet, nor above what the data offers."""
    title: str
    material: Material
    remarks: tuple[str, ...]


def train(recipe: Recipe, texts: Iterable[str], advance: Advance = lambda *_: None) -> Trained:
    """`texts` is read once, as a stream. `advance` hears of what follows the reading."""
    if (recipe.size or 0) > limits.BUILD_ENTRIES:
        raise Refusal(f"The limit for a trained vocabulary is {limits.BUILD_ENTRIES:,} entries.")
    sample, texts = _peek(iter(texts))
    material = "sequences" if recipe.model == "kmer" else recipe.material or material_of(sample)
    size = recipe.size or (limits.BUILD_ENTRIES if recipe.model == "wordlevel" else USUAL_SIZES[material])
    pipeline = pipeline_for(recipe.model, material, size)
    splitter = Loaded(json.dumps(pipeline.document(PASS_THROUGH_MODEL)).encode())
    most = limits.UNIGRAM_WORD_CHARACTERS if recipe.model == "unigram" else limits.DISTINCT_WORD_CHARACTERS
    words = count_words(texts, partial(words_in, splitter), most)
    title, remarks = MODEL_TITLES[recipe.model], words.remarks

    if recipe.model == "kmer" or (recipe.model, material) == ("wordlevel", "sequences"):
        k = recipe.k if recipe.model == "kmer" else 1
        k, pipeline, model = _kmer_model(pipeline, words, k)
        title, remarks = f"{k}-mer", ["Sequences have no words, so each letter is one."] * (recipe.model != "kmer")
    else:
        if recipe.model == "wordpiece" and (material != "lesson" or max(map(len, words.counts)) > STRETCH):
            pipeline = replace(pipeline, splitters=(*pipeline.splitters, split_into(f".{{1,{STRETCH}}}")))
        work = partial(_MODELS[recipe.model], pipeline, words, size)
        model = with_pulse(work, lambda: advance(0, f"Training {title}…"))
        remarks += [*_on_size(recipe, size, model, words), *[_MAY_VARY] * (recipe.model == "unigram")]
    data = json.dumps(pipeline.document(model), ensure_ascii=False, indent=2).encode()
    return Trained(data, len(model["vocab"]), title, material, tuple(remarks))


def _peek(texts: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    head, size = [], 0
    for text in texts:
        head.append(text)
        if (size := size + len(text) + 1) >= _SAMPLE_CHARACTERS:
            break
    return [text[:_SAMPLE_CHARACTERS] for text in head], chain(head, texts)


def _on_size(recipe: Recipe, size: int, model: Json, words: Words) -> Iterator[str]:
    entries = len(model["vocab"])
    if recipe.model == "wordlevel":
        if lacking := [times for word, times in words.counts.items() if word not in model["vocab"]]:
            yield (
                f"WordLevel knows only whole words. This size leaves out {counted(len(lacking), 'word')}, so"
                f" {percent(sum(lacking), words.counts.total())} of the data's words are unknown. To hold them all, it"
                f" needs {entries + len(lacking):,} entries."
            )
    elif entries > size:
        yield f"The data's characters and the special tokens need {entries:,} entries, so {size:,} is too few."
    elif entries < size:
        yield f"The data offers only {entries:,} entries."


def _numbered(*groups: Iterable[str]) -> dict[str, int]:
    return {token: token_id for token_id, token in enumerate(dict.fromkeys(chain(*groups)))}


def _symbols(alphabet: Iterable[str], first: int = 0) -> dict[int, str]:
    return {ord(character): symbol(number) for number, character in enumerate(alphabet, first)}


def _bpe(pipeline: Pipeline, words: Words, size: int) -> Json:
    alphabet = sorted(BYTE_CHARACTERS.values()) if pipeline.is_byte_level else words.alphabet
    table = _symbols(alphabet)
    back = {ord(written): chr(code) for code, written in table.items()}
    respelled = {word.translate(table): times for word, times in words.counts.items()}
    pairs = learn_merges(respelled, size - len(pipeline.specials) - len(alphabet))
    merges = [[left.translate(back), right.translate(back)] for left, right in pairs]
    vocabulary = _numbered(pipeline.specials, alphabet, map("".join, merges))
    return {"type": "BPE", "unk_token": pipeline.unknown, "vocab": vocabulary, "merges": list(map(" ".join, merges))}


def _wordpiece(pipeline: Pipeline, words: Words, size: int) -> Json:
    """Every character may start a word or go on with one, so that no word ends in a dead end."""
    alphabet = words.alphabet
    first, inside = _symbols(alphabet), _symbols(alphabet, len(alphabet))
    back = {ord(written): chr(code) for code, written in chain(first.items(), inside.items())}
    respelled = {
        word[0].translate(first) + word[1:].translate(inside): times
        for word, times in in_stretches(words.counts).items()
    }
    joined = map("".join, learn_merges(respelled, size - len(pipeline.specials) - 2 * len(alphabet)))
    learned = (_INSIDE * (token[0] >= symbol(len(alphabet))) + token.translate(back) for token in joined)
    return {
        "type": "WordPiece",
        "unk_token": pipeline.unknown,
        "continuing_subword_prefix": _INSIDE,
        "max_input_chars_per_word": STRETCH,
        "vocab": _numbered(pipeline.specials, alphabet, (_INSIDE + character for character in alphabet), learned),
    }


def _unigram(pipeline: Pipeline, words: Words, size: int) -> Json:
    alphabet = words.alphabet
    table = _symbols(alphabet)
    back = {ord(written): chr(code) for code, written in table.items()}
    room = size - len(pipeline.specials) - len(alphabet)
    found = learn_pieces({word.translate(table): times for word, times in words.counts.items()}, room + len(alphabet))
    scores = {piece.translate(back): score for piece, score in found.items()}
    longer = [piece for piece in scores if len(piece) > 1 and piece not in pipeline.specials][: max(room, 0)]
    lowest = min(scores.values(), default=0.0)
    pieces = sorted(alphabet + longer, key=lambda piece: (-scores.get(piece, lowest), piece))
    vocabulary = [(token, 0.0) for token in pipeline.specials] + [(p, scores.get(p, lowest)) for p in pieces]
    return {"type": "Unigram", "unk_id": pipeline.specials.index(pipeline.unknown or ""), "vocab": vocabulary}


def _wordlevel(pipeline: Pipeline, words: Words, size: int) -> Json:
    ranked = sorted(words.counts, key=lambda word: (-words.counts[word], word))
    vocabulary = _numbered(pipeline.specials, ranked[: max(size - len(pipeline.specials), 1)])
    return {"type": "WordLevel", "unk_token": pipeline.unknown, "vocab": vocabulary}


def _kmer_model(pipeline: Pipeline, words: Words, k: int | None) -> tuple[int, Pipeline, Json]:
    k, alphabets, kmers = kmers_for(Counter("".join(words.counts)), k)
    pattern = "|".join([f"[{letters}]{{{k}}}" for letters in alphabets if k > 1] + ["."])
    vocabulary = _numbered(pipeline.specials, sorted({*words.alphabet, *"".join(alphabets)}), kmers)
    model = {"type": "WordLevel", "unk_token": pipeline.unknown, "vocab": vocabulary}
    return k, replace(pipeline, splitters=(split_into(pattern),)), model


_MODELS = {"bpe": _bpe, "wordpiece": _wordpiece, "unigram": _unigram, "wordlevel": _wordlevel}
