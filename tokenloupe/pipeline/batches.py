"""Many records through the workers: in batches, on several cores, in order, and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from tokenloupe.inputs.records import Record

LANES = min(os.cpu_count() or 1, 4)


def in_batches(records: Iterable[Record], characters: int, most: int) -> Iterator[list[Record]]:
    """Batches of up to so many characters and records. A longer record is a batch of its own."""
    batch: list[Record] = []
    size = 0
    for record in records:
        if batch and (size + len(record.text) > characters or len(batch) == most):
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += len(record.text)
    if batch:
        yield batch


def map_ahead[T, R](function: Callable[[T], R], items: Iterable[T], lanes: int = LANES) -> Iterator[R]:
    """Like `map`, with several calls under way. Unlike `Executor.map`, it reads only that far ahead."""
    with ThreadPoolExecutor(lanes) as threads:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(threads.submit(function, item))
            if len(pending) > lanes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
