"""The worker's side: read a call from the pipe, run it, write what came of it."""

import contextlib
import gc
import math
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, BinaryIO, Literal

from tokenloupe import allocator, limits
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.runtime import Runtime
from tokenloupe.errors import Refusal
from tokenloupe.workers.peak_memory import peak_bytes

Outcome = Literal["progress", "result", "refusal", "memory", "fault"]

_ORPHAN_GRACE_SECONDS = 5
_NICENESS = 3
_BACKGROUND_NICENESS = 13


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: tuple
    digest: str | None
    tokenizer: tuple[bytes, Runtime, ModelFacts] | None
    """What `Loaded` takes, unless this worker holds it already."""
    drop: tuple[str, ...]
    seconds: float
    yielding: bool = False
    """Whether the worker should give way to other processes from now on."""


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    value: Any = None
    held: tuple[str, ...] = ()
    peak_bytes: int = 0
    has_transformers: bool = False


_send_progress: Callable[[Any], None] | None = None


def report(progress: Any) -> None:
    """Tell the caller how far a long job is. This also restarts its deadline."""
    if _send_progress:
        _send_progress(progress)


def serve(imports: Sequence[str] = ()) -> None:
    global _send_progress
    # A terminal sends Ctrl-C to every process of the command. Stopping workers is the pool's job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # transformers would import torch wherever it is installed, which takes seconds and gigabytes.
    sys.modules["torch"] = None  # type: ignore[assignment]
    # The library's trainers print; the pipe must carry replies only.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _cap_memory()
    allocator.keep_freed_memory()
    # The server and the browser, whose work is brief, come before the library's.
    _give_way(_NICENESS)
    held: dict[str, Loaded] = {}
    gc.freeze()
    # The call that needs one of them reports its failure.
    with contextlib.suppress(Exception):
        for module in imports:
            import_module(module)

    def send_progress(progress: Any) -> None:
        _set_alarm(call.seconds)
        _send(replies, Reply("progress", progress))

    _send_progress = send_progress
    with contextlib.suppress(EOFError):
        while True:
            call: Call = pickle.load(sys.stdin.buffer)
            _set_alarm(call.seconds)
            if call.yielding:
                _give_way(_BACKGROUND_NICENESS)
            outcome, value = _answer(call, held)
            _set_alarm(0)
            _send(replies, Reply(outcome, value, tuple(held), peak_bytes(), "transformers" in sys.modules))
            # An idle worker keeps nobody's text, only the short stretches that the pipeline remembers.
            del call, value


def _answer(call: Call, held: dict[str, Loaded]) -> tuple[Outcome, Any]:
    try:
        for digest in call.drop:
            held.pop(digest, None)
        if call.digest is None:
            return "result", call.function(*call.arguments)
        # Re-inserted, so that the least recently used comes first.
        held[call.digest] = held.pop(call.digest) if call.tokenizer is None else Loaded(*call.tokenizer)
        return "result", call.function(held[call.digest], *call.arguments)
    except Refusal as refusal:
        return "refusal", refusal
    except MemoryError:
        return "memory", None
    except BaseException as error:
        # Frames only: the message could be a panic's, or quote a visitor's text.
        return "fault", "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


def _give_way(amount: int) -> None:
    if sys.platform != "win32":
        os.nice(amount)


def _send(pipe: BinaryIO, reply: Reply) -> None:
    pickle.dump(reply, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


if sys.platform == "win32":

    def _cap_memory() -> None:
        """Windows has no address-space limit; the deadline still holds."""

    def _set_alarm(seconds: float) -> None:
        """Windows has no alarm; the pool's own deadline still holds."""

else:
    import resource

    def _cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS refuses this limit.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (limits.CALL_MEMORY_BYTES, limits.CALL_MEMORY_BYTES))

    def _set_alarm(seconds: float) -> None:
        """Have the system end a stuck worker even if its server was killed."""
        signal.alarm(math.ceil(seconds) + _ORPHAN_GRACE_SECONDS if seconds else 0)
