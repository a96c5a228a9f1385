"""Streamlit's index page, changed so that the app's own script runs first."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from starlette.routing import Route
from streamlit.file_util import get_static_dir

from tokenloupe.workbench import bundle
from tokenloupe.workbench.controls.toolbar import toolbar_layout
from tokenloupe.workbench.routes import fixed_route
from tokenloupe.workbench.views import VIEWS
from tokenloupe.workspace.links import LINK_NAMES
from tokenloupe.workspace.state import Page

_STREAMLIT = Path(get_static_dir())
_ON_EVERY_PAGE = ("BidiComponent", "Html")
_SCRIPT_TAG = re.compile(r'<script type="module".*?</script>|<link rel="modulepreload".*?>')
_IMPORTED = re.compile(r'from ?"\./([^"/]+\.js)"')


def index_routes(base_path: str) -> list[Route]:
    pages = [fixed_route(f"{base_path}/{page}", "text/html", index_page) for page in ("", *get_args(Page))]
    return [*pages, fixed_route(f"{base_path}/tokenloupe/app.js", "text/javascript", app_script)]


@cache
def app_script() -> str:
    settings = {
        "layout": toolbar_layout(),
        "linkNames": LINK_NAMES,
        "styles": bundle.styles(),
        "logo": (bundle.STATIC / "logo.svg").read_text(encoding="utf-8"),
        "pages": {page: page in VIEWS for page in get_args(Page)},
    }
    return f"{bundle.script('streamlit')}modules.streamlit.start({json.dumps(settings)});"


@cache
def index_page() -> str:
    """Its addresses are relative, as Streamlit's own are, since a proxy may strip a prefix."""
    page = (_STREAMLIT / "index.html").read_text(encoding="utf-8")
    scripts = _STREAMLIT / "static" / "js"
    chunks = [file for element in _ON_EVERY_PAGE for file in scripts.glob(f"{element}.*.js")]
    # A browser would otherwise find these one import at a time.
    modules = [f'<link rel="modulepreload" href="./static/js/{name}">' for name in _with_imports(chunks, page)]
    fonts = [
        f'<link rel="preload" as="font" crossorigin href="./static/media/{font.name}">'
        for font in (_STREAMLIT / "static" / "media").glob("SourceCodeVF-Upright.*")
    ]
    head = [
        '<script type="module" src="./tokenloupe/app.js"></script>',
        *fonts,
        f"<template data-streamlit>{''.join(_SCRIPT_TAG.findall(page) + modules)}</template>",
    ]
    page = _SCRIPT_TAG.sub("", page).replace("<title>Streamlit<", "<title>Tokenloupe<")
    icon = quote((bundle.STATIC / "icon.svg").read_text(encoding="utf-8"))
    page = page.replace("./favicon.png", f"data:image/svg+xml,{icon}")
    return page.replace("</head>", "\n".join([*head, "</head>"]), 1)


def _with_imports(modules: list[Path], page: str) -> Iterator[str]:
    """The names of these modules and of all that they import, but for those that the page loads anyway."""
    found = list(modules)
    for module in found:
        if f"/{module.name}" not in page:
            yield module.name
            imported = map(module.with_name, dict.fromkeys(_IMPORTED.findall(module.read_text(encoding="utf-8"))))
            found += [other for other in imported if other not in found]
