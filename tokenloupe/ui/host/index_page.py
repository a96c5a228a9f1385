"""Streamlit's index page, naming the modules that a browser would otherwise find one import at a time."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import get_args

from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route
from streamlit.file_util import get_static_dir

from tokenloupe.workspace.state import Page

_STREAMLIT = Path(get_static_dir())
_ON_EVERY_PAGE = ("BidiComponent", "Html")
_IMPORTED = re.compile(r'from ?"\./([^"/]+\.js)"')


def index_routes(base_path: str) -> list[Route]:
    async def index(request: Request) -> HTMLResponse:
        return HTMLResponse(index_page(), headers={"Cache-Control": "no-cache"})

    return [Route(f"{base_path}/{page}", index) for page in ("", *get_args(Page))]


@cache
def index_page() -> str:
    """Its addresses are relative, as Streamlit's own are, since a proxy may strip a prefix."""
    page = (_STREAMLIT / "index.html").read_text(encoding="utf-8")
    scripts = _STREAMLIT / "static" / "js"
    chunks = [file for element in _ON_EVERY_PAGE for file in scripts.glob(f"{element}.*.js")]
    paths = ["tokenloupe/app.js", *(f"static/js/{name}" for name in _with_imports(chunks, page))]
    links = [f'<link rel="modulepreload" href="./{path}">' for path in paths]
    return page.replace("</head>", "\n".join([*links, "</head>"]), 1)


def _with_imports(modules: list[Path], page: str) -> Iterator[str]:
    """The names of these modules and of all that they import, but for those that the page loads anyway."""
    found = list(modules)
    for module in found:
        if f"/{module.name}" not in page:
            yield module.name
            imported = map(module.with_name, dict.fromkeys(_IMPORTED.findall(module.read_text(encoding="utf-8"))))
            found += [other for other in imported if other not in found]
