"""The server's lifetime: its workers, and letting go of visitors who have left."""

import asyncio
import ctypes
import gc
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from streamlit.runtime import Runtime

from tokenloupe import workers
from tokenloupe.ui.visit import all_visits

_SWEEP_SECONDS = 3


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    workers.pool.start()
    # What is loaded by now stays, so collections need not look at it.
    gc.freeze()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()
        workers.pool.stop()


async def _sweep() -> None:
    """Streamlit drops an expired session only when it next needs the room, which may be days later."""
    runtime = Runtime.instance()
    patience = max(0, st.get_option("server.disconnectedSessionTTL") - 2 * _SWEEP_SECONDS)
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if _end_visits(runtime, patience):
            gc.collect()
            _return_memory()
            if not all_visits():
                workers.pool.renew()


def _end_visits(runtime: Runtime, patience: float) -> bool:
    now, ended = time.monotonic(), False
    for visit in all_visits():
        if runtime.is_active_session(visit.session_id):
            visit.last_seen = now
        elif now - visit.last_seen > patience:
            runtime.close_session(visit.session_id)
            visit.end()
            ended = True
    return ended


def _return_memory() -> None:
    """Linux's allocator keeps freed memory until it is asked; other systems have no such call."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
