"""The front door for a conversation: to its `ChatTrace`."""

from dataclasses import replace

import numpy as np

from tokenloupe import workers
from tokenloupe.arrays import Array
from tokenloupe.chat.contents import dropped_tools, follow_contents, message_name
from tokenloupe.chat.control import control_ids, control_tokens, doubled_tokens
from tokenloupe.chat.masks import as_spans, library_offsets, overlapping
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.chat.renderer import renderer_for
from tokenloupe.chat.trace import TEMPLATE, ChatTrace, Flag
from tokenloupe.chat.turns import ASSISTANT_ROLES
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.text import counted, quoted

_REASONING_TAGS = ("<think>", "</think>")


def encode_conversation(
    source: Source,
    conversation: Conversation,
    chat_options: ChatOptions = AS_IN_MODEL,
    options: Options = AS_IN_FILE,
    cancel: workers.Cancel | None = None,
) -> ChatTrace:
    """Trace a conversation in a worker. Without a text, raises `NoTemplate`, `TemplateFailure` or another `Refusal`."""
    workers.describe(source, cancel)
    return workers.run(trace_conversation, source, conversation, chat_options, options, cancel=cancel)


def as_in_chat(options: Options) -> Options:
    """Like `apply_chat_template`: no special tokens are added, and nothing is cut or padded unless that is asked."""
    return replace(options, special_tokens=False, max_length=options.max_length or 0, pad_to=options.pad_to or 0)


def trace_conversation(
    loaded: Loaded, conversation: Conversation, chat_options: ChatOptions = AS_IN_MODEL, options: Options = AS_IN_FILE
) -> ChatTrace:
    description = loaded.description
    has_tools = conversation.tools is not None
    renderer = renderer_for(description.facts, chat_options, has_tools)
    text, trained, attribution = renderer.render(conversation, chat_options.generation_prompt)
    trace = trace_text(loaded, text, as_in_chat(options))

    own_spans, flags = follow_contents(conversation.messages, text, attribution)
    flags += dropped_tools(conversation.tools or (), chat_options.chosen_template(description.facts, has_tools), text)
    owners = np.full(len(text), TEMPLATE, np.int32)
    for message, start, end in own_spans:
        owners[start:end] = message
    ids = (
        loaded.derived("control ids", lambda: control_ids(description))
        if chat_options.template is None
        else control_ids(description, [chat_options.template])
    )
    control = control_tokens(description, trace, ids)
    token_owners = _token_owners(owners, *_without_stripped_space(trace, control))
    offsets = (
        library_offsets(trace) if renderer.trained_from == "template" else (trace.tokens.starts, trace.tokens.ends)
    )
    flags = [*_smuggled(conversation, trace, control, token_owners), *flags, *doubled_tokens(description, trace)]
    return ChatTrace(
        trace,
        conversation.roles,
        owners,
        token_owners,
        control,
        overlapping(*offsets, as_spans(trained)),
        renderer.trained_from,
        tuple(flags),
        chat_options.chosen_name(description.facts, has_tools),
    )


def _without_stripped_space(trace: Trace, control: Array) -> tuple[Array, Array]:
    """A control token that swallows a message's leading or trailing space is still the template's."""
    starts, ends = trace.tokens.starts.copy(), trace.tokens.ends.copy()
    for index in np.flatnonzero(control).tolist():
        source = trace.text[starts[index] : ends[index]]
        if length := len(source.strip()):
            starts[index] += len(source) - len(source.lstrip())
            ends[index] = starts[index] + length
    return starts, ends


def _token_owners(owners: Array, starts: Array, ends: Array) -> Array:
    own = np.append(np.flatnonzero(owners != TEMPLATE), len(owners))
    first = own[np.searchsorted(own, starts)]
    return np.where(first < ends, np.append(owners, [TEMPLATE])[first], TEMPLATE).astype(np.int32)


def _smuggled(conversation: Conversation, trace: Trace, control: Array, token_owners: Array) -> list[Flag]:
    """One flag for each message and control token that its content holds."""
    messages, tokens = conversation.messages, trace.tokens
    found: dict[tuple[int, str], list[int]] = {}
    for index in np.flatnonzero(control & (token_owners != TEMPLATE)).tolist():
        message, token = int(token_owners[index]), tokens.spellings[index].strip()
        # That is how data sets write an answer's reasoning.
        if not (token in _REASONING_TAGS and messages[message]["role"] in ASSISTANT_ROLES):
            found.setdefault((message, token), []).append(index)
    flags = []
    for (message, token), (first, *others) in found.items():
        times = f", {counted(len(others) + 1, 'time')}" if others else ""
        sentence = (
            f"The content of {message_name(messages, message)} holds the control token {quoted(token)}{times}."
            " The model cannot tell it from the template's own."
        )
        flags.append(
            Flag("control-in-content", sentence, (int(tokens.starts[first]), int(tokens.ends[first])), message)
        )
    return flags
