"""transformers' converters, imported without torch."""

import os
import sys
from importlib import import_module
from types import ModuleType


def library_converters() -> ModuleType:
    # transformers imports torch wherever it is installed, and warns wherever it is not.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    return import_module("transformers.convert_slow_tokenizer")
