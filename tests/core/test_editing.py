"""A change to a model holds when transformers loads its files again."""

import json

import pytest

from tests.folder_faults import folder_fault, ids_from_transformers, settings_of
from tokenloupe.editing.edited import NoEffect, edited
from tokenloupe.editing.operations import put
from tokenloupe.opening import open_files, reopen

TOOL = {"id": 312, "content": "<|new|>", "special": True} | dict.fromkeys(
    ("single_word", "lstrip", "rstrip", "normalized"), False
)


def test_a_new_token_is_listed_wherever_the_others_are():
    source = folder_fault("added-token-only-in-config", "healthy")
    source = reopen(source, files={**source.files, "added_tokens.json": b'{"<|tool|>": 311}'})
    changed = edited(source, [put("/added_tokens/-", TOOL)]).source
    assert settings_of(changed, "tokenizer_config.json")["added_tokens_decoder"]["312"]["content"] == "<|new|>"
    assert settings_of(changed, "added_tokens.json") == {"<|tool|>": 311, "<|new|>": 312}
    assert ids_from_transformers(changed, "yes<|new|>") == [284, 312]


def test_a_setting_of_the_class_is_used_where_there_is_one():
    source = folder_fault("vocab-txt-newline-entry", "healthy")
    result = edited(source, [put("/normalizer/lowercase", False), put("/model/vocab/Cat", 62)])
    config = settings_of(result.source, "tokenizer_config.json")
    assert config == {"tokenizer_class": "BertTokenizer", "do_lower_case": False} and not result.notes
    assert result.source.files["vocab.txt"].endswith(b"river\nCat\n")
    assert ids_from_transformers(result.source, "Cat cat") == [2, 62, 59, 3]


def test_a_class_that_would_ignore_the_change_is_replaced_and_its_defaults_kept():
    source = folder_fault("vocab-txt-newline-entry", "healthy")
    swap = {"type": "Replace", "pattern": {"String": "dog"}, "content": "cat"}
    result = edited(source, [put("/normalizer", swap)])
    assert ids_from_transformers(result.source, "the dog") == [2, 58, 59, 3]
    assert result.source.facts.special_tokens == source.facts.special_tokens
    assert "token_type_ids" in settings_of(result.source, "tokenizer_config.json")["model_input_names"]
    assert "`BertTokenizer` would ignore" in result.notes[0]


def test_a_change_that_transformers_will_not_follow_is_refused():
    files = folder_fault("pad-is-eos", "healthy").files
    source = open_files("mine", files)
    unlisted = [token for token in json.loads(source.data)["added_tokens"] if token["content"] != "<|pad|>"]
    with pytest.raises(NoEffect):
        edited(source, [put("/added_tokens", unlisted)])


def test_files_are_edited_by_name_and_the_rest_keep_their_bytes():
    source = folder_fault("pad-is-eos", "broken")
    edits = {"tokenizer_config.json": [put("/pad_token", "<|pad|>")], "chat_template.jinja": b"{{ 1 }}"}
    changed = edited(source, [], edits).source
    assert (changed.facts.pad_token, changed.facts.chat_templates) == ("<|pad|>", {"default": "{{ 1 }}"})
    assert changed.files["tokenizer.json"] == source.files["tokenizer.json"]
