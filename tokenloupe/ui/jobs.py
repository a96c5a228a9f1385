"""A job's progress on the page, until there is a result."""

from collections.abc import Callable, Hashable
from concurrent.futures import wait
from dataclasses import replace
from typing import Any

import streamlit as st

from tokenloupe.errors import Refusal
from tokenloupe.render.controls import button
from tokenloupe.render.markup import Child, h, notice
from tokenloupe.ui.shell import current_tab
from tokenloupe.ui.widgets import error_notice, show, show_controls
from tokenloupe.workers import UnexpectedFault, WorkerLost
from tokenloupe.workspace.jobs import Job, Progress
from tokenloupe.workspace.page_state import PageState

# Most jobs end within this time, and then never show a progress bar.
_PATIENCE_SECONDS = 0.6
_POLL_SECONDS = 0.3
# Each poll has the browser draw Streamlit's page again, which takes time from a job on the same machine.
_LONG_JOB_SECONDS = 6
_LONG_JOB_POLL_SECONDS = 1.2


def result_of[R](
    state: PageState,
    name: str,
    inputs: Hashable,
    label: str,
    work: Callable[[Progress], R],
    on_refusal: Callable[[Refusal], None] | None = None,
    patience: float = _PATIENCE_SECONDS,
    partial_html: Callable[[Any], Child] | None = None,
) -> R | None:
    """The result for these inputs. Until there is one, this draws the job's state and returns None."""
    jobs = state.tab.jobs
    job = jobs.get(name)
    if job is None or job.inputs != inputs:
        if job:
            job.abandon()
        job = jobs[name] = Job(inputs, work, label)
        wait([job.future], patience)
    if job.progress.cancel.requested:
        show_controls(
            f"job {name}", notice("info", h("p", "Cancelled."), button("Start again", "restart_job", job=name))
        )
    elif not job.future.done():
        is_long = job.seconds > _LONG_JOB_SECONDS
        watch = st.fragment(_watch, run_every=_LONG_JOB_POLL_SECONDS if is_long else _POLL_SECONDS)
        with st.container(horizontal=True, wrap=False):
            watch(name, is_long, partial_html)
            with st.container(width=80):
                show_controls(f"job {name}", button("Cancel", "cancel_job", job=name))
    elif isinstance(refusal := job.future.exception(), Refusal):
        if isinstance(refusal, WorkerLost | UnexpectedFault):
            show_controls(f"job {name}", error_notice(refusal, button("Try again", "try_again")))
        elif on_refusal:
            on_refusal(refusal)
        else:
            show_controls(f"job {name}", error_notice(refusal))
    else:
        return job.future.result()
    return None


def _watch(name: str, was_long: bool, partial_html: Callable[[Any], Child] | None) -> None:
    tab = current_tab()
    job = tab.jobs.get(name) if tab else None
    if job is None or job.future.done() or (job.seconds > _LONG_JOB_SECONDS) != was_long:
        st.rerun()
    # A copy, since the job goes on between drawing the label and the figures.
    progress = replace(job.progress)
    st.progress(progress.share, progress.label)
    if partial_html and progress.partial:
        show(partial_html(progress.partial))
