"""The docs' examples run as shown, and what is generated or copied from the code is current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages
from tests.needs import unavailable
from tests.serving import ROOT
from tokenloupe import limits
from tokenloupe.inputs.preparation import PREPARATIONS
from tokenloupe.inputs.reader import FORMATS

DOCUMENTS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [
    pytest.param(block, id=path.name)
    for path in DOCUMENTS
    for block in re.findall(r"```console\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("block", BLOCKS)
def test_an_example_prints_what_it_shows(block, tmp_path):
    shell = shutil.which("sh") or unavailable("The examples need a POSIX shell.")
    environment = os.environ | {"PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]}
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        printed = subprocess.run(
            [shell, "-c", command], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        pattern = ".*".join(map(re.escape, shown.strip().split("...")))
        assert re.fullmatch(pattern, printed.stdout.strip(), re.DOTALL), printed.stdout + printed.stderr


def test_generated_pages_are_current():
    assert [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text] == []


def test_every_format_step_and_limit_is_documented():
    inputs, limits_page = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("inputs.md", "limits.md"))
    assert [name for name in (*FORMATS, *PREPARATIONS) if f"| `{name}` |" not in inputs] == []
    counts = [f"{value:,} " for name, value in vars(limits).items() if name.endswith(("_CHARACTERS", "_TOKENS"))]
    assert [count for count in counts if count not in limits_page] == []


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http)([^)#]+)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
