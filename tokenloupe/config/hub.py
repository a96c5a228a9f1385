"""Fetching a tokenizer.json from the Hugging Face Hub."""

import io
import re
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tokenloupe.config.source import Source, check_size
from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

SUGGESTED = {
    "GPT-2": "openai-community/gpt2",
    "BERT": "google-bert/bert-base-uncased",
    "T5": "google-t5/t5-small",
    "RoBERTa": "FacebookAI/roberta-base",
    "XLM-R": "FacebookAI/xlm-roberta-base",
}

_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\w[\w./-]*)?", re.ASCII)


def is_hub_id(name: str) -> bool:
    """Whether this reads as `owner/model` or `owner/model@revision`."""
    return bool(_HUB_ID.fullmatch(name)) and ".." not in name


def download(name: str, anonymous: bool = False, on_progress: Callable[[float], None] | None = None) -> Source:
    """Never reads a local path. `anonymous` uses neither this machine's Hub token nor its cache."""
    if not is_hub_id(name):
        raise Refusal(f"{quoted(name, 100)} is not a Hub id. One looks like `openai-community/gpt2`.")
    # Imported here because it takes longer than a whole run on a bundled tokenizer.
    import huggingface_hub
    from tqdm import tqdm

    class Progress(tqdm):
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            check_size(settings.get("total") or 0)
            settings.pop("name", None)
            super().__init__(*arguments, **settings | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            check_size(self.n)
            if on_progress and self.total:
                on_progress(min(1.0, self.n / self.total))

    repository, _, revision = name.partition("@")
    # The cache may hold gated files, and the client falls back on it when the Hub says no.
    with tempfile.TemporaryDirectory() if anonymous else nullcontext() as cache:
        try:
            offline = not _answers(repository, revision)
            path = huggingface_hub.hf_hub_download(
                repository,
                "tokenizer.json",
                revision=revision or None,
                token=False if anonymous else None,
                cache_dir=cache,
                local_files_only=offline,
                tqdm_class=Progress,
            )
        except Refusal:
            raise
        except Exception as error:
            # The client lets its HTTP library's errors through, which share no narrower type with its own.
            raise Refusal(_explain(error, repository, revision, anonymous)) from None
        return Source(name, Path(path).read_bytes(), "hub", location=name)


def _answers(repository: str, revision: str) -> bool:
    """Whether the Hub answers at all, even with a no. The download itself would retry for half a minute."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    address = hf_hub_url(repository, "tokenizer.json", revision=revision or None)
    try:
        get_hf_file_metadata(address, token=False)
    except Exception as error:
        return isinstance(error, errors.HfHubHTTPError)
    return True


def _explain(error: BaseException, repository: str, revision: str, anonymous: bool) -> str:
    from huggingface_hub import errors

    name = quoted(repository, 100)
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, errors.GatedRepoError):
        remedy = "download its `tokenizer.json` and upload it here" if anonymous else "sign in with `hf auth login`"
        return f"{name} is gated. Accept its terms on huggingface.co, then {remedy}."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{name} has no revision {quoted(revision)}."
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"{name} exists, but has no `tokenizer.json`. It may have only a slow tokenizer, or none."
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError) or status in (401, 404):
        return f"{name} was not found on the Hub. Check the spelling; a private repository looks the same."
    if status:
        return f"The Hub would not give out {name} (HTTP status {status})."
    return (
        f"The Hub cannot be reached, so {name} cannot be fetched. This machine may be offline; the bundled tokenizers"
        " work without it."
    )
