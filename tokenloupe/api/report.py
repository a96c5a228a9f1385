"""What the Doctor found."""

from typing import Any, NamedTuple

lazy from pandas import DataFrame

from tokenloupe.api import output
from tokenloupe.api.data_frames import data_frame
from tokenloupe.api.raising import raising
from tokenloupe.config.source import Source
from tokenloupe.doctor.apply_fixes import grade_fixes
from tokenloupe.doctor.examine import examine
from tokenloupe.errors import LoadError
from tokenloupe.render.notebook import doctor_report
from tokenloupe.text import counted


class Finding(NamedTuple):
    rule: str
    severity: str
    """error, warning or advice."""
    message: str
    file: str
    pointer: str
    witness: str | None
    """A text that shows the fault."""
    fixes: list[dict[str, Any]]
    """Each with its `summary`, its `grade` (safe or unsafe) and the `reason` for that."""


class Report:
    def __init__(self, source: Source) -> None:
        with raising(LoadError):
            self._source, self._report = source, grade_fixes(source, examine(source))
        written = self.to_dict()["findings"]
        self.findings = [Finding._make(finding[field] for field in Finding._fields) for finding in written]
        """The gravest first."""
        self.passed: list[str] = list(self._report.passed)
        """The rules that found nothing."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def to_dict(self) -> dict[str, Any]:
        """What `tokenloupe check --json` prints."""
        return {"findings": [finding.as_json() for finding in self._report.findings], "passed": self._report.passed}

    def to_pandas(self) -> DataFrame:
        """A row for each finding."""
        return data_frame(Finding._fields, self.findings)

    def __repr__(self) -> str:
        rules = list(dict.fromkeys(finding.rule for finding in self.findings))
        return f"<Report on {self._source.name!r}: {counted(len(self.errors), 'error')} among {rules}>"

    def _repr_html_(self) -> str:
        return output.html(doctor_report(self._source, self._report))
