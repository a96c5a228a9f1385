"""The processes in which the library runs, because it can hang, abort and hold the GIL."""

from tokenloupe.workers.child import report
from tokenloupe.workers.pool import Cancel, Cancelled, WorkerLost, describe, pool, run, run_apart, run_plain

__all__ = ["Cancel", "Cancelled", "WorkerLost", "describe", "pool", "report", "run", "run_apart", "run_plain"]
