"""Making a file, a Hub id or a changed copy into an entry among the visitor's own tokenizers."""

import weakref
from collections.abc import Callable
from dataclasses import replace

from tokenloupe import limits, workers
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.opening import download
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.served import free_name, shared_sources
from tokenloupe.workspace.state import OwnTokenizer

# A class that opens one link then holds one copy of the file. What the owner's token fetched is never among them.
_public_downloads: weakref.WeakValueDictionary[str, Source] = weakref.WeakValueDictionary()


def entry_for(files: BrowserFiles, source: Source, original: str = "") -> OwnTokenizer:
    """Refuses a file that is no tokenizer. One that does not load is kept, to be looked into."""
    digest = files.put(source.data)
    entry = OwnTokenizer(source.name, digest, len(source.data), source.origin, "", source.location, original)
    try:
        return replace(entry, kind=workers.describe(files.source(entry)).model.kind)
    except NotATokenizer:
        raise
    except Refusal:
        return entry


def entry_from_hub(
    files: BrowserFiles, hub_id: str, as_owner: bool, on_progress: Callable[[float], None] | None = None
) -> OwnTokenizer:
    if as_owner:
        return entry_for(files, download(hub_id, on_progress=on_progress))
    source = _public_downloads.get(hub_id) or download(hub_id, anonymous=True, on_progress=on_progress)
    entry = entry_for(files, source)
    _public_downloads[hub_id] = files.source(entry)
    return entry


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
