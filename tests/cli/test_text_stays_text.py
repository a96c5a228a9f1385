import re

import pytest

from tests import hostile
from tests.commands import run


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize(
    "command",
    [
        "encode FIRST RECORDS --explain",
        "profile FIRST RECORDS",
        "check FIRST",
        "diff FIRST SECOND",
        "encode FIRST ABSENT",
    ],
)
def test_no_command_passes_a_terminal_escape_on(tmp_path, command, as_json):
    files = {"FIRST": hostile.tokenizer(), "SECOND": hostile.tokenizer("2"), "RECORDS": hostile.RECORDS}
    paths = {name: tmp_path / f"{name}{hostile.FILE_NAME}" for name in (*files, "ABSENT")}
    for name, data in files.items():
        paths[name].write_bytes(data)
    output = run(*(paths.get(word, word) for word in command.split()), *as_json, color=True).output
    assert "planted" in output
    # Our own styles are all of the form ESC [ digits m, and none of them is plain red.
    own_styles = r"\x1b\[(?!31m\x9b|31m\.)[\d;]+m"
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", re.sub(own_styles, "", output))
