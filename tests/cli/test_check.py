import pytest

from tests.builders import library
from tests.commands import json_lines, run
from tokenloupe.config.find import bundled


def test_check_reports_in_the_documented_shape_and_exits_by_severity():
    [report] = json_lines("check", "otsl")
    assert {"rule", "severity", "message", "pointer", "witness", "fixable"} <= set(report["findings"][0])
    assert (report["findings"][0]["pointer"], "duplicate-id" in report["passed"]) == ("/model/unk_token", True)
    assert (run("check", "otsl").exit_code, run("check", "protein").exit_code) == (1, 0)


@pytest.mark.parametrize(("content", "status"), [('{"a": 0}', 1), ('{"model": {"type": "BPE"}}', 1), ("{", 2)])
def test_json_that_does_not_load_is_a_finding(tmp_path, content, status):
    (tmp_path / "t.json").write_text(content)
    assert run("check", tmp_path / "t.json").exit_code == status


def test_a_fix_goes_only_to_the_output(tmp_path):
    original, output = tmp_path / "otsl.json", tmp_path / "fixed.json"
    original.write_bytes(bundled()["otsl"].data)
    fix = ("check", original, "--fix", "unseen-text-raises")
    assert [
        run(*fix).exit_code,
        run(*fix, "--output", original).exit_code,
        run(*fix, "--output", output).exit_code,
    ] == [2, 2, 0]
    assert original.read_bytes() == bundled()["otsl"].data
    assert library(output.read_bytes()).encode("x").ids[0] == 1
    assert (run("diff", original, "otsl").exit_code, run("diff", original, output).exit_code) == (0, 1)
    assert json_lines("diff", original, output)[0]["renumbered"] == []
