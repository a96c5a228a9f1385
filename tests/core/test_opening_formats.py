"""Other formats as sources."""

import json
import shutil
import subprocess
from dataclasses import replace

import sentencepiece

from tests.commands import run
from tests.folders import written
from tests.format_files import sentencepiece_model
from tests.needs import unavailable
from tokenloupe.analysis.snippet import python_snippet
from tokenloupe.config.model_files import MODEL_FILE_PATTERN, is_model_file
from tokenloupe.config.packing import as_download, pack, unpack
from tokenloupe.opening import conversion_difference, open_files
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options

TEXT = "the cat  sat <s>"


def test_a_conversion_is_stored_downloaded_and_reproduced(tmp_path, monkeypatch):
    model = sentencepiece_model()
    opened = unpack("m", pack(open_files("m", {"my pieces.bin": model})))
    monkeypatch.chdir(written(dict([as_download(opened)]), tmp_path))
    trace, scope = encode(opened, TEXT), {}
    exec(python_snippet(opened, trace, Options(), show_paths=False), scope)
    expected = sentencepiece.SentencePieceProcessor(model_proto=model).encode(TEXT)
    assert trace.rows.ids.tolist() == scope["encoding"].ids == expected
    assert opened.runtime.exact_scores and as_download(opened) == ("tokenizer.json", opened.data)


def test_a_wrong_conversion_is_caught_on_the_users_text(monkeypatch):
    opened = open_files("m", {"m.model": sentencepiece_model()})
    assert conversion_difference(opened, TEXT) is None
    wrong = replace(opened, files={"m.model": sentencepiece_model(model_type="char")})
    assert conversion_difference(wrong, "", TEXT).startswith("sentencepiece gives `the·cat")
    monkeypatch.setattr("tokenloupe.cli.tokenizer_options.find", lambda *_: wrong)
    assert "sentencepiece gives `the·cat" in run("encode", "m.model", "--text", TEXT).stderr


def test_javascript_chooses_the_same_files():
    node = shutil.which("node") or unavailable("This test needs Node.js.")
    names = [
        "vocab.txt",
        "é 1.gguf",
        "additional_chat_templates/a.jinja",
        "a/vocab.txt",
        "a.py",
        "vocab.txt\n",
        ".a.model",
    ]
    chooser = f"name => RegExp({json.dumps(MODEL_FILE_PATTERN)}).test(name)"
    script = f"console.log(JSON.stringify({json.dumps(names)}.filter({chooser})))"
    chosen = json.loads(subprocess.run([node, "-e", script], capture_output=True, check=True).stdout)
    assert chosen == list(filter(is_model_file, names)) == names[:3]
