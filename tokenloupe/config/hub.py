"""Fetching a tokenizer.json from the Hugging Face Hub."""

import re
from pathlib import Path

from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\w[\w./-]*)?", re.ASCII)


def is_hub_id(name: str) -> bool:
    """Whether this reads as `owner/model` or `owner/model@revision`."""
    return bool(_HUB_ID.fullmatch(name)) and ".." not in name


def download(name: str) -> Source:
    # Imported here because it takes longer than a whole run on a bundled tokenizer.
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.partition("@")
    try:
        path = hf_hub_download(repository, "tokenizer.json", revision=revision or None)
    except (OSError, ValueError):
        raise Refusal(f"The Hub gave no `tokenizer.json` for {quoted(name, 200)}.") from None
    return Source(name, Path(path).read_bytes(), "hub", location=name)
