import os
import time

import pytest

from tests.builders import bpe, source
from tokenloupe import limits, workers
from tokenloupe.pipeline.encode import encode

LETTERS = source(bpe("a b"))


def test_the_library_runs_in_another_process():
    assert workers.run_plain(os.getpid) != os.getpid()


@pytest.mark.parametrize(
    ("call", "cause"),
    [((time.sleep, 60), "limit of 1 seconds"), ((os.abort,), "crashed"), ((bytearray, 5 * 1024**3), "4 GB")],
)
def test_a_lost_worker_gives_a_message_and_the_next_call_works(monkeypatch, call, cause):
    with monkeypatch.context() as patch, pytest.raises(workers.WorkerLost, match=cause):
        patch.setattr(limits, "CALL_SECONDS", 1 if "seconds" in cause else 30)
        workers.run_plain(*call)
    assert encode(LETTERS, "ba").rows.ids.tolist() == [1, 0]


def test_a_call_can_be_cancelled():
    cancel = workers.Cancel()
    with pytest.raises(workers.Cancelled):
        cancel.set()
        workers.run_plain(time.sleep, 60, cancel=cancel)
