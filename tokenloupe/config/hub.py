"""Fetching a model's tokenizer files from the Hugging Face Hub. The client is imported late, because that is slow."""

import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO, Any, cast

lazy from huggingface_hub import (
    constants,
    errors,
    get_session,
    hf_hub_download,
    hf_raise_for_status,
    model_info,
    try_to_load_from_cache,
)
lazy from tqdm import tqdm

from tokenloupe.config.formats import companions
from tokenloupe.config.gathering import (
    Files,
    check_whole_files,
    choose,
    from_file,
    from_folder,
    holds_tokenizer,
    no_tokenizer_in,
    read_needed,
)
from tokenloupe.config.hub_errors import NoSuchFile, explain
from tokenloupe.config.hub_names import HubName
from tokenloupe.config.hub_ranges import RemoteFile
from tokenloupe.config.model_files import CONFIG_FILES, TOKENIZER_CONFIG, TOKENIZER_FILE, check_sizes, is_weights
from tokenloupe.errors import Refusal
from tokenloupe.text import named

_PROGRESS_SECONDS = 0.1
# People set years to mean "never", which is more than the system can wait.
_LONGEST_WAIT_SECONDS = 3600
_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)
_THREAD_NAME = "tokenloupe-hub"
_AT_ONCE = 8
# A folder with one of these holds a tokenizer.
_SIGNS = (TOKENIZER_FILE, TOKENIZER_CONFIG, "vocab.txt", "vocab.json")


def fetch_files(
    place: HubName, anonymous: bool = False, on_progress: Callable[[float], None] | None = None
) -> tuple[Files, tuple[str, ...]]:
    """The files, and notes on them. `on_progress` is called in the caller's thread, though Xet reports from its own."""
    transfer = _Transfer(place, anonymous)
    outcome = _in_thread(transfer.run)
    while not wait([outcome], _PROGRESS_SECONDS).done:
        if on_progress:
            on_progress(transfer.share)
    files = outcome.result()
    if on_progress:
        on_progress(1.0)
    return files, transfer.notes


def _in_thread[T](function: Callable[..., T], *arguments: Any) -> Future[T]:
    """Unlike an executor's, this thread does not keep the process from ending."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(function(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name=_THREAD_NAME, daemon=True).start()
    return outcome


class _Transfer:
    def __init__(self, place: HubName, anonymous: bool) -> None:
        self.place, self.anonymous = place, anonymous
        self.folder = place.path.rpartition("/")[0] if place.names_file else place.path
        self.prefix = f"{self.folder}/" if self.folder else ""
        self.settings: dict[str, Any] = {"revision": place.revision or None, "token": False if anonymous else None}
        self.sizes: dict[str, int] = {}
        self.received: dict[str, int] = {}
        self.notes: tuple[str, ...] = ()
        self._room = threading.Semaphore(_AT_ONCE)

    @property
    def share(self) -> float:
        total = sum(size for name, size in self.sizes.items() if not is_weights(name))
        return min(1.0, sum(self.received.values()) / total) if total else 0.0

    def run(self) -> Files:
        # A download heeds this setting over its own argument.
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
        if _raise_instead_of_waiting not in (hooks := get_session().event_hooks["response"]):
            hooks.append(_raise_instead_of_waiting)
        try:
            return self._fetch()
        except Refusal:
            raise
        except Exception as error:
            # The client lets its HTTP library's errors through, which share no narrower type with its own.
            is_missing = isinstance(error, errors.RevisionNotFoundError | errors.RemoteEntryNotFoundError)
            if not (self.anonymous or is_missing) and (files := self._cached()):
                self.notes = ("The Hub did not give out this model, so the files in this machine's cache are shown.",)
                return files
            raise explain(error, self.place.repository, self.place.revision, self.anonymous, self._is_on_main) from None

    def _fetch(self) -> Files:
        # Asked first also because a download would retry a Hub that does not answer for half a minute.
        listing = self._listing(self.place.revision or None)
        inside = {
            path.removeprefix(self.prefix): size for path, size in listing.items() if path.startswith(self.prefix)
        }
        sizes = {name: inside[name] for name in self._wanted(inside)}
        check_whole_files(sizes)
        self.sizes, self.received = sizes, dict.fromkeys(sizes, 0)
        # The cache may hold gated files, and the client falls back on it when the Hub says no.
        with tempfile.TemporaryDirectory() if self.anonymous else nullcontext() as cache:
            outcomes = {name: _in_thread(self._file, name, cache) for name in sizes}
            wait(outcomes.values())
        return {name: data for name, outcome in outcomes.items() if (data := outcome.result()) is not None}

    def _listing(self, revision: str | None) -> dict[str, int]:
        """A mirror may leave out the sizes."""
        settings: dict[str, Any] = self.settings | {"revision": revision, "timeout": constants.HF_HUB_ETAG_TIMEOUT}
        files = model_info(self.place.repository, files_metadata=True, **settings).siblings
        return {file.rfilename: file.size or 0 for file in files or ()}

    def _wanted(self, names: dict[str, int]) -> list[str]:
        repository = named(self.place.repository)
        if self.place.names_file:
            if (name := self.place.path.removeprefix(self.prefix)) not in names:
                raise NoSuchFile(f"{repository} exists, but has no {named(self.place.path)}.")
            return [name, *(other for other in companions(name) if other in names)]
        if self.folder and not names:
            raise NoSuchFile(f"{repository} exists, but has no folder {named(self.folder)}.")
        if not holds_tokenizer(chosen := choose(names)):
            below = sorted({name.rpartition("/")[0] for name in names if name.rpartition("/")[2] in _SIGNS} - {""})
            hint = f" Try {named(f'{self.place.repository}/{self.prefix}{below[0]}')}." if below else ""
            raise NoSuchFile(f"{no_tokenizer_in(f'{named(str(self.place))} exists, but')}{hint}")
        # The embeddings are in the first shard as a rule, and otherwise the config gives their rows.
        weights = [name for name in chosen if name.endswith(".safetensors")]
        weights.sort(key=lambda name: not name.startswith("model"))
        spare = weights[1:] if any(name in chosen for name in CONFIG_FILES) else weights
        return [name for name in chosen if name not in spare]

    def _file(self, name: str, cache: str | None) -> bytes | None:
        repository, path = self.place.repository, self.prefix + name
        with self._room:
            if not is_weights(name):
                progress = self._progress_class(name)
                saved = hf_hub_download(repository, path, cache_dir=cache, tqdm_class=progress, **self.settings)
                return Path(saved).read_bytes()
            # The tokenizer does without the embedding rows, but not without a GGUF's head.
            with suppress(Exception) if name.endswith(".safetensors") else nullcontext():
                return read_needed(name, cast(IO[bytes], RemoteFile(repository, path, **self.settings)))
        return None

    def _cached(self) -> Files | None:
        paths = [self.place.path] if self.place.names_file else [self.prefix + name for name in _SIGNS]
        for path in paths:
            with suppress(ValueError, OSError):
                found = try_to_load_from_cache(self.place.repository, path, revision=self.settings["revision"])
                if isinstance(found, str):
                    return from_file(Path(found)) if self.place.names_file else from_folder(Path(found).parent)
        return None

    def _is_on_main(self) -> bool:
        try:
            self._listing(None)
        except Exception:
            return False
        return True

    def _progress_class(self, name: str) -> Any:
        received, downloader = self.received, threading.current_thread()

        class Progress(tqdm):
            """Xet makes two, for the bytes received and the bytes written."""

            def __init__(self, *_: Any, initial: int = 0, total: int | None = None, **__: Any) -> None:
                super().__init__(initial=initial, total=total, disable=True)
                check_sizes({name: total or 0})

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                received[name] = max(received[name], self.n)
                # Nothing would catch a refusal in Xet's thread, and Xet takes no more than the size announced.
                if threading.current_thread() is downloader:
                    check_sizes(received)

        return Progress


def _raise_instead_of_waiting(response: Any) -> None:
    """The client would sleep for as long as the Hub asks, five times over, and has no setting against it."""
    if threading.current_thread().name == _THREAD_NAME and response.status_code in _RETRIED_STATUSES:
        hf_raise_for_status(response)
