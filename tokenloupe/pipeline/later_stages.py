"""The model's tokens, and what each later step makes of them, back to text."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, pairwise, repeat

import numpy as np

from tokenloupe.arrays import run_bounds
from tokenloupe.config.assembly import assemble
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Step, as_sequence
from tokenloupe.errors import LibraryError, library_call
from tokenloupe.pipeline.failures import explain_failure, fixed_length
from tokenloupe.pipeline.inserted import find_inserted
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.stages import Part, StageResult, absent, mark_changes, of_step
from tokenloupe.pipeline.trace import Fate, Trace
from tokenloupe.text import first_difference, quoted

# Placing decoded text on its tokens decodes every prefix of them.
_PLACED_TOKENS = 400


def stages_from_model(loaded: Loaded, trace: Trace, options: Options, start: int, end: int) -> Iterator[StageResult]:
    """For the tokens that touch `start` to `end`. They end at the model if the library raises."""
    description, tokens = loaded.description, trace.tokens
    own = np.flatnonzero((tokens.ends > start) & (tokens.starts < end))
    ids = tokens.ids[own].tolist()
    fates = map({description.unknown_id: Fate.UNKNOWN}.get, ids, repeat(Fate.TOKEN))
    starts, ends = tokens.starts[own].tolist(), tokens.ends[own].tolist()
    parts = list(map(Part, tokens.spellings.pick(own), starts, ends, ids, repeat(False), fates))
    yield of_step(description.model, sorted(parts + _casualties(trace, start, end), key=lambda part: part.start))
    if trace.rows is None:
        return

    is_kept = np.isin(own, trace.rows.own).tolist()
    kept = [part for part, keep in zip(parts, is_kept, strict=True) if keep]
    if truncation := options.truncation(description):
        sentence = (
            f"Keeps {truncation['max_length']:,} tokens at most, inserted ones included, and cuts from the"
            f" {truncation['direction'].lower()}."
        )
        cut = [part if keep else part.marked(Fate.TRUNCATED) for part, keep in zip(parts, is_kept, strict=True)]
        yield StageResult("truncation", "Truncation", sentence, "/truncation", truncation, cut)
    else:
        yield absent("truncation")

    inserted = [
        (
            token.kind,
            Part(
                trace.rows.spellings[token.row] + f" ×{token.count:,}" * (token.count > 1),
                token.position,
                token.position,
                trace.rows.ids.item(token.row),
            ),
        )
        for token in find_inserted(trace)
        if start <= token.position <= end
    ]
    specials = [part for kind, part in inserted if kind == "inserted"]
    for step in (processors := description.stage("post_processor")):
        yield replace(
            of_step(step, kept),
            inserted=[] if step.kind == "ByteLevel" else [part.marked() for part in specials],
        )
    if not processors:
        yield absent("post_processor")
    if padding := options.padding(description):
        length = fixed_length(padding)
        target = "the longest in its batch" if length is None else f"{length:,} tokens"
        sentence = (
            f"Adds {quoted(padding['pad_token'])} on the {padding['direction'].lower()}, up to {target}. It never"
            " shortens."
        )
        marks = [replace(part, changed=kind == "padding") for kind, part in inserted]
        yield StageResult("padding", "Padding", sentence, "/padding", padding, kept, marks)
    else:
        yield absent("padding")
    yield from _decoder_stages(loaded, trace, own)


def _casualties(trace: Trace, start: int, end: int) -> list[Part]:
    return [
        Part(trace.text[first:last], first, last, fate=Fate(trace.fates[first]))
        for first, last in pairwise((run_bounds(trace.fates[start:end]) + start).tolist())
        if trace.fates.item(first) in (Fate.LOST, Fate.FAILED)
    ]


def _decoder_stages(loaded: Loaded, trace: Trace, own: np.ndarray) -> Iterator[StageResult]:
    description, rows, tokens = loaded.description, trace.rows, trace.tokens
    assert rows is not None
    shown = np.flatnonzero(np.isin(rows.own, own) | ((rows.own < 0) & (len(own) == len(tokens))))
    special = {token.content for token in description.added if token.special}
    ids, indices = rows.ids[shown].tolist(), rows.own[shown]
    spelled = {token_id: loaded.bare.id_to_token(token_id) for token_id in set(ids)}
    # An inserted token stands where the last of the text's own ended, or else at 0.
    latest = np.maximum.accumulate(np.where(indices >= 0, np.arange(len(indices)), -1))
    ends = np.append(tokens.ends, [0])[np.append(indices, [-1])[latest]]
    starts = np.where(indices >= 0, np.append(tokens.starts, [0])[indices], ends)
    is_decoded = [spelled[token_id] not in special and spelled[token_id] is not None for token_id in ids]
    spellings = list(compress(map(spelled.__getitem__, ids), is_decoded))
    parts = list(
        map(Part, spellings, compress(starts.tolist(), is_decoded), compress(ends.tolist(), is_decoded), strict=True)
    )

    steps = description.stage("decoder")
    before = parts
    for count in range(1, len(steps) + 1) if steps else [0]:
        result = of_step(steps[count - 1], None) if steps else replace(absent("decoder"), title="Decoder: none")
        try:
            decoded = _decoded(parts, steps[:count])
        except LibraryError as error:
            yield replace(result, sentence=f"Decoding fails here: {explain_failure(description, error, 'decoding')}")
            return
        skipped = " Special tokens are left out first." if count <= 1 and len(parts) < len(shown) else ""
        yield replace(result, parts=mark_changes(decoded, before), sentence=result.sentence + skipped)
        before = decoded


def _decoded(parts: list[Part], steps: list[Step]) -> list[Part]:
    """The library's text after these steps, cut where each token's share of it ends."""
    decode = assemble(decoder=as_sequence(steps)).decoder.decode if steps else " ".join
    spellings = [part.text for part in parts]
    with library_call():
        whole = decode(spellings) if parts else ""
        if len(parts) > _PLACED_TOKENS:
            return [Part(whole, parts[0].start, parts[-1].end)]
        shares = [first_difference(decode(spellings[:count]), whole) for count in range(1, len(parts))]
    bounds = np.maximum.accumulate([0, *shares, len(whole)]).tolist()
    return [replace(part, text=whole[first:last]) for part, (first, last) in zip(parts, pairwise(bounds), strict=False)]
