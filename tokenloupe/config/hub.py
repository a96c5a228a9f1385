"""Fetching a tokenizer.json from the Hugging Face Hub. The client is imported late, because that is slow."""

import re
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tokenloupe.config.hub_errors import explain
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
_PROGRESS_SECONDS = 0.1
_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)


def is_hub_id(name: str) -> bool:
    """Whether this reads as `owner/model` or `owner/model@revision`."""
    return bool(_HUB_ID.fullmatch(name)) and ".." not in name


def download(name: str, anonymous: bool = False, on_progress: Callable[[float], None] | None = None) -> Source:
    """Never reads a local path. `anonymous` uses neither this machine's Hub token nor its cache."""
    return Source(name, download_file(name, "tokenizer.json", anonymous, on_progress), "hub", location=name)


def download_file(
    name: str, file: str, anonymous: bool = False, on_progress: Callable[[float], None] | None = None
) -> bytes:
    """One file of a repository. `on_progress` is called in the caller's thread, though Xet reports from its own."""
    if not is_hub_id(name):
        raise Refusal(f"{quoted(name, 100)} is not a Hub id. One looks like `openai-community/gpt2`.")
    transfer = _Transfer(name, file, anonymous)
    transfer.start()
    while not wait([transfer.outcome], _PROGRESS_SECONDS).done:
        if on_progress:
            on_progress(transfer.share)
    data = transfer.outcome.result()
    if on_progress:
        on_progress(1.0)
    return data


class _Transfer(threading.Thread):
    def __init__(self, name: str, file: str, anonymous: bool) -> None:
        super().__init__(name="tokenloupe-hub", daemon=True)
        self.repository, _, self.revision = name.partition("@")
        self.file, self.anonymous = file, anonymous
        self.token = False if anonymous else None
        self.share = 0.0
        self.outcome: Future[bytes] = Future()

    def run(self) -> None:
        try:
            self.outcome.set_result(self._fetch())
        except Refusal as refusal:
            self.outcome.set_exception(refusal)
        except Exception as error:
            # The client lets its HTTP library's errors through, which share no narrower type with its own.
            self.outcome.set_exception(
                explain(error, self.repository, self.revision, self.file, self.anonymous, self._is_on_main)
            )

    def _fetch(self) -> bytes:
        from huggingface_hub import errors, get_session, hf_hub_download, try_to_load_from_cache

        if _raise_instead_of_waiting not in (hooks := get_session().event_hooks["response"]):
            hooks.append(_raise_instead_of_waiting)
        revision = self.revision or None
        try:
            # Asked first, because the download would retry a Hub that does not answer for half a minute.
            check_size(size := self._size(revision))
            # The cache may hold gated files, and the client falls back on it when the Hub says no.
            with tempfile.TemporaryDirectory() if self.anonymous else nullcontext() as cache:
                settings: dict[str, Any] = {"revision": revision, "token": self.token, "cache_dir": cache}
                path = hf_hub_download(self.repository, self.file, tqdm_class=self._progress_class(size), **settings)
                return Path(path).read_bytes()
        except (Refusal, errors.RevisionNotFoundError, errors.RemoteEntryNotFoundError):
            raise
        except Exception:
            cached = None if self.anonymous else try_to_load_from_cache(self.repository, self.file, revision=revision)
            if isinstance(cached, str):
                return Path(cached).read_bytes()
            raise

    def _size(self, revision: str | None) -> int:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        address = hf_hub_url(self.repository, self.file, revision=revision)
        return get_hf_file_metadata(address, token=self.token).size or 0

    def _is_on_main(self) -> bool:
        try:
            self._size(None)
        except Exception:
            return False
        return True

    def _progress_class(self, size: int) -> Any:
        from tqdm import tqdm

        transfer = self

        class Progress(tqdm):
            """Xet makes two, for the bytes received and the bytes written."""

            def __init__(self, *_: Any, initial: int = 0, total: int | None = None, **__: Any) -> None:
                super().__init__(initial=initial, total=total, disable=True)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                transfer.share = max(transfer.share, min(1.0, self.n / size) if size else 0.0)
                # Nothing would catch a refusal in Xet's thread, and Xet takes no more than the size announced.
                if threading.current_thread() is transfer:
                    check_size(self.n)

        return Progress


def _raise_instead_of_waiting(response: Any) -> None:
    """The client would sleep for as long as the Hub asks, five times over, and has no setting against it."""
    from huggingface_hub import hf_raise_for_status

    if isinstance(threading.current_thread(), _Transfer) and response.status_code in _RETRIED_STATUSES:
        hf_raise_for_status(response)
