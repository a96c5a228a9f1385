"""Running every rule over a tokenizer."""

from collections.abc import Callable
from dataclasses import replace

import orjson

from tokenloupe import workers
from tokenloupe.analysis.probes import outcome_of
from tokenloupe.config.load_errors import NotATokenizer, Unloadable
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.parsing import read_document
from tokenloupe.config.source import Source
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import SEVERITIES, Finding, Report, readable_tokens
from tokenloupe.doctor.lost_entries import put_entries_back
from tokenloupe.doctor.rules import RULES
from tokenloupe.doctor.rules.loading import does_not_load


def examine(
    source: Source, cancel: workers.Cancel | None = None, on_progress: Callable[[float], None] | None = None
) -> Report:
    """Raises `Refusal` only for a file that is not even JSON, or that the library hangs on."""
    try:
        workers.describe(source, cancel)
    except Unloadable as problem:
        return workers.run_plain(_examine_unloadable, source.data, problem, cancel=cancel)
    except NotATokenizer as problem:
        try:
            orjson.loads(source.data.removeprefix(b"\xef\xbb\xbf"))
        except ValueError:
            raise problem from None
        return Report(
            [replace(found, rule=does_not_load.name) for found in does_not_load.check(None, Unloadable(str(problem)))]
        )
    return workers.run(examine_loaded, source, cancel=cancel, on_progress=on_progress)


def _examine_unloadable(data: bytes, problem: Unloadable) -> Report:
    document = read_document(data)[1]
    findings = [replace(found, rule=does_not_load.name) for found in does_not_load.check(document, problem)]
    if problem.pointer.startswith("/model/merges/") and (restoring := put_entries_back(document)):
        findings[0] = findings[0].with_fixes(restoring)
    return Report(findings)


def examine_loaded(loaded: Loaded) -> Report:
    examined = Examined(loaded)
    findings = [
        _witnessed(
            loaded, replace(found, rule=rule.name).with_fixes([fix for fix in found.fixes if fix.patch or fix.files])
        )
        for rule in RULES.values()
        if rule is not does_not_load
        for found in rule.check(examined)
    ]
    findings.sort(key=lambda finding: list(SEVERITIES).index(finding.severity))
    failed = {finding.rule for finding in findings}
    return Report(findings, [name for name in RULES if name not in failed])


def _witnessed(loaded: Loaded, finding: Finding) -> Finding:
    if finding.witness is None:
        return finding
    outcome = outcome_of(loaded, finding.witness)
    return replace(finding, outcome=outcome, shown_tokens=readable_tokens(loaded.description, outcome))
