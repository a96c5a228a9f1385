"""Who may reach the server, and who has proved to be its owner."""

import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from tokenloupe.config.network import is_loopback

OWNER_KEY = secrets.token_urlsafe(18)
"""Shown only in the terminal. No header proves that a visitor is local, since a proxy can send any."""

_REFUSED = (
    "Tokenloupe does not answer under this host name. To allow it, start the server with the name in"
    " server.allowedHosts, for instance in the variable STREAMLIT_SERVER_ALLOWED_HOSTS.\n"
)


def listens_on_loopback() -> bool:
    return is_loopback(st.get_option("server.address"))


def is_owner(request: Request) -> bool:
    key = request.headers.get("X-Tokenloupe-Owner", "")
    return listens_on_loopback() and secrets.compare_digest(key.encode(), OWNER_KEY.encode())


def is_allowed(host: str) -> bool:
    """The user's own list counts. Without one, a loopback server refuses other names, against DNS rebinding."""
    if st.get_option("server.allowedHosts") or not listens_on_loopback():
        return is_host_allowed(host)
    try:
        return is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        return False


class HostCheck:
    """Streamlit checks the host of its WebSocket only, and shows a refused visitor a blank page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Platforms probe a server's health under its address, not its name.
        is_exempt = scope["type"] == "lifespan" or scope["path"].endswith("/_stcore/health")
        if is_exempt or is_allowed(Headers(scope=scope).get("host", "")):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSED, 403)(scope, receive, send)
