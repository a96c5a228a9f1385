"""From what someone types or pastes to a place on the Hugging Face Hub."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from tokenloupe.config.model_files import is_model_file

_PART = r"\w[\w.-]{0,200}"
_NAME = re.compile(
    rf"(?P<repository>{_PART}(?:/{_PART})?)(?P<path>(?:/\w[\w.+-]{{0,200}}){{0,10}})(?:@(?P<revision>\w[\w./-]{{0,200}}))?",
    re.ASCII,
)
_URL = re.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<repository>[^/?#]+(?:/[^/?#]+)??)"
    r"(?:/(?:tree|blob|resolve|raw|commit)/(?P<revision>refs/[^/?#]+/[^/?#]+|[^/?#]+)(?P<path>[^?#]*?)"
    r"|/(?:discussions|commits)\b[^?#]*)?/?(?:[?#].*)?"
)
_NOT_MODELS = ("datasets", "spaces", "docs", "blog", "papers", "collections", "models")


@dataclass(frozen=True)
class HubName:
    repository: str
    path: str = ""
    """A subfolder or a file."""
    revision: str = ""

    @property
    def names_file(self) -> bool:
        last = self.path.rpartition("/")[2]
        return is_model_file(last) or last.endswith(".json")

    def __str__(self) -> str:
        return "/".join(filter(None, (self.repository, self.path))) + (f"@{self.revision}" if self.revision else "")


def parse_hub_name(typed: str) -> HubName | None:
    typed = typed.strip()
    if url := _URL.fullmatch(typed):
        if url["repository"].partition("/")[0] in _NOT_MODELS:
            return None
        revision, path = unquote(url["revision"] or "main"), unquote(url["path"] or "")
        # After a short name, a path would read as the model's own name.
        path = path if "/" in url["repository"] else ""
        typed = url["repository"] + path + ("" if revision == "main" else f"@{revision}")
    elif re.match(r"(www\.)?(huggingface|hf)\.co/", typed):
        return None
    found = _NAME.fullmatch(typed)
    if not found or ".." in typed:
        return None
    return HubName(found["repository"], found["path"].lstrip("/"), found["revision"] or "")


def hub_name(typed: str) -> str | None:
    """`owner/model[/subfolder][@revision]`, from that, a short name such as `gpt2`, or a pasted address."""
    found = parse_hub_name(typed)
    return str(found) if found else None
