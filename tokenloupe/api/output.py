"""A notebook cell's output: HTML that carries the app's styles and scripts, and so needs no server."""

import base64
import gzip
import re
import zlib
from functools import cache
from typing import Any

from markupsafe import Markup

from tokenloupe.inputs.records import without_surrogates
from tokenloupe.render.markup import h
from tokenloupe.workbench import bundle
from tokenloupe.workbench.frames import frame

_STYLESHEETS = ("base", "colours", "conversation", "corpus", "doctor", "explain", "tracks", "workbench", "notebook")
_SERVER_BUTTON = re.compile(r"<button[^>]* data-action=.*?</button>")
# Without the styles, these would run into their neighbours.
_SET_APART = re.compile(r'(?=<span class="tl-(?:figure|stack|chip tl-fate))|(?<=</span>)(?=<small>|[A-Z])')


def html(body: Markup, tracks: dict[str, Any] | None = None) -> str:
    """`body` reads by itself where scripts are stripped. `tracks` is for static/notebook-tracks.js."""
    tag, script = _element("notebook-tracks" if tracks else "notebook")
    packed = tracks and base64.b64encode(gzip.compress(b"".join(frame(tracks)), 6, mtime=0)).decode()
    root = h("div.root.notebook", h("div.workbench", Markup(_SET_APART.sub(" ", _SERVER_BUTTON.sub("", body)))))
    styles = f"@scope (.tokenloupe-styled) {{{bundle.styles(*_STYLESHEETS)}}}"
    # MathJax would set whatever stands between two dollar signs as a formula.
    return without_surrogates(
        f'<div class="tokenloupe-output tex2jax_ignore mathjax_ignore" data-lm-suppress-shortcuts="true">'
        f'<div class="tokenloupe-styled"><style>{styles}</style>{root}</div>'
        f"{h(tag, data_packed=packed)}</div><script>{script}</script>"
    )


@cache
def _element(entry: str) -> tuple[str, str]:
    """A custom element's name and definition. The name differs between versions, which one notebook may mix."""
    script = bundle.script(entry)
    tag = f"tokenloupe-{zlib.crc32(script.encode()):x}"
    define = f'customElements.define("{tag}", modules["{entry}"].Output);'
    return tag, f'if (!customElements.get("{tag}")) {{\n{script}{define}\n}}'
