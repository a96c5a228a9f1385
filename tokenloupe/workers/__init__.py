"""The processes in which the library runs, because it can hang, abort and hold the GIL."""

from tokenloupe.workers.child import report
from tokenloupe.workers.loading import describe, retry
from tokenloupe.workers.pool import (
    Cancel,
    Cancelled,
    UnexpectedFault,
    WorkerLost,
    pool,
    run,
    run_apart,
    run_plain,
    run_transformers,
)

__all__ = [
    "Cancel",
    "Cancelled",
    "UnexpectedFault",
    "WorkerLost",
    "describe",
    "pool",
    "report",
    "retry",
    "run",
    "run_apart",
    "run_plain",
    "run_transformers",
]
