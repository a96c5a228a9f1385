"""One record of any kind through the pipeline: a text, a conversation or pre-split words, with its labels."""

from dataclasses import dataclass

from tokenloupe.analysis.labels import Labelled, label_trace
from tokenloupe.chat.encode import trace_conversation
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions
from tokenloupe.chat.trace import ChatTrace, TemplateFailure
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import Refusal
from tokenloupe.inputs.annotations import parse_words
from tokenloupe.inputs.conversations import NotAConversation, parse_conversation
from tokenloupe.inputs.preparation import prepare
from tokenloupe.inputs.records import Record
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace, failed_whole
from tokenloupe.pipeline.words import trace_words


@dataclass(frozen=True)
class Treatment:
    """All that is done to a record once it is read."""

    steps: tuple[str, ...] = ()
    options: Options = AS_IN_FILE
    chat: ChatOptions = AS_IN_MODEL


@dataclass(frozen=True)
class TracedRecord:
    trace: Trace
    chat: ChatTrace | None = None
    labelled: Labelled | None = None
    unrendered: str | None = None
    """Why a conversation gave no text. The trace is then empty."""


def trace_record(loaded: Loaded, record: Record, treatment: Treatment) -> TracedRecord:
    """Raises a `Refusal` only where no record of its kind would fare better."""
    kind, labels = record.details.kind, record.details.labels
    if kind == "chat":
        check_chat(treatment)
        return _trace_chat(loaded, record.written, treatment)
    if kind == "words":
        words = parse_words(record.written)
        length = len(" ".join(words))
        trace = trace_words(loaded, [prepare(word, treatment.steps) for word in words], treatment.options)
    else:
        length = len(record.written)
        trace = trace_text(loaded, prepare(record.written, treatment.steps), treatment.options)
    return TracedRecord(trace, labelled=None if labels is None else label_trace(trace, labels, length))


def check_chat(treatment: Treatment) -> None:
    if treatment.steps:
        raise Refusal("These records are conversations, to which no preparation step applies. Leave the steps out.")


def _trace_chat(loaded: Loaded, written: str, treatment: Treatment) -> TracedRecord:
    try:
        chat = trace_conversation(loaded, parse_conversation(written), treatment.chat, treatment.options)
    except (NotAConversation, TemplateFailure) as refusal:
        # A loop costs seconds, and would for each of the other records too.
        if isinstance(refusal, TemplateFailure) and refusal.kind in ("syntax", "loop"):
            raise
        return TracedRecord(failed_whole("", str(refusal)), unrendered=str(refusal))
    return TracedRecord(chat.trace, chat)
