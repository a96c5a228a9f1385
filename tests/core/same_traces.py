"""Comparing two ways to the same trace."""

import numpy as np

from tests.builders import token_sources
from tokenloupe.pipeline.trace import NO_STEP

ROW_COLUMNS = ("ids", "offsets", "type_ids", "special_tokens_mask", "attention_mask", "own", "word_ids")


def shown(trace):
    rows, rewritten = trace.rows, np.flatnonzero(trace.rewritten_by != NO_STEP).tolist()
    return {
        "characters": [trace.text, trace.fates.tolist(), trace.removed_by.tolist(), trace.rewritten_by.tolist()],
        "tokens": [token_sources(trace), trace.tokens.ids.tolist(), trace.tokens.starts.tolist()],
        "rewrites": [trace.rewrites.of(position, position + 1) for position in rewritten],
        "rows": None if rows is None else [list(rows.spellings), *(getattr(rows, x).tolist() for x in ROW_COLUMNS)],
        "outcome": [trace.error, trace.window, trace.windows],
    }


def assert_same_trace(one, other):
    for (name, mine), theirs in zip(shown(one).items(), shown(other).values(), strict=True):
        assert mine == theirs, (name, mine, theirs)
