import json

from tests.builders import BYTE_LEVEL, added, bpe, load, source
from tokenloupe.analysis.explanation import explain
from tokenloupe.cli.explained import explained_json
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.stages import Part


def test_stages_are_written_as_json_itself_would_write_every_field():
    model = bpe('a b ab " Ã © Ġ', ["a b"])
    settings = {"normalizer": {"type": "Lowercase"}, "pre_tokenizer": BYTE_LEVEL, "added_tokens": [added("<x>")]}
    loaded, trace = load(model, **settings), encode(source(model, **settings), 'Ab "é\\<x>\n😀')

    def fields(item):
        if not isinstance(item, Part):
            return vars(item)
        return {name: getattr(item, name) for name in Part.__annotations__} | {"fate": item.fate.label}

    expected = json.dumps(explain(loaded, trace).stages, default=fields)
    assert "".join(explained_json(loaded, trace)).startswith(f'"stages": {expected}, "pieces": [{{')
