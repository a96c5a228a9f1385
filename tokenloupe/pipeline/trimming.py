"""`trim_offsets`: the post-processors that take a token's outer spaces out of its offsets."""

import numpy as np

from tokenloupe.arrays import Array, Strings
from tokenloupe.config.description import Description
from tokenloupe.text import code_points

# ByteLevel's spelling of a space, and Unicode's White_Space.
_SPACES = [
    0x120,
    *range(9, 14),
    0x20,
    0x85,
    0xA0,
    0x1680,
    *range(0x2000, 0x200B),
    0x2028,
    0x2029,
    0x202F,
    0x205F,
    0x3000,
]
_IS_SPACE = np.isin(np.arange(max(_SPACES) + 2), _SPACES)


def trims(description: Description) -> bool:
    return any(step.settings.get("trim_offsets") for step in description.stage("post_processor"))


def trimmed(
    description: Description, spellings: Strings, offsets: Array, special_tokens: bool, firsts: Array | slice
) -> Array:
    """`firsts` picks the tokens that start their text's part of an encoding."""
    if not trims(description) or not len(offsets):
        return offsets
    spaces = _IS_SPACE.take(code_points(spellings.joined), mode="clip")
    bounds = spellings.bounds
    widths = np.diff(bounds)
    leading, trailing = _run(spaces, bounds[:-1], widths, 1), _run(spaces, bounds[1:] - 1, widths, -1)
    first = np.zeros(len(offsets), bool)
    first[firsts] = True
    starts, ends = offsets.T
    for step in description.stage("post_processor"):
        if step.settings.get("trim_offsets"):
            # That space may be the one that the pre-tokenizer added.
            kept = (first | (starts == 0)) & (leading == 1) & step.settings["add_prefix_space"]
            starts = np.where((leading > 0) & ~kept, np.minimum(starts + leading, ends), starts)
            ends = np.where((trailing > 0) & (ends >= trailing), np.maximum(ends - trailing, starts), ends)
        if special_tokens and step.kind in ("BertProcessing", "RobertaProcessing"):
            # Each puts a token in front of the first text, and RoBERTa in front of the second too.
            first[slice(None) if step.kind == "RobertaProcessing" else slice(1)] = False
    return np.column_stack((starts, ends))


def _run(spaces: Array, edges: Array, widths: Array, step: int) -> Array:
    """How many spaces each token has, from that edge inward."""
    counts = np.zeros(len(edges), np.int32)
    going = np.flatnonzero(widths > 0)
    while len(going := going[spaces[edges[going] + step * counts[going]]]):
        counts[going] += 1
        going = going[counts[going] < widths[going]]
    return counts
