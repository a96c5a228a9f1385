"""Going on after the library hung or crashed on a text."""

from collections.abc import Callable, Iterator

from tokenloupe import workers
from tokenloupe.config.source import Source
from tokenloupe.pipeline.failures import explain_lost_worker


def recovering[R](
    source: Source, count: int, run: Callable[[range], R], give_up: Callable[[int, str], R]
) -> Iterator[tuple[range, R]]:
    """`run` on all of so many texts; if that costs a worker, on each alone, so that only the culprit is lost.

    `give_up` gets the culprit's index and the reason, and makes what stands in for its result.
    """
    waiting = [range(count)]
    while waiting:
        rows = waiting.pop()
        try:
            yield rows, run(rows)
        except workers.WorkerLost as lost:
            if len(rows) == 1:
                yield rows, give_up(rows[0], explain_lost_worker(workers.describe(source), lost))
            else:
                waiting += (range(row, row + 1) for row in reversed(rows))
