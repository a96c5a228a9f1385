"""The HTTP routes through which a browser reaches its workspace. static/transport.js is their other end.

An action or a keystroke is one request here. All but `open` carry the tab's secret in a header, which no other site's
page can send.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from starlette.concurrency import iterate_in_threadpool, run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from tokenloupe import limits, workers
from tokenloupe.config.packing import as_download
from tokenloupe.errors import Refusal
from tokenloupe.render.markup import notice, prose
from tokenloupe.workbench import bundle
from tokenloupe.workbench.answers import Message, SyncRequest, answer, note_browsers_copy, with_whole_edits
from tokenloupe.workbench.examining import Candidate, examine
from tokenloupe.workbench.frames import frame, in_chunks
from tokenloupe.workbench.views import current_view
from tokenloupe.workbench.views.base import Takeaway, View
from tokenloupe.workspace.cache import CacheFull, cache
from tokenloupe.workspace.files import FileMissing
from tokenloupe.workspace.served import served, served_digests
from tokenloupe.workspace.state import Page
from tokenloupe.workspace.stored import open_stored
from tokenloupe.workspace.tab import Tab

_EXPORTED_STYLES = ("base", "colours", "conversation", "explain", "tracks")
_TAB_HEADER = "X-Tokenloupe-Tab"
# JSON spends up to six bytes on a character, and a tab can hold more than one text.
_LARGEST_JSON = 16 * limits.SCREEN_CHARACTERS
_PULSE_SECONDS = 5
_WATCHING_PULSE_SECONDS = 1.5
# Naming an encoding keeps Streamlit's gzip away, which would hold frames back and cost more than it saves.
_HEADERS = {"Content-Encoding": "identity", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}


def routes(prefix: str, is_owner: Callable[[Request], bool]) -> list[BaseRoute]:
    """`is_owner` says whether a request has proved to come from whoever started the server."""

    def of_tab(handle: Callable[[Request, Tab], Awaitable[Response]]) -> Route:
        async def endpoint(request: Request) -> Response:
            if not (tab := cache.find(request.headers.get(_TAB_HEADER, ""))):
                raise HTTPException(410)
            tab.is_owner = is_owner(request)
            try:
                return await handle(request, tab)
            except FileMissing:
                raise HTTPException(409) from None

        return Route(f"{prefix}/{handle.__name__.lstrip('_')}", endpoint, methods=["POST"])

    return [
        Route(f"{prefix}/open", _open, methods=["POST"]),
        *map(of_tab, (_sync, _panels, _save, _pulse, _upload, _file, _download, _examine, _leave, _forget)),
        fixed_route(f"{prefix}/export.css", "text/css", lambda: bundle.styles(*_EXPORTED_STYLES)),
    ]


def fixed_route(path: str, media_type: str, make: Callable[[], str]) -> Route:
    async def endpoint(request: Request) -> Response:
        # A browser's copy could be from another release.
        return Response(make(), media_type=media_type, headers={"Cache-Control": "no-cache"})

    return Route(path, endpoint)


@dataclass(frozen=True)
class _Opening:
    secret: Annotated[str, msgspec.Meta(min_length=24, max_length=100)]
    tab: dict[str, Any] | None = None
    browser: dict[str, Any] | None = None


async def _open(request: Request) -> Response:
    """The browser hands back what it has stored."""
    if _TAB_HEADER not in request.headers:
        raise HTTPException(403)
    asked = await _asked(request, _Opening)
    opened = open_stored(asked.tab, asked.browser)
    tab = cache.open(asked.secret, opened.workspace)
    if not opened.unreadable and asked.tab and asked.tab.get("settings"):
        note_browsers_copy(tab)
    tab.served_digests = await run_in_threadpool(served_digests)
    watching = any(source.origin == "file" for source in served().values())
    pulse = _WATCHING_PULSE_SECONDS if watching else _PULSE_SECONDS
    return _json({"tab": tab.secret, "unreadable": opened.unreadable, "pulseSeconds": pulse})


async def _sync(request: Request, tab: Tab) -> Response:
    if not (asked := with_whole_edits(tab, await _asked(request, SyncRequest))):
        # The browser then hands its workspace back.
        raise HTTPException(410)
    return _stream(answer(tab, asked))


async def _pulse(request: Request, tab: Tab) -> Response:
    """Keeps the tab cached, and tells of changes that no action made."""

    def revision() -> int:
        if tab.served_digests != (digests := served_digests()):
            tab.served_digests = digests
            tab.redraw()
        return tab.revision

    return _json({"revision": await run_in_threadpool(revision)})


@dataclass(frozen=True)
class _PanelsAsked:
    page: Page
    names: list[str]
    parameters: dict[str, Any] = field(default_factory=dict)


async def _panels(request: Request, tab: Tab) -> Response:
    asked = await _asked(request, _PanelsAsked)

    def fill() -> dict[str, str | Takeaway | None]:
        last: View | None = tab.last("view")
        # A late request from the page before.
        if (last and last.state.page != asked.page) or not (view := current_view(tab, asked.page)):
            return {}
        return {name: _panel(view, name, asked.parameters) for name in asked.names if hasattr(view, f"panel_{name}")}

    return _json(await run_in_threadpool(fill))


async def _save(request: Request, tab: Tab) -> Response:
    asked = await _asked(request, _PanelsAsked)

    def make() -> bytes:
        return getattr(current_view(tab, asked.page), f"file_{asked.names[0]}", bytes)()

    return await _file_made_by(make)


async def _file_made_by(make: Callable[[], bytes]) -> Response:
    try:
        return _bytes(await run_in_threadpool(make))
    except Refusal as refusal:
        return Response(str(refusal), 422, _HEADERS, "text/plain")
    except workers.Cancelled:
        raise HTTPException(503) from None


def _panel(view: View, name: str, parameters: dict[str, Any]) -> str | Takeaway | None:
    try:
        return view.panel(name, parameters)
    except workers.Cancelled:
        return None
    except Refusal as refusal:
        return notice("error", prose(str(refusal)))


async def _upload(request: Request, tab: Tab) -> Response:
    data = await _body(request, max(limits.DATA_FILE_BYTES, limits.TOKENIZER_BYTES))
    return _json({"digest": await run_in_threadpool(tab.files.put, data)})


async def _file(request: Request, tab: Tab) -> Response:
    """A file that was made or fetched here, for the browser to keep."""
    return _bytes(tab.files.get(await _asked(request, str)).data)


async def _download(request: Request, tab: Tab) -> Response:
    """Something that a button offers, or `own NAME`, one of the visitor's own tokenizers."""
    name = await _asked(request, str)

    def make() -> bytes:
        own = next((own for own in tab.workspace.own if f"own {own.name}" == name), None)
        return as_download(tab.files.source(own))[1] if own else tab.offered(name)()

    return await _file_made_by(make)


async def _examine(request: Request, tab: Tab) -> Response:
    return _stream(examine(tab, await _asked(request, Candidate)))


async def _leave(request: Request, tab: Tab) -> Response:
    cache.close(tab)
    return _json({})


async def _forget(request: Request, tab: Tab) -> Response:
    cache.forget(tab.files)
    # Workers remember words.
    await run_in_threadpool(workers.pool.renew)
    return _json({})


async def _asked[T](request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await _body(request, _LARGEST_JSON), type=kind)
    except msgspec.DecodeError, UnicodeDecodeError:
        raise HTTPException(400) from None


async def _body(request: Request, most_bytes: int) -> bytes:
    announced = int(request.headers.get("Content-Length", most_bytes))
    if announced > most_bytes:
        raise HTTPException(413)
    chunks, size = [], 0
    try:
        with cache.room_for(announced):
            async for chunk in request.stream():
                chunks.append(chunk)
                if (size := size + len(chunk)) > announced:
                    raise HTTPException(413)
    except CacheFull:
        raise HTTPException(503) from None
    except ClientDisconnect:
        raise HTTPException(400) from None
    return b"".join(chunks)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value, enc_hook=str), media_type="application/json", headers=_HEADERS)


def _bytes(data: bytes) -> Response:
    return Response(data, media_type="application/octet-stream", headers=_HEADERS)


def _stream(messages: Iterator[Message]) -> Response:
    async def chunks() -> AsyncIterator[bytes]:
        async for parts in iterate_in_threadpool(map(frame, messages)):
            for chunk in in_chunks(parts):
                yield chunk

    return StreamingResponse(chunks(), media_type="application/octet-stream", headers=_HEADERS)
