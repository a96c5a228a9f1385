"""What the server lets go of when it is over its budget."""

import threading

import pandas as pd
import pytest

from tokenloupe.limits import MEGABYTE
from tokenloupe.workspace import cache as caching
from tokenloupe.workspace.cache import Cache, CacheFull
from tokenloupe.workspace.footprint import footprint
from tokenloupe.workspace.jobs import Job
from tokenloupe.workspace.state import OpenFile, Settings, Workspace


@pytest.fixture
def cache(monkeypatch):
    monkeypatch.setattr(caching, "_IN_USE_SECONDS", 0)
    return Cache(4 * MEGABYTE, 100)


def tab_with_file(cache, browser, megabytes):
    tab = cache.open(browser, Workspace())
    tab.change(Workspace(Settings(file=OpenFile("data", tab.files.put(bytes(megabytes * MEGABYTE))))))
    return tab


def test_a_tab_keeps_its_file_until_its_job_has_ended(cache):
    tab, ended = tab_with_file(cache, "one", 5), threading.Event()
    job = tab.jobs["corpus"] = Job((), lambda _: ended.wait(60))
    was_swept = cache.sweep()
    ended.set()
    assert not was_swept and not job.progress.cancel.requested
    job.future.result()
    assert cache.sweep() and not tab.files.held and not cache.find(tab.secret)


def test_a_request_under_way_keeps_others_out_but_not_its_own_browser(cache):
    tab, other = tab_with_file(cache, "one", 5), cache.open("other", Workspace())
    with cache.working_for(tab.secret):
        with cache.room_for(5 * MEGABYTE):
            assert tab.files.held
        with pytest.raises(CacheFull), cache.working_for(other.secret), cache.room_for(5 * MEGABYTE):
            pass
    with cache.working_for(other.secret), cache.room_for(5 * MEGABYTE):
        assert not tab.files.held


def test_a_tab_that_only_pulses_goes_before_one_that_works(cache):
    working, pulsing = tab_with_file(cache, "one", 3), tab_with_file(cache, "other", 3)
    with cache.working_for(working.secret):
        pass
    cache.find(pulsing.secret)
    cache.sweep()
    assert working.files.held and not pulsing.files.held


def test_a_table_and_a_column_can_be_weighed():
    table = pd.DataFrame({"id": range(1000)})
    assert footprint(table, set()) >= 8000 and footprint(table["id"], set()) >= 8000
