"""A notebook cell's output: HTML that carries the app's styles and scripts, and so needs no server."""

import base64
import gzip
import re
import zlib
from functools import cache
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from tokenloupe.inputs.records import without_surrogates
from tokenloupe.render.markup import h
from tokenloupe.workbench.frames import frame

_STYLESHEETS = ("base", "colours", "conversation", "corpus", "doctor", "explain", "tracks", "workbench", "notebook")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)
_COMMENT = re.compile(r"^\s*(?://.*|/\*(?s:.*?)\*/)$", re.MULTILINE)
_SERVER_BUTTON = re.compile(r"<button[^>]* data-action=.*?</button>")
# Without the styles, these would run into their neighbours.
_SET_APART = re.compile(r'(?=<span class="tl-(?:figure|stack|chip tl-fate))|(?<=</span>)(?=<small>|[A-Z])')


def html(body: Markup, tracks: dict[str, Any] | None = None) -> str:
    """`body` reads by itself where scripts are stripped. `tracks` is for static/notebook-tracks.js."""
    tag, script = _element("notebook-tracks" if tracks else "notebook")
    packed = tracks and base64.b64encode(gzip.compress(frame(tracks), 6, mtime=0)).decode()
    root = h("div.root.notebook", h("div.workbench", Markup(_SET_APART.sub(" ", _SERVER_BUTTON.sub("", body)))))
    # MathJax would set whatever stands between two dollar signs as a formula.
    return without_surrogates(
        f'<div class="tokenloupe-output tex2jax_ignore mathjax_ignore" data-lm-suppress-shortcuts="true">'
        f'<div class="tokenloupe-styled"><style>{_styles()}</style>{root}</div>'
        f"{h(tag, data_packed=packed)}</div><script>{script}</script>"
    )


def _static(name: str) -> str:
    text = (files("tokenloupe.workbench") / "static" / name).read_text(encoding="utf-8")
    return "\n".join(filter(None, map(str.strip, _COMMENT.sub("", text).splitlines())))


@cache
def _styles() -> str:
    return f"@scope (.tokenloupe-styled) {{{''.join(_static(f'{name}.css') for name in _STYLESHEETS)}}}"


@cache
def _element(entry: str) -> tuple[str, str]:
    """A custom element's name and definition. The name differs between versions, which one notebook may mix."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = _static(f"{name}.js")
        for _, needed in _IMPORT.findall(source):
            if needed not in modules:
                add(needed)
        exported = ", ".join(found[2] for found in _EXPORT.finditer(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(_as_lookup, source))
        modules[name] = f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();\n'

    add(entry)
    bundle = "".join(modules.values())
    tag = f"tokenloupe-{zlib.crc32(bundle.encode()):x}"
    define = f'customElements.define("{tag}", modules["{entry}"].Output);'
    return tag, f'if (!customElements.get("{tag}")) {{\nconst modules = {{}};\n{bundle}{define}\n}}'


def _as_lookup(found: re.Match[str]) -> str:
    return f'const {found[1].replace(" as ", ": ")} = modules["{found[2]}"];'
