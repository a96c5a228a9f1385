"""Diff of two models: their readings, their other files, and their formats."""

import json

import pytest

from tests.folder_faults import FOLDER_FAULTS, folder_fault
from tokenloupe.analysis.diff import diff
from tokenloupe.opening import read_path, reopen

BASE = "generation-eos-misses-turn-end"


def with_config(source, **settings):
    config = json.loads(source.files["tokenizer_config.json"]) | settings
    return reopen(source, files={**source.files, "tokenizer_config.json": json.dumps(config).encode()})


def test_a_prefix_space_in_the_config_is_another_tokenizer():
    plain = with_config(folder_fault("pad-is-eos", "healthy"), tokenizer_class="GPT2Tokenizer")
    spaced = with_config(plain, add_prefix_space=True)
    found = diff(plain, spaced, ["cat"])
    assert found.verdict == "careful" and found.examples[0].first != found.examples[0].second
    assert diff(reopen(spaced, "file"), spaced).as_json()["readings"] == ["file", "transformers"]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("pad-is-eos", [("pad_token", "<|endoftext|>", "<|pad|>")]),
        ("pad-beyond-embedding", [("embedding rows", 311, 312)]),
        (
            BASE,
            [("eos_token_id in config.json", 310, 312), ("eos_token_id in generation_config.json", 310, [310, 312])],
        ),
    ],
)
def test_the_other_files_are_compared(name, rows):
    found = diff(folder_fault(name, "broken"), folder_fault(name, "healthy"))
    assert (found.verdict, found.changes.model_settings) == ("yes", rows)


def test_another_end_token_needs_care():
    source = folder_fault(BASE, "healthy")
    assert diff(source, with_config(source, eos_token="<|endoftext|>")).verdict == "careful"


def test_a_template_is_compared_by_what_it_renders():
    source = folder_fault(BASE, "healthy")
    template = source.files["chat_template.jinja"]
    commented, other = (
        diff(source, reopen(source, files={**source.files, "chat_template.jinja": lead + template}))
        for lead in (b"{# note #}", b"Hello")
    )
    assert commented.changes.model_settings[0][0] == "chat template" and not commented.examples
    assert other.examples[0].values[1] == "Hello" + other.examples[0].values[0]


def test_spelling_out_special_tokens_is_a_change():
    source = folder_fault(BASE, "healthy")
    assert any("<|" in each.text for each in diff(source, with_config(source, split_special_tokens=True)).examples)


def test_a_folder_is_the_same_as_its_file_though_the_file_names_no_pad_token():
    folder = folder_fault("pad-is-eos", "healthy", "file")
    assert diff(read_path(FOLDER_FAULTS / "pad-is-eos/healthy/tokenizer.json"), folder).verdict == "same"


def test_files_that_only_transformers_loads_alike_are_not_the_same():
    found = diff(*(folder_fault("added-token-only-in-config", twin) for twin in ("broken", "healthy")))
    assert found.verdict == "yes" and "`tokenizer.json` files differ" in found.sentence


def test_a_sentencepiece_model_is_compared_with_its_conversion():
    name = "spm-dummy-prefix-ignored"
    found = diff(
        read_path(FOLDER_FAULTS / name / "broken/tokenizer.model"), folder_fault(name, "broken"), ["river is cold"]
    )
    assert (found.examples[0].first, found.examples[0].second) == ([309, 275, 291, 276], [277, 291, 276])
