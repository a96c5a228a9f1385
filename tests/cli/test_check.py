import errno
import os

import pytest

from tests.builders import as_bytes, library, wordlevel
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


FIX = ("check", "otsl", "--fix", "unseen-text-raises", "--output")


def test_another_file_is_overwritten_only_with_force(tmp_path):
    notes = tmp_path / "notes.json"
    notes.write_text("mine")
    refused = run(*FIX, notes)
    assert (refused.exit_code, "--force" in refused.stderr, notes.read_text()) == (2, True, "mine")
    assert run(*FIX, notes, "--force").exit_code == 0
    assert library(notes.read_bytes()).encode("x").ids[0] == 1
    assert list(tmp_path.iterdir()) == [notes]


def test_force_does_not_overwrite_the_original(tmp_path):
    original = tmp_path / "otsl.json"
    original.write_bytes(bundled()["otsl"].data)
    assert run("check", original, "--fix", "unseen-text-raises", "--output", original, "--force").exit_code == 2
    assert original.read_bytes() == bundled()["otsl"].data


def test_a_full_disk_is_named_and_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    output = tmp_path / "fixed.json"
    output.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    failed = run(*FIX, output, "--force")
    assert (failed.exit_code, os.strerror(errno.ENOSPC) in failed.stderr) == (2, True)
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


def test_each_fix_is_shown_with_its_grade():
    [report] = json_lines("check", "otsl")
    grades = {finding["rule"]: [fix["grade"] for fix in finding["fixes"]] for finding in report["findings"]}
    assert (grades["unseen-text-raises"], grades["padding-saved"]) == (["safe"], ["unsafe"])
    printed = run("check", "otsl").stdout
    assert ("    Safe. No id moves" in printed, "    Changes what a trained model sees." in printed) == (True, True)


def test_among_several_fixes_none_is_picked_unasked(tmp_path):
    original, output = tmp_path / "t.json", tmp_path / "fixed.json"
    original.write_bytes(as_bytes(wordlevel("") | {"vocab": {"?": 0, "a": 2, "b": 3, "c": 3, "d": 4}}))
    refused = run("check", original, "--fix", "duplicate-id", "--output", output)
    assert (refused.exit_code, "--fix duplicate-id:2" in refused.stderr, output.exists()) == (2, True, False)
    assert run("check", original, "--fix", "duplicate-id:3", "--output", output).exit_code == 2
    assert "With --fix duplicate-id:2: Move `b` to id 1." in run("check", original).stdout
    for number, ids in ((1, [3, 1]), (2, [1, 3])):
        assert run("check", original, "--fix", f"duplicate-id:{number}", "--output", output, "--force").exit_code == 0
        assert list(map(library(output.read_bytes()).token_to_id, "bc")) == ids
