"""Taking and printing timings."""

import statistics
import time
from collections.abc import Callable

GPT2 = "openai-community/gpt2"
XLM_R = "FacebookAI/xlm-roberta-base"


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def median(measure: Callable[[int], float], repeats: int = 5) -> float:
    """`measure` gets the number of the repeat, to pick an input that no cache has seen."""
    return statistics.median(map(measure, range(repeats)))


def duration(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"


def report(case: str, ours: str, reference: str = "", ratio: str = "", target: str = "") -> None:
    print(f"| {case} | {ours} | {reference} | {ratio} | {target} |", flush=True)


def _verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def report_faster(case: str, ours: float, name: str, theirs: float, target: float | None = None) -> None:
    verdict = _verdict(f"{target:g}× faster", theirs / ours >= target) if target else ""
    report(case, duration(ours), f"{name} {duration(theirs)}", f"{theirs / ours:.1f}× faster", verdict)


def report_within(case: str, ours: float, name: str, theirs: float, target: float | None = None) -> None:
    verdict = _verdict(f"within {target:g}×", ours / theirs <= target) if target else ""
    report(case, duration(ours), f"{name} {duration(theirs)}", f"{ours / theirs:.2f}× as long", verdict)


def report_under(case: str, ours: float, target: float) -> None:
    report(case, duration(ours), target=_verdict(f"under {duration(target)}", ours <= target))
