"""The pipeline's front door: a text, or a pair, to its `Trace`."""

from dataclasses import replace

import numpy as np

from tokenloupe import limits, workers
from tokenloupe.arrays import Array, coverage
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.pipeline.fates import trace_own
from tokenloupe.pipeline.frames import PostProcessed
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.post_processing import PostProcessingFailed, post_process
from tokenloupe.pipeline.recovery import recovering
from tokenloupe.pipeline.trace import Fate, Reported, Rewrites, Tokens, Trace, failed_whole
from tokenloupe.pipeline.trimming import trimmed


def encode(
    source: Source,
    text: str,
    options: Options = AS_IN_FILE,
    second: str | None = None,
    cancel: workers.Cancel | None = None,
) -> Trace:
    """Trace a text in a worker. Raises `Refusal` only if the tokenizer does not load."""
    workers.describe(source)
    whole = text + (second or "")
    if len(whole) > limits.RECORD_CHARACTERS:
        return failed_whole(whole, limits.record_too_long(len(whole)))
    [(_, trace)] = recovering(
        source,
        1,
        lambda _: workers.run(trace_text, source, text, options, second, cancel=cancel),
        lambda _, reason: failed_whole(whole, reason),
    )
    return replace(trace, basis=trace.basis and replace(trace.basis, made_with=(source.digest, options)))


def trace_text(loaded: Loaded, text: str, options: Options = AS_IN_FILE, second: str | None = None) -> Trace:
    trace, reported = trace_own(loaded, text)
    texts = [reported]
    if second is not None:
        other, reported = trace_own(loaded, second)
        trace = _join(trace, other)
        texts.append(reported)
    return trace if trace.error else with_rows(loaded, trace, [text for text in texts if text], options)


def with_rows(loaded: Loaded, trace: Trace, texts: list[Reported], options: Options) -> Trace:
    """A trace of own tokens, after truncation, the post-processor and padding."""
    offsets = None
    if len(texts) == 1:
        offsets = trimmed(
            loaded.description, trace.tokens.spellings, texts[0].offsets, options.special_tokens, slice(1)
        )
        trace = replace(trace, basis=trace.basis and replace(trace.basis, trimmed=offsets))
    try:
        processed = post_process(loaded, trace.tokens, texts, options, offsets)
    except PostProcessingFailed as failure:
        return replace(trace, error=str(failure), basis=None)
    return with_processed(trace, processed, bool(options.truncation(loaded.description)))


def with_processed(trace: Trace, processed: PostProcessed, truncates: bool) -> Trace:
    fates = _truncated(trace, processed.rows.own) if truncates else trace.fates
    return replace(trace, fates=fates, rows=processed.rows, window=processed.window, windows=processed.windows)


def _truncated(trace: Trace, own: Array) -> Array:
    """The fates when only these tokens are kept."""
    tokens, kept = trace.tokens, own[own >= 0]
    cut = np.ones(len(tokens), bool)
    cut[kept] = False
    if not cut.any():
        return trace.fates
    # Outside the kept tokens' extent, a character that has a token has a cut one.
    fates = np.maximum(trace.fates, np.full_like(trace.fates, Fate.TRUNCATED))
    if len(kept):
        start, end = tokens.starts[kept].min(), tokens.ends[kept].max()
        near = np.flatnonzero(cut & (tokens.starts < end) & (tokens.ends > start))
        starts, ends = (np.clip(column[near], start, end) - start for column in (tokens.starts, tokens.ends))
        np.copyto(fates[start:end], trace.fates[start:end], where=~coverage(starts, ends, end - start))
    return fates


def _join(first: Trace, second: Trace) -> Trace:
    shift = len(first.text)
    tokens = Tokens(
        np.concatenate((first.tokens.ids, second.tokens.ids)),
        first.tokens.spellings + second.tokens.spellings,
        np.concatenate((first.tokens.starts, second.tokens.starts + shift)),
        np.concatenate((first.tokens.ends, second.tokens.ends + shift)),
    )
    one, two = (trace.rewrites or Rewrites("", np.zeros(0, np.int32)) for trace in (first, second))
    return Trace(
        first.text + second.text,
        np.concatenate((first.fates, second.fates)),
        np.concatenate((first.removed_by, second.removed_by)),
        np.concatenate((first.rewritten_by, second.rewritten_by)),
        tokens,
        error=first.error or second.error,
        rewrites=Rewrites(one.text + two.text, np.concatenate((one.origins, two.origins + shift))),
        second_start=shift,
    )
