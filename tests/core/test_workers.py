import gc
import os
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import Queue

import pytest

from tests.builders import bpe, source
from tokenloupe import limits, workers
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.encode import encode
from tokenloupe.workers import loading, peak_memory

LETTERS = source(bpe("a b"))


def test_the_library_runs_in_another_process():
    assert workers.run_plain(os.getpid) != os.getpid()


def test_a_tokenizer_that_nobody_has_is_let_go_without_waiting_for_the_collector():
    tokenizer = source(bpe("a b c"))
    alive = weakref.ref(tokenizer)
    gc.disable()
    try:
        encode(tokenizer, "abc")
        del tokenizer
        assert alive() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("call", "cause"),
    [((time.sleep, 60), "limit of 1 seconds"), ((os.abort,), "crashed"), ((bytearray, 5 * 1024**3), "4 GB")],
)
def test_a_lost_worker_gives_a_message_and_the_next_call_works(monkeypatch, call, cause):
    with monkeypatch.context() as patch, pytest.raises(workers.WorkerLost, match=cause):
        patch.setattr(limits, "CALL_SECONDS", 1 if "seconds" in cause else 30)
        workers.run_plain(*call)
    assert encode(LETTERS, "ba").rows.ids.tolist() == [1, 0]


def report_and_hang():
    workers.report(os.getpid())
    time.sleep(60)


@pytest.mark.parametrize("run", [workers.run_plain, workers.run_apart])
def test_cancelling_ends_the_process_of_a_running_call(run):
    cancel, running = workers.Cancel(), []

    def on_progress(process):
        running.append(process)
        cancel.set()

    with pytest.raises(workers.Cancelled):
        run(report_and_hang, cancel=cancel, on_progress=on_progress)
    with pytest.raises(ProcessLookupError):
        os.kill(running[0], 0)


@pytest.fixture
def own_pool(monkeypatch):
    """Of two workers that have started, as on two cores."""
    module = import_module("tokenloupe.workers.pool")
    monkeypatch.setattr(module, "_CORES", 2)
    pool = module.Pool()
    pool.start()
    yield pool, module
    pool.stop()


def process_after(seconds):
    time.sleep(seconds)
    return os.getpid()


def test_a_queue_of_brief_calls_starts_no_more_workers_than_cores(own_pool, monkeypatch):
    pool, module = own_pool
    # Each call is far briefer than this, and the queue far longer.
    monkeypatch.setattr(module, "_PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(module, "_START_SECONDS", 60)
    with ThreadPoolExecutor(100) as threads:
        processes = set(threads.map(lambda _: pool.call(process_after, None, (0.02,)), range(100)))
    assert len(processes) == 2


def test_calls_that_hang_give_way_and_keep_no_other_waiting(own_pool, monkeypatch):
    pool, module = own_pool
    monkeypatch.setattr(module, "_LONG_CALL_SECONDS", 0)
    # The third caller then waits for several rounds of the pool's watch.
    monkeypatch.setattr(module, "_PATIENCE_SECONDS", 1)
    cancel, hanging = workers.Cancel(), Queue()
    with ThreadPoolExecutor() as threads:
        try:
            for _ in range(2):
                threads.submit(pool.call, report_and_hang, None, (), cancel, hanging.put)
            stuck = [hanging.get(timeout=30) for _ in range(2)]
            usual = pool.call(os.nice, None, (0,))
            assert all(os.getpriority(os.PRIO_PROCESS, process) > usual for process in stuck)
        finally:
            cancel.set()


def test_a_call_that_is_cancelled_beforehand_never_runs(tmp_path):
    cancel = workers.Cancel()
    cancel.set()
    with pytest.raises(workers.Cancelled):
        workers.run_plain(os.mkdir, tmp_path / "ran", cancel=cancel)
    assert not (tmp_path / "ran").exists()


def load_badly_once(folder, mishap, loaded):
    """Leaves a file for each load."""
    earlier = len(list(folder.iterdir()))
    (folder / f"{earlier} {os.getpid()}").touch()
    if not earlier:
        mishap()
    return loaded.description


@pytest.fixture
def first_load(monkeypatch, tmp_path):
    """Makes the first load end in a mishap, and returns a function that counts the loads."""

    def arrange(mishap, remembered_seconds=600):
        monkeypatch.setattr(loading, "description_of", partial(load_badly_once, tmp_path, mishap))
        monkeypatch.setattr(loading, "_MISHAP_SECONDS", remembered_seconds)
        return lambda: len(list(tmp_path.iterdir()))

    return arrange


MISHAPS = [(os.abort, workers.WorkerLost), (partial(int, "x"), workers.UnexpectedFault)]


@pytest.mark.parametrize(("mishap", "error"), MISHAPS)
def test_a_mishap_while_loading_is_forgotten_by_itself(first_load, mishap, error):
    first_load(mishap, remembered_seconds=0)
    mine = source(bpe("a b"))
    with pytest.raises(error):
        workers.describe(mine)
    assert workers.describe(mine).vocabulary_size == 2


@pytest.mark.parametrize(("mishap", "error"), MISHAPS)
def test_many_callers_share_one_failed_load_until_a_retry(first_load, mishap, error):
    loads, mine = first_load(mishap), source(bpe("a b"))
    with ThreadPoolExecutor(4) as threads:
        calls = [threads.submit(workers.describe, mine) for _ in range(12)]
    assert {type(call.exception()) for call in calls} == {error}
    assert loads() == 1
    workers.retry(mine)
    assert workers.describe(mine).vocabulary_size == 2
    workers.retry(mine)
    workers.describe(mine)
    assert loads() == 2


def test_the_loaders_refusal_is_remembered_for_good(monkeypatch):
    broken = Source("broken", b"{")
    monkeypatch.setattr(loading, "_MISHAP_SECONDS", 0)
    with pytest.raises(Refusal) as first:
        workers.describe(broken)
    monkeypatch.setattr(loading, "run", lambda *_, **__: pytest.fail("loaded again"))
    workers.retry(broken)
    with pytest.raises(Refusal) as second:
        workers.describe(broken)
    assert str(second.value) == str(first.value)


def test_cancelling_a_load_stops_only_the_caller_who_cancels(first_load):
    loads, mine = first_load(partial(time.sleep, 60)), source(bpe("a b"))
    starter, waiter = workers.Cancel(), workers.Cancel()
    with ThreadPoolExecutor(3) as threads:
        started = threads.submit(workers.describe, mine, starter)
        while not (loads() or started.done()):
            time.sleep(0.01)
        impatient, patient = (threads.submit(workers.describe, mine, cancel) for cancel in (waiter, None))
        waiter.set()
        assert isinstance(impatient.exception(), workers.Cancelled)
        assert not started.done()
        starter.set()
        assert isinstance(started.exception(), workers.Cancelled)
        assert patient.result().vocabulary_size == 2


def read_status_from(path):
    peak_memory.STATUS = Path(path)
    return "answered"


@pytest.mark.parametrize("status", ["Name:\tpython\nVmSize:\t9000 kB\nVmRSS:\t800 kB\n", None])
def test_calls_work_where_the_system_does_not_tell_the_peak(tmp_path, status):
    if status:
        (tmp_path / "status").write_text(status)
    assert workers.run_apart(read_status_from, tmp_path / "status") == "answered"


def test_without_the_status_file_only_a_workers_own_growth_counts(monkeypatch, tmp_path):
    monkeypatch.setattr(peak_memory, "STATUS", tmp_path / "missing")
    monkeypatch.setattr(peak_memory, "_INHERITED_BYTES", 0)
    assert peak_memory.peak_bytes() > 10 * limits.MEGABYTE
    monkeypatch.setattr(peak_memory, "_INHERITED_BYTES", 10**12)
    assert peak_memory.peak_bytes() == 0
