"""The pipeline's front door: a text, or a pair, to its `Trace`."""

from dataclasses import replace

import numpy as np

from tokenloupe import limits, workers
from tokenloupe.arrays import coverage
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.pipeline.columns import Encoded
from tokenloupe.pipeline.fates import trace_own
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.post_processing import PostProcessingFailed, post_process
from tokenloupe.pipeline.recovery import recovering
from tokenloupe.pipeline.trace import Fate, Rewrites, Tokens, Trace, failed_whole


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
    return trace


def trace_text(loaded: Loaded, text: str, options: Options = AS_IN_FILE, second: str | None = None) -> Trace:
    trace, encoded = trace_own(loaded, text)
    texts = [encoded]
    if second is not None:
        other, encoded = trace_own(loaded, second)
        trace = _join(trace, other)
        texts.append(encoded)
    return trace if trace.error else with_rows(loaded, trace, [text for text in texts if text], options)


def with_rows(loaded: Loaded, trace: Trace, texts: list[Encoded], options: Options) -> Trace:
    """A trace of own tokens, after truncation, the post-processor and padding."""
    try:
        processed = post_process(loaded, trace.tokens, texts, options)
    except PostProcessingFailed as failure:
        return replace(trace, error=str(failure))

    cut = np.ones(len(trace.tokens), bool)
    cut[processed.rows.own[processed.rows.own >= 0]] = False
    if cut.any() and options.truncation(loaded.description):
        truncated = coverage(trace.tokens.starts[cut], trace.tokens.ends[cut], len(trace.text))
        trace.fates[truncated & (trace.fates < Fate.TRUNCATED)] = Fate.TRUNCATED
    return replace(trace, rows=processed.rows, window=processed.window, windows=processed.windows)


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
