"""The most memory that this process has held, as far as the system tells."""

import contextlib
import re
import sys
from pathlib import Path

STATUS = Path("/proc/self/status")


def peak_bytes() -> int:
    """Or 0 where that is not known."""
    # gVisor has the file without this line, and other systems have no such file.
    with contextlib.suppress(OSError):
        if found := re.search(rb"VmHWM:\s*(\d+)", STATUS.read_bytes()):
            return int(found[1]) * 1024
    peak = _peak_with_parent()
    return peak if peak > _INHERITED_BYTES else 0


def _peak_with_parent() -> int:
    """On Linux this starts from the size of the server that forked the process."""
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


_INHERITED_BYTES = _peak_with_parent()
