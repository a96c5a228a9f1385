import json
import shutil

from tests.commands import run
from tests.folder_faults import FOLDER_FAULTS

BROKEN = FOLDER_FAULTS / "generation-eos-misses-turn-end" / "broken"
FIX = ("--fix", "generation-never-stops", "--output")


def test_a_finding_names_its_file():
    result = run("check", BROKEN, "--json")
    first = json.loads(result.stdout)["findings"][0]
    assert (result.exit_code, first["file"], first["pointer"]) == (1, "generation_config.json", "/eos_token_id")


def test_a_fixed_model_is_written_as_a_folder(tmp_path):
    assert run("check", BROKEN, *FIX, tmp_path / "fixed").exit_code == 0
    written, original = (
        {file.name: file.read_bytes() for file in path.iterdir()} for path in (tmp_path / "fixed", BROKEN)
    )
    assert json.loads(written.pop("generation_config.json")) == {"eos_token_id": [312, 310]}
    assert written == {name: data for name, data in original.items() if name != "generation_config.json"}
    assert [path.name for path in tmp_path.iterdir()] == ["fixed"]


def test_a_folder_is_only_overwritten_with_force_and_keeps_its_other_files(tmp_path):
    for name in ("notes.txt", "config.json", "added_tokens.json"):
        (tmp_path / name).write_text("{}")
    assert run("check", BROKEN, *FIX, tmp_path).exit_code == 2
    assert (tmp_path / "config.json").read_text() == "{}"
    result = run("check", BROKEN, *FIX, tmp_path, "--force")
    assert result.exit_code == 0 and "also holds `added_tokens.json`" in result.stderr
    assert (tmp_path / "notes.txt").exists() and (tmp_path / "config.json").read_text() != "{}"


def test_the_original_is_never_overwritten(tmp_path):
    model = shutil.copytree(BROKEN, tmp_path / "model")
    for named, output in ((model, model), (model, model / "config.json"), (model / "tokenizer.json", model)):
        result = run("check", named, "--fix", "newer-spelling", "--output", output, "--force")
        assert result.exit_code == 2 and "is the original" in result.stderr


def test_a_json_path_gets_the_tokenizer_unless_the_fix_is_elsewhere(tmp_path):
    result = run("check", BROKEN, *FIX, tmp_path / "fixed.json")
    assert result.exit_code == 2 and "`generation_config.json`" in result.stderr and not list(tmp_path.iterdir())
    gap = FOLDER_FAULTS / "tiktoken-special-id-gap" / "broken"
    assert run("check", gap, "--fix", "declared-id-wrong", "--output", tmp_path / "fixed.json").exit_code == 0
    assert json.loads((tmp_path / "fixed.json").read_bytes())["added_tokens"][-1]["id"] == 266
