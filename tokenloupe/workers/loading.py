"""Whether each tokenizer loads, asked of a worker once and then remembered."""

import math
import threading
import time
import weakref
from copy import copy
from dataclasses import dataclass, field, replace

from tokenloupe.config.description import Description
from tokenloupe.config.loaded import description_of
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.workers.pool import Cancel, UnexpectedFault, WorkerLost, acquire, run

# Long enough for one view's many calls to cost one worker, if the file does kill the loader.
_MISHAP_SECONDS = 5.0


@dataclass
class _Load:
    turn: threading.Semaphore = field(default_factory=threading.Semaphore)
    outcome: Description | Refusal | None = None
    expires: float = math.inf


_loads: weakref.WeakKeyDictionary[Source, _Load] = weakref.WeakKeyDictionary()


def describe(source: Source, cancel: Cancel | None = None) -> Description:
    """Load the tokenizer if that has not been done, or raise the `Refusal` that says why it cannot be.

    Callers at the same time share one load. If the one who started it cancels, the next starts it again.
    """
    load = _loads.get(source) or _loads.setdefault(source, _Load())
    if isinstance(load.outcome, Description):
        return load.outcome
    acquire(load.turn, cancel)
    try:
        if load.outcome is None or time.monotonic() >= load.expires:
            load.outcome, load.expires = _attempt(source, cancel)
        outcome = load.outcome
    finally:
        load.turn.release()
    if isinstance(outcome, Refusal):
        # A copy, because a raised exception holds on to its frames, and so to the source.
        raise copy(outcome)
    return outcome


def retry(source: Source) -> None:
    """Have the next `describe` load the tokenizer again, if the last load ended in a mishap."""
    if (load := _loads.get(source)) and load.expires < math.inf:
        load.expires = -math.inf


def _attempt(source: Source, cancel: Cancel | None) -> tuple[Description | Refusal, float]:
    """The outcome, and until when it holds. Only the loader's own verdict is surely the file's fault."""
    try:
        description = run(description_of, source, cancel=cancel)
        return replace(description, notes=source.notes + description.notes), math.inf
    except (WorkerLost, UnexpectedFault) as mishap:
        return copy(mishap), time.monotonic() + _MISHAP_SECONDS
    except Refusal as refusal:
        return copy(refusal), math.inf
