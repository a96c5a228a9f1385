"""Long work that goes on beside the page, with progress and a way to cancel it."""

import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from tokenloupe import workers
from tokenloupe.errors import Refusal
from tokenloupe.ui.shell import show_error
from tokenloupe.ui.visit import current_visit

R = TypeVar("R")

# Most jobs end within this time, and then never show a progress bar.
_PATIENCE_SECONDS = 0.6
_POLL_SECONDS = 0.3

_threads = ThreadPoolExecutor(32, "tokenloupe-job")


@dataclass
class Progress:
    """What a job shares with its thread, which must not keep the job itself alive."""

    label: str
    share: float = 0.0
    cancel: workers.Cancel = field(default_factory=workers.Cancel)

    def update(self, share: float, label: str) -> None:
        self.share, self.label = min(share, 1.0), label


class _Job:
    def __init__(self, inputs: Hashable, label: str, work: Callable[[Progress], Any]) -> None:
        self.inputs = inputs
        self.progress = Progress(label)
        self.future = _threads.submit(work, self.progress)
        # A job that is replaced, or whose visitor has left, stops.
        weakref.finalize(self, self.progress.cancel.set)


def result_of(
    name: str,
    inputs: Hashable,
    label: str,
    work: Callable[[Progress], R],
    on_refusal: Callable[[Refusal], None] | None = None,
) -> R | None:
    """The result for these inputs. Until there is one, this draws the job's state and returns None."""
    jobs = current_visit().jobs
    if name not in jobs or jobs[name].inputs != inputs:
        jobs[name] = _Job(inputs, label, work)
        wait([jobs[name].future], _PATIENCE_SECONDS)
    job: _Job = jobs[name]
    if job.progress.cancel.requested:
        st.info("Cancelled.")
        st.button("Start again", key=f"restart {name}", on_click=jobs.pop, args=(name,))
    elif not job.future.done():
        _watch(name)
    elif isinstance(refusal := job.future.exception(), Refusal):
        show_error(str(refusal))
        if on_refusal:
            on_refusal(refusal)
    else:
        return job.future.result()
    return None


@st.fragment(run_every=_POLL_SECONDS)
def _watch(name: str) -> None:
    job: _Job = current_visit().jobs[name]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.progress.share, job.progress.label)
        if st.button("Cancel", key=f"cancel {name}"):
            job.progress.cancel.set()
    if job.future.done() or job.progress.cancel.requested:
        st.rerun()
