"""Many conversations at once, for a corpus: their texts, and what of each is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tokenloupe.arrays import Array, Strings, bounds_of, lengths_of
from tokenloupe.chat.control import control_ids
from tokenloupe.chat.encode import as_in_chat
from tokenloupe.chat.masks import as_spans, library_offsets, overlapping
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.chat.renderer import renderer_for
from tokenloupe.chat.trace import Span, TemplateFailure, TrainedFrom
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import LibraryError, Refusal
from tokenloupe.inputs.conversations import Conversation, NotAConversation, parse_conversation
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.fates import trace_own, trace_records
from tokenloupe.pipeline.options import AS_IN_FILE, Side
from tokenloupe.pipeline.trace import Tokens

NONE = -1

# Each costs seconds, so a template that loops on everything must not be tried on everything.
_MOST_RUNAWAYS = 3


@dataclass(frozen=True)
class RenderedBatch:
    texts: list[str]
    """Empty for one that failed."""
    failures: dict[int, Refusal]
    """By row: a `TemplateFailure`, or `NotAConversation`."""
    trained_spans: list[list[Span]]
    trained_from: TrainedFrom
    """`inferred` if that is so for any of them."""


@dataclass(frozen=True)
class TrainedCounts:
    """One number for each conversation. Positions count its tokens from 0, and are NONE where there is none."""

    lengths: Array
    trained: Array
    answer_starts: Array
    """The first token of the last trained span."""
    answer_ends: Array
    """Past its last token, not counting the end token and what follows that."""
    end_tokens: Array
    """The control token that closes that span."""

    def loses_answer(self, max_length: int, side: Side = "Right") -> Array:
        """Whether truncation takes any of the last answer."""
        if side == "Right":
            return self.answer_ends > max_length
        return (self.answer_starts != NONE) & (self.answer_starts < self.lengths - max_length)

    def loses_whole_answer(self, max_length: int, side: Side = "Right") -> Array:
        if side == "Right":
            return self.answer_starts >= max_length
        return (self.answer_ends != NONE) & (self.answer_ends <= self.lengths - max_length)

    def loses_end_token(self, max_length: int, side: Side = "Right") -> Array:
        if side == "Right":
            return self.end_tokens >= max_length
        return (self.end_tokens != NONE) & (self.end_tokens < self.lengths - max_length)


def measure_conversations(
    loaded: Loaded, conversations: Sequence[Conversation | str], chat_options: ChatOptions = AS_IN_MODEL
) -> tuple[RenderedBatch, TrainedCounts]:
    """Both steps. A caller that traces the texts anyway gives its tokens to `count_trained`, and so encodes once."""
    rendered = render_conversations(loaded, conversations, chat_options)
    return rendered, count_trained(loaded, rendered, _tokens_of(loaded, rendered.texts), chat_options)


def render_conversations(
    loaded: Loaded, conversations: Sequence[Conversation | str], chat_options: ChatOptions = AS_IN_MODEL
) -> RenderedBatch:
    """Each is a `Conversation` or its JSON text. Raises if the fault is the template's whatever the conversation."""
    texts: list[str] = []
    spans: list[list[Span]] = []
    failures: dict[int, Refusal] = {}
    renderers = {}
    runaways = 0
    for row, given in enumerate(conversations):
        texts.append("")
        spans.append([])
        try:
            conversation = given if isinstance(given, Conversation) else parse_conversation(given)
        except NotAConversation as refusal:
            failures[row] = refusal
            continue
        has_tools = conversation.tools is not None
        if has_tools not in renderers:
            renderers[has_tools] = renderer_for(loaded.description.facts, chat_options, has_tools)
        try:
            texts[row], spans[row] = renderers[has_tools].text_and_trained(conversation, chat_options.generation_prompt)
        except TemplateFailure as failure:
            failures[row] = failure
            runaways += failure.kind == "loop"
            if runaways == _MOST_RUNAWAYS:
                raise
    exact = renderers and all(renderer.trained_from == "template" for renderer in renderers.values())
    return RenderedBatch(texts, failures, spans, "template" if exact else "inferred")


def count_trained(
    loaded: Loaded, rendered: RenderedBatch, tokens: Tokens, chat_options: ChatOptions = AS_IN_MODEL
) -> TrainedCounts:
    """`tokens` are those of the texts end to end, as `trace_records` gives them."""
    bounds = bounds_of(lengths_of(rendered.texts))
    counts = lengths_of(rendered.trained_spans)
    spans = as_spans([span for own in rendered.trained_spans for span in own]) + np.repeat(bounds[:-1], counts)[:, None]
    starts = np.maximum.accumulate(tokens.starts) if len(tokens) else tokens.starts
    firsts = np.searchsorted(starts, bounds)
    firsts[-1] = len(tokens)
    trained = np.diff(bounds_of(overlapping(tokens.starts, tokens.ends, spans))[firsts])

    for row in _rows_changed_by_trimming(loaded, rendered):
        offsets = library_offsets(trace_text(loaded, rendered.texts[row], as_in_chat(AS_IN_FILE)))
        trained[row] = np.count_nonzero(overlapping(*offsets, as_spans(rendered.trained_spans[row])))

    rows = np.flatnonzero(trained)
    last = spans[bounds_of(counts)[rows + 1] - 1]
    first = np.searchsorted(np.maximum.accumulate(tokens.ends) if len(tokens) else tokens.ends, last[:, 0], "right")
    past = np.searchsorted(starts, last[:, 1])
    control = np.isin(tokens.ids, control_ids(loaded.description, [chat_options.template or ""]))
    control &= tokens.ids != loaded.description.unknown_id
    columns = np.full((3, len(counts)), NONE, np.int64)
    for row, begin, end in zip(rows.tolist(), first.tolist(), past.tolist(), strict=True):
        text, shift, closing = rendered.texts[row], bounds[row], NONE
        while end > begin and (
            control[end - 1] or not text[starts[end - 1] - shift : tokens.ends[end - 1] - shift].strip()
        ):
            end -= 1
            if control[end] and closing == NONE:
                closing = end - firsts[row]
        columns[:, row] = begin - firsts[row], end - firsts[row], closing
    return TrainedCounts(np.diff(firsts), trained, *columns)


def _rows_changed_by_trimming(loaded: Loaded, rendered: RenderedBatch) -> list[int]:
    """Where offsets are trimmed, a token that has only a space inside a generation block is not in the mask."""
    trims = any(step.settings.get("trim_offsets") for step in loaded.description.stage("post_processor"))
    if not trims or rendered.trained_from != "template":
        return []
    return [
        row
        for row, (text, spans) in enumerate(zip(rendered.texts, rendered.trained_spans, strict=True))
        if any(start == end or " " in (text[start : start + 1], text[end - 1 : end]) for start, end in spans)
    ]


def _tokens_of(loaded: Loaded, texts: list[str]) -> Tokens:
    try:
        return trace_records(loaded, Strings.of(texts)).tokens
    except LibraryError:
        each = [trace_own(loaded, text)[0].tokens for text in texts]
    shifts = np.repeat(bounds_of(lengths_of(texts))[:-1], lengths_of(each))
    ids, starts, ends = (np.concatenate([getattr(one, name) for one in each]) for name in ("ids", "starts", "ends"))
    return Tokens(ids, Strings.of([]), starts + shifts, ends + shifts)
