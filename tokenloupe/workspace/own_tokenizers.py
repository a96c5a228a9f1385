"""Making a file, a Hub id or a changed copy into an entry among the visitor's own tokenizers."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace

from tokenloupe import limits, workers
from tokenloupe.config.formats import ENCODING_NAMES
from tokenloupe.config.hub_names import hub_name
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.packing import download_name, pack
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.opening import download, open_encoding
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.served import free_name, shared_sources
from tokenloupe.workspace.state import OwnTokenizer

# A class that opens one link then holds one copy of the file. What the owner's token fetched is never among them.
_public_downloads: weakref.WeakValueDictionary[str, Source] = weakref.WeakValueDictionary()


def entry_for(files: BrowserFiles, source: Source, original: str = "") -> OwnTokenizer:
    """Refuses a file that is no tokenizer. One that does not load is kept, to be looked into."""
    blob = pack(source)
    entry = OwnTokenizer(
        source.name, files.put(blob), len(blob), source.origin, "", source.location, original, download_name(source)
    )
    # What is known of this very object, such as its description, then need not be worked out again.
    files.keep_source(entry, source)
    try:
        return replace(entry, kind=workers.describe(files.source(entry)).model.kind)
    except NotATokenizer:
        raise
    except Refusal:
        return entry


def fetched_name(typed: str) -> str | None:
    """The name under which this would be fetched, if it is one of the Hub's or of tiktoken's."""
    return typed if typed in ENCODING_NAMES else hub_name(typed)


def fetched_entry(
    files: BrowserFiles,
    typed: str,
    as_owner: bool,
    answers: Mapping[str, str] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> OwnTokenizer:
    name = fetched_name(typed.strip()) or typed
    is_public = not (as_owner or answers)
    if not (source := _public_downloads.get(name) if is_public else None):
        is_encoding = name in ENCODING_NAMES
        source = open_encoding(name) if is_encoding else download(name, not as_owner, on_progress, answers=answers)
    if is_public:
        _public_downloads[name] = source
    return entry_for(files, source)


def can_travel(own: OwnTokenizer) -> bool:
    """Whether its name in a link gives another visitor the same tokenizer."""
    return own.name == own.location or own.name in ENCODING_NAMES


def with_entry(own: tuple[OwnTokenizer, ...], entry: OwnTokenizer) -> tuple[tuple[OwnTokenizer, ...], str]:
    """The list with the entry, under a name that is free, and that name. The same file is not added twice."""
    shared = shared_sources()
    if entry.origin == "hub" and entry.name in shared and shared[entry.name].digest == entry.digest:
        return own, entry.name
    for known in own:
        if known.digest == entry.digest and (known.name == entry.name or known.name.startswith(f"{entry.name} (")):
            return own, known.name
    if entry.size + sum(known.size for known in own) > limits.OWN_BYTES or len(own) >= limits.OWN_TOKENIZERS:
        raise Refusal(limits.too_many_own())
    name = free_name(entry.name, {*shared, *(known.name for known in own)})
    return (*own, replace(entry, name=name)), name
