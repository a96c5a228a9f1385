"""How much freed memory a process keeps. This speaks to glibc's allocator, and does nothing elsewhere."""

import ctypes
from contextlib import suppress

from tokenloupe.limits import MEGABYTE

# As in malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
# Enough for the columns of a text of a million characters.
_KEPT_BYTES = 128 * MEGABYTE
_LARGEST_KEPT_BLOCK = 32 * MEGABYTE


def keep_freed_memory() -> None:
    """To touch new pages takes longer than most work on a long column."""
    _call("mallopt", _TRIM_THRESHOLD, _KEPT_BYTES)
    _call("mallopt", _MMAP_THRESHOLD, _LARGEST_KEPT_BLOCK)


def share_among_threads() -> None:
    """Otherwise each thread keeps what it frees to itself."""
    _call("mallopt", _ARENA_MAX, 1)


def return_freed_memory() -> None:
    _call("malloc_trim", 0)


def _call(function: str, *arguments: int) -> None:
    with suppress(OSError, AttributeError):
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
