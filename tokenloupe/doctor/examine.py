"""Running every rule over a tokenizer."""

from collections.abc import Callable
from dataclasses import replace

from tokenloupe import workers
from tokenloupe.analysis.probes import outcome_of
from tokenloupe.config.load_errors import NotATokenizer, Unloadable
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.parsing import is_json, read_document
from tokenloupe.config.source import Source
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import SEVERITIES, Finding, Report, readable_tokens
from tokenloupe.doctor.lost_entries import put_entries_back
from tokenloupe.doctor.model_folder import Readings, readings_of
from tokenloupe.doctor.places import own_file, placed
from tokenloupe.doctor.rules import RULES
from tokenloupe.doctor.rules.loading import does_not_load, silently_misread


def examine(
    source: Source, cancel: workers.Cancel | None = None, on_progress: Callable[[float], None] | None = None
) -> Report:
    """Raises `Refusal` only for a file that is not even JSON, or that the library hangs on."""
    report = _examine(source, cancel, on_progress)
    return replace(report, findings=[replace(found, file=found.file or own_file(source)) for found in report.findings])


def _examine(source: Source, cancel: workers.Cancel | None, on_progress: Callable[[float], None] | None) -> Report:
    try:
        workers.describe(source, cancel)
    except Unloadable as problem:
        return workers.run_plain(_examine_unloadable, source.data, problem, cancel=cancel)
    except NotATokenizer as problem:
        if not is_json(source.data.removeprefix(b"\xef\xbb\xbf")):
            raise
        return Report(
            [replace(found, rule=does_not_load.name) for found in does_not_load.check(None, Unloadable(str(problem)))]
        )
    readings = None if source.is_lone_file else readings_of(source, cancel)
    return workers.run(examine_loaded, source, readings, cancel=cancel, on_progress=on_progress)


def _examine_unloadable(data: bytes, problem: Unloadable) -> Report:
    document = read_document(data)[1]
    findings = [replace(found, rule=does_not_load.name) for found in does_not_load.check(document, problem)]
    if problem.pointer.startswith("/model/merges/") and (restoring := put_entries_back(document)):
        findings[0] = findings[0].with_fixes(restoring)
    return Report(findings)


def examine_loaded(loaded: Loaded, readings: Readings | None = None) -> Report:
    """Without `readings`, as a lone tokenizer.json."""
    examined = Examined(loaded, readings)
    rules = [rule for rule in RULES.values() if readings or not rule.of_folder]
    findings = [
        replace(found, rule=rule.name) for rule in rules if rule is not does_not_load for found in rule.check(examined)
    ]
    failed = {finding.rule for finding in findings}
    if any(finding.rule == silently_misread.name and finding.severity == "error" for finding in findings):
        # They were made for the model that the file means, and only seem not to fit.
        findings = [found for found in findings if found.rule == silently_misread.name or not _blames_a_stage(found)]
    findings.sort(key=lambda finding: list(SEVERITIES).index(finding.severity))
    findings = [found.with_fixes([fix for fix in found.fixes if fix.patch or fix.files]) for found in findings]
    findings = [_witnessed(loaded, placed(found, loaded, examined.folder) if readings else found) for found in findings]
    return Report(findings, [rule.name for rule in rules if rule.name not in failed])


def _blames_a_stage(finding: Finding) -> bool:
    return finding.pointer.startswith(("/normalizer", "/pre_tokenizer", "/decoder"))


def _witnessed(loaded: Loaded, finding: Finding) -> Finding:
    if finding.witness is None:
        return finding
    outcome = outcome_of(loaded, finding.witness)
    return replace(finding, outcome=outcome, shown_tokens=readable_tokens(loaded.description, outcome))
