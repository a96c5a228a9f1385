"""The browser's files, joined: a notebook cannot import modules, and a page would wait for each of forty."""

import re
from functools import cache
from pathlib import Path

STATIC = Path(__file__).with_name("static")

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)
_COMMENT = re.compile(r"^\s*(?://.*|/\*(?s:.*?)\*/)$", re.MULTILINE)


@cache
def script(entry: str) -> str:
    """Statements that leave each module's exports in `modules`, by its name without `.js`."""
    return "const modules = {};\n" + "".join(_modules(entry).values())


@cache
def styles(*names: str) -> str:
    """These stylesheets, or all."""
    files = [STATIC / f"{name}.css" for name in names] or sorted(STATIC.glob("*.css"))
    return "\n".join(map(_compact, files))


def _compact(file: Path) -> str:
    lines = _COMMENT.sub("", file.read_text(encoding="utf-8")).splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


@cache
def _modules(name: str) -> dict[str, str]:
    """This module, after all that it imports."""
    source = _compact(STATIC / f"{name}.js")
    modules = {other: text for _, needed in _IMPORT.findall(source) for other, text in _modules(needed).items()}
    exported = ", ".join(found[2] for found in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(_as_lookup, source))
    return modules | {name: f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();\n'}


def _as_lookup(found: re.Match[str]) -> str:
    return f'const {found[1].replace(" as ", ": ")} = modules["{found[2]}"];'
