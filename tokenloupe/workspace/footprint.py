"""About how much memory a value holds."""

import sys
from concurrent.futures import Future
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_SAMPLED_ITEMS = 64


def footprint(value: Any, seen: set[int]) -> int:
    """In bytes, without the objects in `seen`, to which it adds. A long collection is judged by its start."""
    if id(value) in seen or isinstance(value, type | ModuleType | FunctionType):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, Future):
        return footprint(value.result(), seen) if value.done() and not value.exception() else 0
    if hasattr(value, "memory_usage"):
        return int(np.sum(value.memory_usage()))
    if isinstance(value, dict):
        items = [item for pair in list(islice(value.items(), _SAMPLED_ITEMS)) for item in pair]
        length = 2 * len(value)
    elif isinstance(value, list | tuple | set | frozenset):
        items, length = list(islice(value, _SAMPLED_ITEMS)), len(value)
    else:
        items = list(getattr(value, "__dict__", {}).values())
        length = len(items)
    return sys.getsizeof(value) + sum(footprint(item, seen) for item in items) * length // max(len(items), 1)
