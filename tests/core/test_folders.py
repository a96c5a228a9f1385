"""Model folders give what transformers gives, or say why not."""

import os
import random

import pytest

from tests.builders import as_bytes, bpe, cut, pad, source
from tests.folders import END, as_json, bert, esm, gpt2, lines, safetensors, written
from tests.needs import hub
from tokenloupe import limits, workers
from tokenloupe.analysis.snippet import python_snippet
from tokenloupe.analysis.transformers_snippet import conversation_snippet
from tokenloupe.chat.encode import encode_conversation
from tokenloupe.chat.options import ChatOptions
from tokenloupe.config.formats import NeedsAnswer
from tokenloupe.config.source import Disagreement
from tokenloupe.config.zips import zip_of
from tokenloupe.errors import Refusal
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.opening import download, open_files, read_path, reopen, versions_of
from tokenloupe.pipeline.decoding import decode_both_ways
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import Options, pad_choices
from tokenloupe.pipeline.words import encode_words
from tokenloupe.render.panels.inspector import about

BITS = ["Hi", " Hi", "  ", "\n", "MKTV", "M K", "ACG", "JJ", "é", "日", "\x1c", " ,", " n't", "-------", "12345", "a"]


def ids(opened, text, **options):
    return encode(opened, text, Options(**options)).rows.ids.tolist()


def auto_tokenizer(place, **settings):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(place, trust_remote_code=False, **settings)


def assert_equals_transformers(opened, theirs):
    assert opened.reading == "transformers"
    draw = random.Random(0)
    for _ in range(40):
        text = "".join(draw.choices(BITS + theirs.all_special_tokens[:5], k=draw.randint(1, 6)))
        trace, expected = encode(opened, text), theirs(text).input_ids
        assert trace.rows.ids.tolist() == expected, text
        decoded = theirs.decode(expected, skip_special_tokens=True), theirs.decode(expected)
        assert workers.run(decode_both_ways, opened, trace.rows.ids) == decoded


def clip():
    model = bpe(["a", "a</w>", "H", "i</w>", "<|startoftext|>", END], end_of_word_suffix="</w>")
    files = {"tokenizer.json": as_bytes(model, added_tokens=[])}
    return files | {"tokenizer_config.json": as_json(tokenizer_class="CLIPTokenizer")}


FOLDERS = {
    "prefix space": (gpt2(add_prefix_space=True), {}),
    "special tokens as text": (gpt2(split_special_tokens=True), {}),
    "added in the config": (gpt2(added_tokens_decoder={"259": {"content": "ACG"}}), {}),
    "CLIP": (clip(), {}),
    "ESM-2": (esm(), {}),
    "ProtBert": (bert("LAGVMKT", do_lower_case=False), {"tokenizer_type": "bert"}),
    "DNABERT": (bert(["ACG", "CGT"], do_lower_case=False, max_len=512), {"tokenizer_type": "bert"}),
    "clean-up": (bert(",a'nt", tokenizer_class="BertTokenizer", clean_up_tokenization_spaces=True), {}),
}


@pytest.mark.parametrize("name", FOLDERS)
def test_ids_and_decoding_equal_transformers(name, tmp_path):
    files, settings = FOLDERS[name]
    assert_equals_transformers(read_path(written(files, tmp_path)), auto_tokenizer(tmp_path, **settings))


def test_a_hub_model_equals_transformers_down_to_its_ties():
    as_file = hub("google-t5/t5-small")
    opened = download("google-t5/t5-small")
    assert_equals_transformers(opened, auto_tokenizer("google-t5/t5-small"))
    assert ids(opened, "-------") != ids(as_file, "-------")
    assert (opened.facts.embedding.file, opened.facts.embedding_rows) == ("model.safetensors", 32128)


def test_special_tokens_as_text_reach_the_stages_too():
    from tokenloupe.pipeline.pieces import WHOLE, piece_texts

    opened = open_files("m", gpt2(split_special_tokens=True))
    assert workers.run(piece_texts, opened, [END], WHOLE) == ["<|", "endoftext", "|>"]


def test_both_readings_tell_of_their_difference():
    loaded = open_files("m", gpt2(add_prefix_space=True))
    as_file = reopen(loaded, "file")
    assert (ids(loaded, "Hi"), ids(as_file, "Hi"), ids(reopen(as_file, "transformers"), "Hi")) == ([257], [256], [257])
    witness = loaded.disagreement.text
    assert as_file.disagreement == Disagreement(witness, tuple(ids(as_file, witness)), tuple(ids(loaded, witness)))
    assert all("and transformers differ" in workers.describe(one).notes[0] for one in (loaded, as_file))
    assert loaded.digest != as_file.digest
    assert open_files("m", gpt2()).notes == ()


def test_saved_truncation_and_padding_are_off_as_in_a_plain_call():
    data = as_bytes(bpe("a <pad>"), truncation=cut(2), padding=pad(5, pad_id=1), added_tokens=[])
    opened = open_files("m", {"tokenizer.json": data, "tokenizer_config.json": b"{}"})
    assert (ids(opened, "aaa"), ids(reopen(opened, "file"), "aaa")) == ([0, 0, 0], [0, 0, 1, 1, 1])


def test_facts_come_from_every_file_and_outlive_an_edit():
    files = gpt2(model_max_length=64, padding_side="left") | {
        "config.json": as_json(vocab_size=7),
        "model.safetensors": safetensors(300)[:-3990],
        "chat_template.jinja": b"one",
        "additional_chat_templates/tools.jinja": b"two",
    }
    opened = open_files("m", files)
    edited = reopen(opened, "file", opened.all_files | {"tokenizer_config.json": as_json(pad_token=END)})
    assert (opened.facts.end_token, opened.facts.pad_token, edited.facts.pad_token) == (END, None, END)
    assert (opened.facts.max_length, opened.facts.padding_side) == (64, "Left")
    assert opened.facts.chat_templates == edited.facts.chat_templates == {"default": "one", "tools": "two"}
    assert opened.facts.embedding_rows == edited.facts.embedding_rows == 300
    assert "model.safetensors" not in opened.files
    card = about(opened, workers.describe(opened)).striptags()
    assert all(fact in card for fact in (f"{END}, id 258", "Pad tokenNone", "64 tokens", "300, by model.safetensors"))


def test_padding_uses_the_models_token_or_the_chosen_one_and_invents_none():
    own = open_files("m", gpt2(pad_token=END, padding_side="left"))
    assert ids(own, "Hi", pad_to=3) == [258, 258, 256]
    for without in (open_files("m", gpt2()), open_files("m", {"t.json": gpt2()["tokenizer.json"]})):
        description = workers.describe(without)
        assert ids(without, "Hi", pad_to=3) == [256]
        assert "no pad token" in Options(pad_to=3).departures(description)[0]
        assert pad_choices(description) == {END: 258}
        assert ids(without, "Hi", pad_to=3, pad_token=END) == [256, 258, 258]
    assert ids(source(bpe("a [PAD]")), "a", pad_to=2) == [0, 1]


@pytest.mark.parametrize("files", [gpt2(add_prefix_space=True), esm(), bert("MK", do_lower_case=False)])
@pytest.mark.parametrize("second", [None, "", "K"])
def test_the_snippet_reproduces_the_reading(files, second, tmp_path):
    opened = read_path(written(files, tmp_path))
    token = list(pad_choices(workers.describe(opened)))[-1]
    for options in (
        Options(),
        Options(special_tokens=False, pad_to=30, pad_token=token, padding_side="Left"),
        Options(max_length=7, truncation_side="Left", pad_to=9, pad_token=token),
        *([] if second is not None else [Options(max_length=5, stride=1, window=1)]),
    ):
        trace, scope = encode(opened, "M K Hi M M K K M", options, second), {}
        exec(python_snippet(opened, trace, options, show_paths=True), scope)
        assert (scope["ids"] if "ids" in scope else scope["encoding"].ids) == trace.rows.ids.tolist(), options


@pytest.mark.parametrize("reading", ["transformers", "file"])
def test_the_snippet_reproduces_pre_split_words(reading, tmp_path):
    opened = read_path(written(gpt2(add_prefix_space=True), tmp_path), reading=reading)
    trace, scope = encode_words(opened, ["Hi", "H i"]), {}
    exec(python_snippet(opened, trace, Options(), show_paths=True), scope)
    assert (scope["ids"] if "ids" in scope else scope["encoding"].ids) == trace.rows.ids.tolist()


def test_the_snippet_reproduces_a_conversation(tmp_path):
    template = "{{ greeting }}{{ messages[0].content }}{{ eos_token }}{{ add_generation_prompt }}"
    opened = read_path(written(gpt2(chat_template=template), tmp_path))
    conversation, scope = Conversation([{"role": "user", "content": "Hi"}]), {}
    chat = ChatOptions(generation_prompt=True, variables='{"greeting": "Oh"}')
    exec(conversation_snippet(opened, conversation, chat, show_paths=True), scope)
    assert scope["ids"] == encode_conversation(opened, conversation, chat).trace.rows.ids.tolist()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"config.json": as_json(model_type="bert")},
            "no `vocab.txt`, from which `BertTokenizer`",
        ),
        ({"config.json": as_json(model_type="t5")}, "no `spiece.model`"),
        ({"config.json": as_json(model_type="llama")}, "cannot be shown as transformers loads it"),
        ({"config.json": as_json(model_type="gpt2"), "vocab.json": as_json(a=0, b=1)}, "no `merges.txt`"),
        ({"config.json": as_json(model_type="bert"), "vocab.txt": b""}, "`vocab.txt` is empty"),
        ({"config.json": as_json(model_type="esm"), "vocab.txt": b"<unk>\n<cls>"}, "stand-in of"),
        ({"config.json": as_json(model_type="t5", tokenizer_class="ByT5Tokenizer")}, "`ByT5Tokenizer`, is written in"),
        (bert("ab", tokenizer_class="BertJapaneseTokenizer"), "`BertJapaneseTokenizer`, is written in Python"),
        (bert("ab", tokenizer_class="DNATokenizer"), "`DNATokenizer`, which is no tokenizer of transformers"),
        (
            gpt2() | {"tokenizer.json": gpt2()["tokenizer.json"][:99]},
            "`tokenizer.json` in `.*` cannot be read.*cut short",
        ),
        ({"README.md": b"", "model.safetensors": safetensors(3)}, "has no `tokenizer.json`"),
    ],
)
def test_no_stand_in_is_ever_shown(files, cause, tmp_path):
    with pytest.raises(Refusal, match=cause):
        read_path(written({"generation_config.json": b"{}"} | files, tmp_path))


def test_a_folder_with_only_a_config_names_its_class(tmp_path):
    with pytest.raises(Refusal, match="`ByT5Tokenizer`"):
        read_path(written({"tokenizer_config.json": as_json(tokenizer_class="ByT5Tokenizer")}, tmp_path))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (as_json(tokenizer_class="MyTokenizer"), "`MyTokenizer`"),
        (as_json(tokenizer_class="AutoConfig"), "`AutoConfig`"),
        (as_json(tokenizer_class="ByT5Tokenizer"), "Python alone"),
        (as_json(padding_side="up"), "ValueError"),
        (b'{"a": 1,', "`tokenizer_config.json` is damaged"),
        (b"[]", "no JSON object"),
    ],
)
def test_what_transformers_cannot_load_is_shown_as_the_file_with_the_reason(config, cause):
    files = gpt2() | {"tokenizer_config.json": config}
    opened = open_files("m", files)
    [note] = opened.notes
    assert (opened.reading, opened.data) == ("file", files["tokenizer.json"]) and cause in note
    with pytest.raises(Refusal, match=cause):
        open_files("m", files, reading="transformers")


def test_work_that_a_class_does_in_python_is_told():
    model = bpe(["<unk>", "<s>", "</s>", "▁", "a", "b"], unk_token="<unk>")
    config = as_json(tokenizer_class="CodeLlamaTokenizer", fill_token="<FILL_ME>")
    opened = open_files("m", {"tokenizer.json": as_bytes(model, added_tokens=[]), "tokenizer_config.json": config})
    assert any("does work in Python" in note and "<FILL_ME>" in note for note in opened.notes)


def test_lower_casing_an_upper_case_vocabulary_is_told():
    assert "all upper case" in open_files("m", bert(["ACG", "CGT"])).notes[-1]


def test_another_format_asks_and_keeps_the_answer():
    files = {"vocab.txt": bert(["a", "A", "b"])["vocab.txt"]}
    with pytest.raises(NeedsAnswer) as asked:
        open_files("m", {"vocab.txt": lines(["[UNK]", "[CLS]", "[SEP]", "a", "b"])})
    opened = open_files("m", files, answers={asked.value.key: "lower"})
    assert (ids(opened, "A"), ids(reopen(opened), "A")) == ([2, 5, 3], [2, 5, 3])
    assert ids(reopen(opened, answers={asked.value.key: "keep"}), "A") == [2, 6, 3]


def test_a_folder_a_zip_and_an_upload_give_one_source(tmp_path):
    files = gpt2() | {"model.safetensors": safetensors(300), "README.md": b"", "ranker.model": b"weights"}
    nested = {f"out/model/{name}": data for name, data in files.items()}
    nested |= {"out/config.json": b"{}", "out/model/checkpoint-1/tokenizer.json": b"{}"}
    (tmp_path / "m.zip").write_bytes(archive := zip_of(nested, compress=True))
    opened = [read_path(written(files, tmp_path / "m")), read_path(tmp_path / "m.zip")]
    opened += [open_files("m", nested), open_files("m", {"m.zip": archive})]
    assert len({one.digest for one in opened}) == 1
    assert opened[0].files == gpt2()
    assert read_path(tmp_path / "m/tokenizer.json").is_lone_file


def test_what_is_damaged_ambiguous_or_too_large_is_refused_by_name(tmp_path, monkeypatch):
    archive = zip_of(gpt2(), compress=True)
    with pytest.raises(Refusal, match=r"`m\.zip` is a damaged"):
        open_files("m", {"m.zip": archive[:-30]})
    with pytest.raises(Refusal, match="`a/`, `b/`"):
        open_files("m", {f"{folder}/{name}": data for folder in "ab" for name, data in gpt2().items()})
    os.truncate(written(gpt2() | {"vocab.txt": b""}, tmp_path) / "vocab.txt", limits.TOKENIZER_BYTES * 3)
    with pytest.raises(Refusal, match=r"`vocab\.txt` has 300 MB"):
        read_path(tmp_path)
    for limit, value, cause in (("FOLDER_BYTES", 100, "largest is `tokenizer.json`"), ("FOLDER_FILES", 1, "has 2 ")):
        monkeypatch.setattr(limits, limit, value)
        with pytest.raises(Refusal, match=cause):
            open_files("m", {"m.zip": archive})


def test_a_change_to_any_file_is_seen(tmp_path):
    opened = read_path(written({"tokenizer.json": gpt2()["tokenizer.json"]}, tmp_path))
    versions = [versions_of(opened)]
    for change in ({"config.json": b"{}"}, {"config.json": b"{ }"}, {"additional_chat_templates/a.jinja": b""}):
        written(change, tmp_path)
        versions.append(versions_of(opened))
    written({"train.log": b""}, tmp_path)
    assert len(set(map(str, versions))) == 4 and versions_of(opened) == versions[-1]
