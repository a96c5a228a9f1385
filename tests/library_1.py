"""Asking `tokenizers` 1.x itself, in a process of its own."""

import json
import subprocess
import sys

from tests.needs import tokenizers_1

_SCRIPT = """
import json, sys
sys.path.insert(0, sys.argv[1])
from tokenizers import Tokenizer

def attempt(function, *arguments):
    try:
        return function(*arguments)
    except BaseException:
        return None

def encode(compiled, text):
    ids = compiled.encode(text).ids
    return [ids, compiled.decode(ids)]

def answer(document, texts):
    tokenizer = Tokenizer.from_str(document)
    compiled = tokenizer.compile()
    return [tokenizer.to_str(), [attempt(encode, compiled, text) for text in texts]]

documents, texts = json.load(sys.stdin)
json.dump([attempt(answer, document, texts) for document in documents], sys.stdout)
"""


def resave(documents, texts):
    """For each document, None if 1.x refuses it; else its format 2.0, and [ids, decoded] for each text."""
    command = [sys.executable, "-c", _SCRIPT, tokenizers_1()]
    finished = subprocess.run(command, input=json.dumps([documents, texts]), capture_output=True, text=True, check=True)
    return json.loads(finished.stdout)
