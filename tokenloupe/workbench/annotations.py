"""What is drawn on or under a trace's spans: whose each is, what is trained on, and labels."""

import zlib

import numpy as np

from tokenloupe.analysis.labels import Labelled
from tokenloupe.arrays import Array
from tokenloupe.chat.control import control_ids, control_tokens
from tokenloupe.chat.trace import TEMPLATE, ChatTrace
from tokenloupe.config.description import Description
from tokenloupe.pipeline.spans import Spans
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.panels.chips import HUES
from tokenloupe.text import shorten, visible
from tokenloupe.workbench.scene import Track

# As in static/paint.js.
_TEMPLATE, _CONTROL, _TRAINED = 1, 2, 4
_OUTSIDE = ("O", None)


def span_roles(description: Description, trace: Trace, chat: ChatTrace | None, spans: Spans) -> Array | None:
    """For each span, the roles of its first token. None if no token has any."""
    if chat:
        roles = (chat.token_owners == TEMPLATE) * _TEMPLATE | chat.control * _CONTROL | chat.trained * _TRAINED
    else:
        # A letter that is marked special, as protein's residues are, controls nothing.
        ids = [
            token_id for token_id in control_ids(description) if not description.added_by_id[token_id].content.isalnum()
        ]
        roles = control_tokens(description, trace, ids) * np.uint8(_CONTROL)
    if not roles.any():
        return None
    has_token = spans.counts > 0
    of_spans = np.zeros(len(spans.counts), np.uint8)
    of_spans[has_token] = roles[spans.order[spans.first[: len(has_token)][has_token]]]
    return of_spans


def label_track(labelled: Labelled, length: int) -> Track:
    """Of spans that overlap, the earlier is drawn, as it is the one that tokens take their label from."""
    bounds, labels, looks = [0], [], []
    for span in sorted(labelled.spans, key=lambda span: span.start):
        if (start := max(span.start, bounds[-1])) >= span.end:
            continue
        if start > bounds[-1]:
            bounds.append(start)
            labels.append("")
            looks.append("blank")
        kind = str(span.label).removeprefix("B-").removeprefix("I-")
        bounds.append(span.end)
        labels.append(visible(shorten(str(span.label), 24), keep_spaces=True))
        looks.append("label" if span.label in _OUTSIDE else f"label tl-hue{zlib.crc32(kind.encode()) % HUES}")
    if length > bounds[-1]:
        bounds.append(length)
        labels.append("")
        looks.append("blank")
    nothing = np.zeros(len(labels), np.int32)
    return {
        "name": "labels",
        "isAnnotation": True,
        "bounds": np.array(bounds),
        "flags": nothing.astype(np.uint8),
        "counts": nothing,
        "first": nothing,
        "labels": labels,
        "looks": looks,
    }
