"""Truncation, the post-processor and padding: from a text's own tokens to what the library returns."""

from dataclasses import replace

import numpy as np
from tokenizers import Encoding, Tokenizer, processors

from tokenloupe.arrays import Array, Strings
from tokenloupe.config.assembly import assemble
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import as_sequence
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.columns import Encoded, integers, offsets_of
from tokenloupe.pipeline.failures import explain_failure, explain_truncation_failure, oversize_problem
from tokenloupe.pipeline.frames import Frame, PostProcessed, framed, rows_between
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Reported, Rows, Tokens
from tokenloupe.pipeline.trimming import trimmed

_STAND_IN_MODEL = {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}


class PostProcessingFailed(Exception):
    """The text has its tokens, but the library cannot post-process them. The message says why."""


def post_process(
    loaded: Loaded, tokens: Tokens, texts: list[Reported], options: Options, offsets: Array | None = None
) -> PostProcessed:
    """`texts` holds one text or a pair, and `tokens` their tokens end to end. `offsets` are one text's, trimmed."""
    description = loaded.description
    truncation = options.truncation(description)
    try:
        frame = None if offsets is None else find_frame(loaded, options)
        if frame and offsets is not None and (rows := framed(description, options, frame, tokens, texts[0], offsets)):
            return rows
        return _by_stand_ins(loaded, tokens, texts, options)
    except LibraryError as error:
        reason = truncation and explain_truncation_failure(truncation, error)
        raise PostProcessingFailed(reason or explain_failure(description, error, "post-processing")) from None


def find_frame(loaded: Loaded, options: Options) -> Frame | None:
    """None unless the post-processor keeps a single text once, in one run."""

    def build() -> Frame | None:
        processor = make_post_processor(loaded, Options(max_length=0, pad_to=0))
        with library_call():
            final = processor.post_process(*_stand_ins([2]), add_special_tokens=options.special_tokens)
            room_taken = processor.num_special_tokens_to_add(False) if options.special_tokens else 0
        rows = _rows_of(final, 2)
        kept = np.flatnonzero(rows.own >= 0).tolist()
        if rows.own[kept].tolist() != [0, 1] or len(final.tokens) != len(final):
            return None
        before, after = rows_between(rows, 0, kept[0]), rows_between(rows, kept[1] + 1, len(rows))
        return Frame(before, after, int(rows.type_ids[kept[0]]), room_taken)

    if options.truncation(loaded.description) or options.padding(loaded.description):
        # The library checks these settings when it is given them.
        make_post_processor(loaded, options)
    return loaded.derived(("frame", options.special_tokens), build)


def _by_stand_ins(loaded: Loaded, tokens: Tokens, texts: list[Reported], options: Options) -> PostProcessed:
    """The library lays out as many stand-in tokens, and the text's own take their places."""
    description = loaded.description
    processor = make_post_processor(loaded, options)
    with library_call():
        room_taken = processor.num_special_tokens_to_add(len(texts) > 1) if options.special_tokens else 0
    counts = [len(text.word_ids) for text in texts]
    if problem := oversize_problem(options.truncation(description), options.padding(description), counts, room_taken):
        raise PostProcessingFailed(problem)
    with library_call():
        final = processor.post_process(*_stand_ins(counts), add_special_tokens=options.special_tokens)
    windows = [final, *final.overflowing]
    window = min(options.window, len(windows) - 1)
    rows = _rows_of(windows[window], counts[0])

    kept = np.flatnonzero(rows.own >= 0)
    own = rows.own[kept]
    spellings = np.array(list(rows.spellings), object)
    spellings[kept] = own_spellings = tokens.spellings.pick(own)
    offsets = np.concatenate([text.offsets for text in texts])[own]
    firsts = (np.diff(own, prepend=-2) != 1) | (own == counts[0])
    rows.offsets[kept] = trimmed(description, Strings.of(own_spellings), offsets, options.special_tokens, firsts)
    rows.ids[kept] = tokens.ids[own]
    rows.word_ids[kept] = np.concatenate([text.word_ids for text in texts])[own]
    return PostProcessed(replace(rows, spellings=Strings.of(spellings.tolist())), window, len(windows))


def _stand_ins(counts: list[int]) -> list[Encoding]:
    """Tokens whose ids tell their text, and whose offsets their place in it."""
    counter = assemble(_STAND_IN_MODEL)
    first, *second = (counter.encode(letter * count) for letter, count in zip("ab", counts, strict=False))
    # As `encode` does before any post-processor runs.
    return [first, *map(processors.TemplateProcessing(single="$A:1").process, second)]


def _rows_of(final: Encoding, first_count: int) -> Rows:
    """Of post-processed stand-ins."""
    inserted = integers(final.special_tokens_mask).astype(np.uint8)
    ids, offsets = integers(final.ids), offsets_of(final)
    own = np.where(inserted, -1, offsets[:, 0] + first_count * (ids == 1)).astype(np.int32)
    # A template can list more ids than tokens, and the library passes that on.
    spellings = final.tokens
    spellings += [""] * (len(final) - len(spellings))
    attention = integers(final.attention_mask).astype(np.uint8)
    type_ids, word_ids = integers(final.type_ids), np.full(len(final), -1, np.int32)
    return Rows(ids, Strings.of(spellings), offsets, type_ids, inserted, attention, own, word_ids)


def post_processing_problem(loaded: Loaded, count: int, options: Options = AS_IN_FILE) -> str | None:
    """Why the settings cannot post-process any text of so many tokens, or None if they can."""
    stand_in = Encoded(assemble(_STAND_IN_MODEL), "a" * count, [])
    tokens = Tokens(stand_in.ids, Strings.of(stand_in.spellings), *stand_in.offsets.T)
    try:
        post_process(loaded, tokens, [stand_in.reported()], options)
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
