"""Telling the cache which tabs are being answered."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tokenloupe.workspace.cache import cache


class TabsAtWork:
    """A middleware, since a streamed answer outlasts its route. A pulse is no work."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_work = scope["type"] == "http" and not scope["path"].endswith("/pulse")
        with cache.working_for(Headers(scope=scope).get("X-Tokenloupe-Tab", "") if is_work else ""):
            await self.app(scope, receive, send)
