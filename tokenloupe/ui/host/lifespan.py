"""The server's lifetime: its greeting, its workers, and keeping its cache in bounds."""

import asyncio
import gc
import signal
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

import click
import streamlit as st

from tokenloupe import allocator, workers
from tokenloupe.ui.host.access import OWNER_KEY, listens_on_loopback
from tokenloupe.ui.host.warm_up import import_pages, warm_up
from tokenloupe.workspace.cache import cache

_SWEEP_SECONDS = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# Whatever the first page does not need waits this long.
_FIRST_VISIT_SECONDS = 1.2
# By then the port is closed, so that no browser can ask for the stopped work again.
_LAST_REQUESTS_SECONDS = 0.5


def base_path() -> str:
    prefix = st.get_option("server.baseUrlPath").strip("/")
    return f"/{prefix}" if prefix else ""


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    workers.pool.start(1)
    allocator.keep_freed_memory()
    allocator.share_among_threads()
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            _stop_workers_at(number)
    if listens_on_loopback():
        _greet_owner()
    # What is loaded by now stays, so collections need not look at it.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=warm_up, daemon=True).start()
    later = asyncio.get_running_loop().call_later(_FIRST_VISIT_SECONDS, _prepare_for_more)
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        later.cancel()
        sweeping.cancel()
        workers.pool.stop()


def _prepare_for_more() -> None:
    workers.pool.widen()
    threading.Thread(target=import_pages, daemon=True).start()


def _stop_workers_at(number: signal.Signals) -> None:
    """The web server waits for the answers under way before it stops, and those wait for workers."""
    loop, stop_serving = asyncio.get_running_loop(), signal.getsignal(number)
    if not callable(stop_serving):
        return

    def stop(number: int, frame: FrameType | None) -> None:
        stop_serving(number, frame)
        loop.call_soon_threadsafe(loop.call_later, _LAST_REQUESTS_SECONDS, workers.pool.stop)

    signal.signal(number, stop)


def _greet_owner() -> None:
    address = st.get_option("server.address")
    host = f"[{address}]" if ":" in address else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    link = f"{scheme}://{host}:{st.get_option('server.port')}{base_path()}/#key={OWNER_KEY}"
    click.echo(f"  Your own link, which lets the app use your Hub sign-in and cache:\n  {link}\n")
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if await asyncio.to_thread(cache.sweep):
            gc.collect()
            allocator.return_freed_memory()
            if cache.is_empty:
                workers.pool.renew()
