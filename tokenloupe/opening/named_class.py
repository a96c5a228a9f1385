"""The tokenizer that a folder's named class builds, where AutoTokenizer chooses another class."""

import contextlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
lazy from unittest import mock

lazy from transformers import TokenizersBackend
lazy from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from tokenloupe import workers
from tokenloupe.opening.private_copy import write_copy
from tokenloupe.workers import Cancel


def built_by_class(name: str, files: Mapping[str, bytes], cancel: Cancel | None) -> bytes | None:
    """As a tokenizer.json. None if that class builds no pipeline of its own, or fails."""
    with tempfile.TemporaryDirectory(prefix="tokenloupe-") as scratch:
        return workers.run_plain(_build, name, dict(files), scratch, cancel=cancel)


def _build(name: str, files: Mapping[str, bytes], scratch: str) -> bytes | None:
    try:
        kind = tokenizer_class_from_name(name.removesuffix("Fast"))
        if kind is None or kind is TokenizersBackend or not issubclass(kind, TokenizersBackend):
            return None
        write_copy(files, Path(scratch, "model"))
        with contextlib.chdir(scratch), mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=""):
            loaded = kind.from_pretrained("model", trust_remote_code=False, local_files_only=True)
        return loaded.backend_tokenizer.to_str().encode()
    except BaseException:
        # transformers raises every type there is, and the library under it panics.
        return None
