"""Edits on a base, each checked against the library."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from tokenloupe.build.applying import build
from tokenloupe.build.by_hand import checked_edit_from, pipeline_json
from tokenloupe.build.consequences import cut_words, embedding_sentence, new_findings
from tokenloupe.build.edits import AddStep, AddTokens, Insert, Pad, Truncate, with_edit
from tokenloupe.build.first_change import first_change
from tokenloupe.build.normalizers import STEPS, can_be_normalizer
from tokenloupe.config.find import bundled
from tokenloupe.config.runtime import Runtime
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine
from tokenloupe.errors import Refusal
from tokenloupe.inputs.preparation import PREPARATIONS, prepare

FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)


def words(vocabulary, **parts):
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"}
    return Source("words", json.dumps({"pre_tokenizer": {"type": "Whitespace"}, "model": model, **parts}).encode())


def library(source):
    return Tokenizer.from_str(source.data.decode())


def built(base, *edits):
    result = build(base, edits)
    assert [applied.problem for applied in result.applied if applied.problem] == []
    return library(result.source)


def by_hand(source, **changes):
    return checked_edit_from(source.data, json.dumps(json.loads(pipeline_json(source.data)) | changes))


GAPPED = words({"?": 0, "a": 1, "b": 4}, added_tokens=[{"id": 3, "content": "<x>", **FLAGS}])


@pytest.mark.parametrize("base", [*bundled().values(), GAPPED], ids=lambda base: base.name)
def test_added_tokens_get_free_ids_and_move_none(base):
    before = library(base).get_vocab()
    after = built(base, AddTokens(("Q7", "Q8")), AddTokens(("<new>",), special=True))
    vocabulary = after.get_vocab()
    assert before.items() < vocabulary.items()
    assert len(set(vocabulary.values())) == len(before) + 3
    after.no_padding()
    ids = after.encode("Q7<new>Q8", add_special_tokens=False).ids
    assert ids == [vocabulary[token] for token in ("Q7", "<new>", "Q8")]
    assert "<new>" not in after.decode(ids) and "Q7" in after.decode(ids)


def test_naming_a_special_token_again_keeps_it_special_and_says_so():
    result = build(bundled()["nucleotide"], (AddTokens(("<s>",)),))
    assert library(result.source).decode([1]) == ""
    assert "keeps its id, 1" in result.applied[0].remarks[0]


def test_a_token_that_the_normalizer_would_hide_is_matched_as_typed():
    base = words({"?": 0}, normalizer={"type": "Prepend", "prepend": "▁"})
    assert 1 in built(base, AddTokens(("xy",))).encode("axyb").ids


@pytest.fixture(scope="module")
def with_step():
    return {step: built(bundled()["nucleotide"], AddStep(step)) for step in STEPS}


@given(st.sampled_from(STEPS), st.text("ACGTUacgtuxn-.* \n\t\x1c\x85\u2003"))
def test_a_step_in_the_normalizer_does_what_the_preparation_does(with_step, step, text):
    assert with_step[step].normalizer.normalize_str(text) == prepare(text, [step])


def test_only_some_steps_can_be_normalizers():
    assert [step for step in PREPARATIONS if not can_be_normalizer(step)] == ["otsl-tags", "strokes"]
    assert "No normalizer" in build(bundled()["grascii"], (AddStep("strokes"),)).applied[0].problem


def test_steps_run_in_their_order_and_before_the_files_own():
    assert built(bundled()["grascii"], AddStep("upper"), AddStep("u-to-t")).normalizer.normalize_str("x-u") == "S-T"


def test_upper_casing_covers_the_vocabularys_other_letters():
    assert built(words({"?": 0, "ЖÉ": 1}), AddStep("upper")).encode("жé").ids == [1]


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("name", bundled())
def test_added_tokens_still_match_after_a_step(name, step):
    before, after = library(bundled()[name]), built(bundled()[name], AddStep(step))
    text = "".join(token.content for token in before.get_added_tokens_decoder().values())
    assert after.encode(text).ids == before.encode(text).ids


def test_truncation_padding_and_inserted_tokens_are_set():
    edits = Insert(("<s>",), ("<end>",)), Truncate(4, "Left"), Pad("<pad>", 6, "Left")
    after = built(bundled()["nucleotide"], *edits)
    assert after.encode("ACGT").tokens == ["<pad>", "<pad>", "<s>", "G", "T", "<end>"]
    assert built(bundled()["grascii"], Insert(), Pad()).encode("A-B").tokens == ["A", "B"]


def test_inserting_keeps_the_type_ids_that_the_model_knows():
    assert set(built(bundled()["grascii"], Insert(("<s>",))).encode("A", "B").type_ids) == {0}


def test_a_setting_made_twice_in_a_row_is_one_edit():
    assert with_edit((Truncate(4),), Truncate(5)) == (Truncate(5),)


def test_a_hand_edit_holds_only_what_changed_and_knows_what_it_was_written_over():
    base, step = bundled()["grascii"], AddStep("upper")
    assert by_hand(base) is None
    edit = by_hand(build(base, (step,)).source, normalizer=None)
    assert [change.pointer for change in edit.changes] == ["/normalizer"]
    assert built(base, step, edit).normalizer is None
    without_step = build(base, (edit,))
    assert without_step.source is base
    assert "written over another `normalizer`" in without_step.applied[0].problem


def test_a_hand_edit_can_mend_a_file_that_does_not_load_and_cannot_break_one():
    broken = words({"?": 0}, normalizer={"type": "lowercase"})
    assert built(broken, by_hand(broken, normalizer={"type": "Lowercase"}), AddTokens(("a",))).encode("A").ids == [1]
    with pytest.raises(Refusal, match="Lowercase"):
        by_hand(bundled()["protein"], normalizer={"type": "lowercase"})


def test_a_token_that_cuts_up_words_is_shown_doing_so():
    base = words({"?": 0, "thing": 1, "th": 2})
    edit = AddTokens(("ing",))
    after = build(base, (edit,)).source
    [cut] = cut_words(base, after, [edit])
    assert (cut.word, cut.before, cut.after) == ("thing", ["thing"], ["th", "ing"])
    assert "hidden-by-added-token" in [finding.rule for finding in new_findings(examine(base), examine(after))]
    assert "needs 4 embedding rows" in embedding_sentence(base, after)
    whole = AddTokens(("ing",), single_word=True)
    assert cut_words(base, build(base, (whole,)).source, [whole]) == []


def test_the_shown_stretch_holds_the_first_change():
    base = bundled()["nucleotide"]
    (old, new), differ = first_change([base, build(base, (AddStep("upper"),)).source], "A" * 500 + "c")
    assert differ and (old.chips[-1].id, new.chips[-1].spelling, new.length) == (0, "C", 501)


def test_a_special_token_added_to_a_conversion_matches_as_it_will_in_the_file():
    base = Source("converted", words({"?": 0}).data, runtime=Runtime(encode_special_tokens=True))
    result = build(base, (AddTokens(("<x>",), special=True),)).source
    assert [chip.id for chip in first_change([result], "<x>")[0][0].chips] == [1]


def test_a_file_in_format_2_is_edited_in_format_1():
    model = {"type": "BPE", "byte_level": False, "vocab": {"a": 0}, "merges": []}
    base = Source("new", json.dumps({"version": "2.0", "model": model}).encode())
    assert built(base, AddTokens(("x",))).encode("ax").ids == [0, 1]
