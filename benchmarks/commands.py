"""Timing the whole of a command, start-up included."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil


def run_command(*arguments: object) -> tuple[float, float]:
    """Its seconds, and the peak of its processes' memory together, in megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "tokenloupe", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0.0
    while True:
        with suppress(psutil.Error):
            peak = max(peak, megabytes(process))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.1) not in (0, 1):
                raise RuntimeError(f"{command} could not run")
            return time.perf_counter() - start, peak


def megabytes(process: psutil.Process) -> float:
    return sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 1e6
