"""The HTTP routes through which the component reaches its bench.

A keystroke needs one request here and no Streamlit rerun. Every request carries the visit's secret.
"""

from collections.abc import Iterator
from pathlib import Path

import orjson
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from tokenloupe import limits, workers
from tokenloupe.errors import Refusal
from tokenloupe.render.markup import notice, prose
from tokenloupe.ui.bench.base import Bench, Parameters, Takeaway
from tokenloupe.ui.bench.frames import frame
from tokenloupe.ui.visit import find_visit

ASSETS = Path(__file__).parents[2] / "workbench" / "static"

_LARGEST_BODY = 4 * limits.SCREEN_CHARACTERS
# Naming an encoding keeps Streamlit's gzip away, which would hold frames back and cost more than it saves.
_HEADERS = {"Content-Encoding": "identity", "Cache-Control": "no-store"}


def base_path() -> str:
    prefix = st.get_option("server.baseUrlPath").strip("/")
    return f"/{prefix}/tokenloupe" if prefix else "/tokenloupe"


def routes() -> list[BaseRoute]:
    return [
        Route(base_path() + "/{bench}/scene", _scene, methods=["POST"]),
        Route(base_path() + "/{bench}/panels", _panels, methods=["POST"]),
        Mount(base_path() + "/assets", _Assets(directory=ASSETS)),
    ]


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: dict) -> Response:  # type: ignore[override]
        response = await super().get_response(path, scope)
        # Otherwise a browser could mix one release's modules with another's.
        response.headers["Cache-Control"] = "no-cache"
        if path.endswith(".js"):
            # Windows' registry may call JavaScript plain text, and browsers then refuse the module.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


async def _scene(request: Request) -> Response:
    """With `edit`, the body is the editor's new text. Without, `revision` says which text it holds."""
    bench = _bench(request)
    draft = bench.draft
    edit = request.query_params.get("edit")
    try:
        parameters = orjson.loads(request.query_params.get("parameters", "{}"))
        if edit is not None:
            draft.edit((await _body(request)).decode(), int(edit))
    except Refusal as refusal:
        return Response(frame({"refusal": str(refusal)}), headers=_HEADERS)
    except ValueError:
        raise HTTPException(400) from None
    text, revision = draft.text, draft.revision
    stale = edit is None and request.query_params.get("revision") != str(revision)

    def frames() -> Iterator[bytes]:
        yield frame({"revision": revision, "text": text if stale else None, "isUsers": draft.is_users})
        try:
            for scene in bench.scenes(text, parameters):
                yield frame({"scene": scene})
        except workers.Cancelled:
            return
        except Refusal as refusal:
            yield frame({"refusal": str(refusal)})

    return StreamingResponse(frames(), media_type="application/octet-stream", headers=_HEADERS)


async def _panels(request: Request) -> Response:
    bench = _bench(request)
    try:
        asked = orjson.loads(await _body(request))
        names, parameters = asked["names"], asked["parameters"]
    except (ValueError, KeyError, TypeError):
        raise HTTPException(400) from None
    if not all(hasattr(bench, f"panel_{name}") for name in names):
        raise HTTPException(404)
    panels = await run_in_threadpool(lambda: {name: _panel(bench, name, parameters) for name in names})
    return Response(orjson.dumps(panels), media_type="application/json", headers=_HEADERS)


def _panel(bench: Bench, name: str, parameters: Parameters) -> str | Takeaway | None:
    try:
        return bench.panel(name, parameters)
    except workers.Cancelled:
        return None
    except Refusal as refusal:
        return notice("error", prose(str(refusal)))


def _bench(request: Request) -> Bench:
    visit = find_visit(request.headers.get("X-Tokenloupe-Visit", ""))
    if visit is None or request.path_params["bench"] not in visit.benches:
        raise HTTPException(404)
    return visit.benches[request.path_params["bench"]]


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                raise HTTPException(413)
    except ClientDisconnect:
        raise HTTPException(400) from None
    return bytes(body)
