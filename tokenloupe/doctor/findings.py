"""What the Doctor reports, and how a rule is declared."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tokenloupe.analysis.probes import Outcome
from tokenloupe.config.description import Description
from tokenloupe.editing.patching import Edits
from tokenloupe.editing.patching import Patch as Patch
from tokenloupe.pipeline.spelling import readable
from tokenloupe.text import quoted

Severity = Literal["error", "warning", "advice"]

SEVERITIES: dict[Severity, str] = {
    "error": (
        "The file does not load, some text cannot be encoded, an id is wrong or has no embedding row, characters are"
        " dropped with no unknown token, no word can be spelled, or generation cannot stop."
    ),
    "warning": "It works, but probably not as its author meant.",
    "advice": "It may be meant, and is worth knowing.",
}
_EXAMPLES = 4


@dataclass(frozen=True)
class Grade:
    """What came of running a change."""

    safe: bool
    """Whether a model trained with the file, as the library reads it now, sees what it saw."""
    reason: str

    @property
    def label(self) -> str:
        return "safe" if self.safe else "changes what a trained model sees"


@dataclass(frozen=True)
class Fix:
    summary: str
    patch: Patch
    """A JSON Patch to the tokenizer that is shown. A model's other files are kept in step with it."""
    grade: Grade | None = None
    """None until `apply_fixes.grade_fixes` has run it."""
    files: Edits = field(default_factory=dict)
    """Edits to a model's files, by their names."""

    @property
    def key(self) -> str:
        """The same for fixes that do the same."""
        return repr((self.patch, self.files))

    def as_json(self) -> dict[str, Any]:
        grade = self.grade and ("safe" if self.grade.safe else "unsafe")
        return {"summary": self.summary, "grade": grade, "reason": self.grade and self.grade.reason}


@dataclass(frozen=True)
class Finding:
    severity: Severity
    message: str
    pointer: str
    witness: str | None = None
    fix: Fix | None = None
    alternatives: Sequence[Fix] = ()
    """Other fixes, where the file does not say which is right. The user must then choose."""
    rule: str = ""
    outcome: Outcome | None = None
    """What the library gives for the witness."""
    shown_tokens: Sequence[str] = ()
    """The outcome's tokens, with those of a byte-level model as the text that they stand for."""
    file: str = ""
    """The file that `pointer` is in. A rule leaves it out for the tokenizer that is shown."""

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (self.fix, *self.alternatives) if self.fix else ()

    def with_fixes(self, fixes: Sequence[Fix]) -> Finding:
        return replace(self, fix=fixes[0] if fixes else None, alternatives=tuple(fixes[1:]))

    def as_json(self) -> dict[str, Any]:
        written = {name: getattr(self, name) for name in ("rule", "severity", "message", "file", "pointer", "witness")}
        return written | {
            "fixable": self.fix is not None,
            "fixes": [fix.as_json() for fix in self.fixes],
            "outcome": self.outcome and vars(self.outcome),
        }


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    passed: list[str] = field(default_factory=list)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def lesser_counts(self) -> list[tuple[int, str, str]]:
        """Of warnings and advice, where there are any, each with its noun and that in the plural."""
        counts = (
            (self.count("warning"), "warning", "warnings"),
            (self.count("advice"), "piece of advice", "pieces of advice"),
        )
        return [count for count in counts if count[0]]


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    """What holds when the rule passes."""
    explanation: str
    check: Callable[..., Iterable[Finding]]
    of_folder: bool = False
    """Whether it is about a model's other files, and so says nothing of a lone tokenizer.json."""


def rule(title: str, of_folder: bool = False) -> Callable[[Callable[..., Iterable[Finding]]], Rule]:
    """The function's name is the rule's, and its docstring explains it on the page, in the command and in the docs."""

    def declare(check: Callable[..., Iterable[Finding]]) -> Rule:
        explanation = " ".join((inspect.getdoc(check) or "").split())
        return Rule(check.__name__.replace("_", "-"), title, explanation, check, of_folder)

    return declare


def shown(description: Description, spelling: str) -> str:
    """A token as it stands in a message: what it means, and not how a byte-level vocabulary spells that."""
    is_added = any(token.content == spelling for token in description.added)
    return quoted(readable(description, spelling) if description.byte_level and not is_added else spelling)


def readable_tokens(description: Description, outcome: Outcome) -> list[str]:
    pairs = zip(outcome.tokens, outcome.ids, strict=True)
    return [readable(description, *pair) for pair in pairs] if description.byte_level else outcome.tokens


def examples(items: Iterable[str], show: Callable[[str], str] = quoted) -> str:
    """A few of many, for a message."""
    items = list(items)
    more = f" and {len(items) - _EXAMPLES:,} more" if items[_EXAMPLES:] else ""
    return ", ".join(map(show, items[:_EXAMPLES])) + more
