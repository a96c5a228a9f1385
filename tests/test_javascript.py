"""The browser's pure modules have tests of their own, in tests/js."""

import shutil
import subprocess

from tests.needs import unavailable
from tests.serving import ROOT


def test_node_passes_them():
    node = shutil.which("node") or unavailable("These tests need Node.js.")
    files = sorted(ROOT.glob("tests/js/*.test.js"))
    ran = subprocess.run([node, "--test", *files], capture_output=True, encoding="utf-8")
    assert files and ran.returncode == 0, ran.stdout
