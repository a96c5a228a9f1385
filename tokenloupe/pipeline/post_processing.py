"""Truncation, the post-processor and padding: from a text's own tokens to what the library returns."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding, Tokenizer, processors

from tokenloupe.arrays import Array, Strings
from tokenloupe.config.assembly import assemble
from tokenloupe.config.description import Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import as_sequence
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.columns import Encoded, integers, offsets_of
from tokenloupe.pipeline.failures import explain_failure, explain_truncation_failure, oversize_problem
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Rows, Tokens

_STAND_IN_MODEL = {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}


class PostProcessingFailed(Exception):
    """The text has its tokens, but the library cannot post-process them. The message says why."""


@dataclass(frozen=True)
class PostProcessed:
    rows: Rows
    window: int = 0
    windows: int = 1


def post_process(loaded: Loaded, tokens: Tokens, texts: list[Encoded], options: Options) -> PostProcessed:
    """`texts` holds one encoded text or a pair, and `tokens` their tokens end to end."""
    if len(texts) == 1 and _changes_nothing(loaded.description, options):
        zeros = np.zeros(len(tokens), np.uint8)
        own = np.arange(len(tokens), dtype=np.int32)
        offsets, word_ids = texts[0].offsets, texts[0].word_ids
        return PostProcessed(Rows(tokens.ids, tokens.spellings, offsets, zeros, zeros, zeros + 1, own, word_ids))

    description = loaded.description
    truncation = options.truncation(description)
    try:
        return _post_process(loaded, tokens, texts, options)
    except LibraryError as error:
        reason = truncation and explain_truncation_failure(truncation, error)
        raise PostProcessingFailed(reason or explain_failure(description, error, "post-processing")) from None


def _post_process(loaded: Loaded, tokens: Tokens, texts: list[Encoded], options: Options) -> PostProcessed:
    description = loaded.description
    processor = make_post_processor(loaded, options)
    with library_call():
        room_taken = processor.num_special_tokens_to_add(len(texts) > 1) if options.special_tokens else 0
    counts = [len(text.ids) for text in texts]
    if problem := oversize_problem(options.truncation(description), options.padding(description), counts, room_taken):
        raise PostProcessingFailed(problem)
    encodings = [texts[0].merged(), *(_as_second(text.merged()) for text in texts[1:])]
    windows = _windows(processor, encodings, options)
    window = min(options.window, len(windows) - 1)
    final = windows[window]
    inserted = integers(final.special_tokens_mask).astype(np.uint8)
    kept = inserted == 0
    own = np.full(len(final), -1, np.int32)
    if len(texts) == 1 and len(windows) == 1 and np.count_nonzero(kept) == len(tokens):
        own[kept] = np.arange(len(tokens))
    else:
        own[kept] = _kept_tokens(processor, counts, options, window)[kept]
    offsets = offsets_of(final)
    offsets[kept] += np.concatenate([text.shifts for text in texts])[own[kept], None]
    # A template can list more ids than tokens, and the library passes that on.
    spellings = final.tokens
    spellings += [""] * (len(final) - len(spellings))
    attention = integers(final.attention_mask).astype(np.uint8)
    word_ids = np.concatenate([*(text.word_ids for text in texts), np.array([-1], np.int32)])[own]
    ids, type_ids = integers(final.ids), integers(final.type_ids)
    rows = Rows(ids, Strings.of(spellings), offsets, type_ids, inserted, attention, own, word_ids)
    return PostProcessed(rows, window, len(windows))


def post_processing_problem(loaded: Loaded, count: int, options: Options = AS_IN_FILE) -> str | None:
    """Why the settings cannot post-process any text of so many tokens, or None if they can."""
    stand_in = Encoded(assemble(_STAND_IN_MODEL), "a" * count, [])
    tokens = Tokens(stand_in.ids, Strings.of(stand_in.spellings), *stand_in.offsets.T)
    try:
        post_process(loaded, tokens, [stand_in], options)
    except PostProcessingFailed as failure:
        return str(failure)
    return None


def make_post_processor(loaded: Loaded, options: Options) -> Tokenizer:
    """A tokenizer with only the last three stages. They need no vocabulary."""
    description = loaded.description
    with library_call():
        return assemble(
            _STAND_IN_MODEL,
            truncation=options.truncation(description),
            post_processor=as_sequence(description.stage("post_processor")),
            padding=options.padding(description),
        )


def _changes_nothing(description: Description, options: Options) -> bool:
    return not (options.truncation(description) or options.padding(description)) and all(
        step.kind == "ByteLevel" and not step.settings["trim_offsets"] for step in description.stage("post_processor")
    )


def _as_second(encoding: Encoding) -> Encoding:
    """Give an encoding type id 1, as `encode` does for the second text before any post-processor runs."""
    return processors.TemplateProcessing(single="$A:1").process(encoding)


def _windows(processor: Tokenizer, encodings: list[Encoding], options: Options) -> list[Encoding]:
    with library_call():
        final = processor.post_process(*encodings, add_special_tokens=options.special_tokens)
    return [final, *final.overflowing]


def _kept_tokens(processor: Tokenizer, counts: list[int], options: Options, window: int) -> Array:
    """Which own token each row is, learned by post-processing stand-ins whose offsets are their indices."""
    counter = assemble(_STAND_IN_MODEL)
    stand_ins = [counter.encode(letter * count) for letter, count in zip("ab", counts, strict=False)]
    final = _windows(processor, stand_ins, options)[window]
    return offsets_of(final)[:, 0] + counts[0] * (integers(final.ids) == 1)
