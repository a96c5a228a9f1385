"""What the Doctor reports, and how a rule is declared."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from tokenloupe.analysis.probes import Outcome
from tokenloupe.config.steps import Json
from tokenloupe.text import quoted

Severity = Literal["error", "warning", "advice"]
Patch = list[Json]

SEVERITIES: dict[Severity, str] = {
    "error": (
        "The file does not load, some text raises, an id is wrong, or characters are dropped with no unknown token."
    ),
    "warning": "It works, but probably not as its author meant.",
    "advice": "It may be meant, and is worth knowing.",
}
_EXAMPLES = 4


@dataclass(frozen=True)
class Fix:
    summary: str
    patch: Patch
    """A JSON Patch to the user's own document."""


@dataclass(frozen=True)
class Finding:
    severity: Severity
    message: str
    pointer: str
    witness: str | None = None
    fix: Fix | None = None
    rule: str = ""
    outcome: Outcome | None = None
    """What the library gives for the witness."""

    def as_json(self) -> dict[str, Any]:
        written = {name: getattr(self, name) for name in ("rule", "severity", "message", "pointer", "witness")}
        return written | {"fixable": self.fix is not None, "outcome": self.outcome and vars(self.outcome)}


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    passed: list[str] = field(default_factory=list)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    """What holds when the rule passes."""
    explanation: str
    check: Callable[..., Iterable[Finding]]


def rule(title: str) -> Callable[[Callable[..., Iterable[Finding]]], Rule]:
    """The function's name is the rule's, and its docstring explains it on the page, in the command and in the docs."""

    def declare(check: Callable[..., Iterable[Finding]]) -> Rule:
        return Rule(check.__name__.replace("_", "-"), title, " ".join((inspect.getdoc(check) or "").split()), check)

    return declare


def examples(items: Iterable[str]) -> str:
    """A few of many, for a message."""
    items = list(items)
    more = f" and {len(items) - _EXAMPLES:,} more" if items[_EXAMPLES:] else ""
    return ", ".join(map(quoted, items[:_EXAMPLES])) + more
