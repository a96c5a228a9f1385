"""Dropout cannot be seeded, so whatever must repeat is asked of the tokenizer without it."""

import json
import weakref
from dataclasses import replace

from tokenloupe import workers
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.source import Source

_steady: weakref.WeakKeyDictionary[Source, Source] = weakref.WeakKeyDictionary()


def without_dropout(source: Source, cancel: workers.Cancel | None = None) -> Source:
    if not workers.describe(source, cancel).dropout:
        return source
    if source not in _steady:
        _steady[source] = replace(source, data=workers.run(dropout_free_file, source, cancel=cancel))
    return _steady[source]


def dropout_free_file(loaded: Loaded) -> bytes:
    return json.dumps(loaded.document | {"model": loaded.document["model"] | {"dropout": None}}).encode()
