"""Starting a worker's process. This imports next to nothing, so that a command can do it before its own imports."""

import os
import subprocess
import sys

_START = (
    # Imports make no garbage, and results are millions of short-lived tuples, which would set the collector off.
    "import gc, sys; gc.set_threshold(5_000_000); sys.path.append(sys.argv[1]); "
    "import tokenloupe.pipeline.encode; from tokenloupe.workers.child import serve; serve(sys.argv[2:])"
)
_ENVIRONMENT = {
    # Printing a backtrace needs memory, so it hangs when there is none.
    "RUST_BACKTRACE": "0",
    # Each thread reserves address space, which counts against the memory cap.
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": str(min(os.cpu_count() or 1, 4)),
    "TOKENIZERS_PARALLELISM": "true",
    # Some model configs make transformers look up another model, on the Hub or in its cache.
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_CACHE": os.devnull,
}
_PACKAGES = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))  # noqa: PTH100, PTH120

Started = tuple[subprocess.Popen[bytes], tuple[str, ...]]
"""A process, and the modules that it imports before its first call."""

_early: list[Started] = []


def start_early(*modules: str) -> None:
    """The pool's next worker will be this one. If none is wanted, it ends with its input."""
    _early.append(_start(modules))


def next_process() -> Started:
    return _early.pop() if _early else _start(())


def _start(modules: tuple[str, ...]) -> Started:
    process = subprocess.Popen(
        # -P keeps the user's folder off the import path.
        [sys.executable, "-P", "-c", _START, _PACKAGES, *modules],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # The library prints its panics here.
        stderr=subprocess.DEVNULL,
        env=os.environ | _ENVIRONMENT,
    )
    return process, modules
