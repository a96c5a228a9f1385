import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import BYTE_LEVEL, added, bpe, load, source
from tests.needs import hub
from tests.strategies import documents, texts
from tokenloupe.analysis.vocabulary.entries import entries_of, relatives
from tokenloupe.analysis.vocabulary.reach import ids_of_texts, reach_of
from tokenloupe.analysis.vocabulary.table import entries_table, search, sort_rows, vocabulary_table
from tokenloupe.config.loaded import Loaded
from tokenloupe.errors import Refusal
from tokenloupe.text import visible

MERGES = bpe("a b c ab bc abc", ["a b", "b c", "a bc"])


@given(documents.filter(lambda document: len(document["model"]["vocab"]) < 60), st.lists(texts, min_size=5, max_size=5))
def test_no_text_gives_an_entry_that_the_model_is_proved_never_to_give(document, samples):
    loaded = Loaded(json.dumps(document).encode())
    entries, reach = entries_of(loaded), reach_of(loaded)
    proved = {entries[index][1] for index, obstacle in reach.obstacles.items() if obstacle.cause == "model"}
    assert not proved & {token for ids in ids_of_texts(loaded, samples) for token in ids or ()}


def test_every_gpt2_entry_is_settled_and_each_witness_holds():
    gpt2 = hub("openai-community/gpt2")
    table = vocabulary_table(gpt2)
    reachable = table[table["reach"] == "reachable"]
    assert len(table) == 50_257 and len(reachable) > 50_200
    encoded = ids_of_texts(Loaded(gpt2.data), reachable["witness or reason"].tolist())
    assert all(token in ids for token, ids in zip(reachable["id"], encoded, strict=True))
    assert search(table, " the", "Text").iloc[0][["id", "token", "merge rank"]].tolist() == [262, "Ġthe", 6]
    assert search(table, "^ the[a-z]$", "Regex")["readable"].tolist()[:2] == [" they", " them"]
    assert search(table, "5, 7-8", "Id")["id"].tolist() == [5, 7, 8]
    with pytest.raises(Refusal, match="regex"):
        search(table, "(", "Regex")


def test_a_bpe_entrys_relatives():
    assert relatives(load(MERGES), "bc") == ([(1, "b", "c", "bc")], [(2, "a", "bc", "abc")])


def test_entries_are_found_as_the_table_spells_them_with_the_best_match_first():
    table = vocabulary_table(source(bpe("é Ã© cafÃ© Ġthere The Ġthe the Ċ Ą Â· ĠÂ· æĹ"), pre_tokenizer=BYTE_LEVEL))

    def found(query, by="Text"):
        return search(table, query, by)["token"].tolist()

    assert found("é") == ["Ã©", "é", "cafÃ©"]
    assert found("·the") == found(" the") == found("Ġthe") == ["Ġthe", "Ġthere"]
    assert found("the") == ["the", "The", "Ġthe", "Ġthere"]
    assert found("^·the$", "Regex") == ["Ġthe"]
    assert found("\ud83d") == found("(") == []
    for token, reading in zip(table["token"], table["readable"], strict=True):
        assert found(visible(reading))[0] == token


def test_sorting_covers_every_row_keeps_ties_in_order_and_puts_missing_values_last():
    table = vocabulary_table(source(MERGES, added_tokens=[added("<x>")]))
    assert sort_rows(table, "merge rank", True)["token"].tolist() == ["abc", "bc", "ab", "a", "b", "c", "<x>"]
    assert sort_rows(table, "token", False)["token"].tolist() == sorted(table["token"])
    assert sort_rows(table, "kind", True)["id"].tolist() == list(range(7))
    assert sort_rows(table, "kind", False)["id"].tolist() == [6, *range(6)]
    assert sort_rows(search(table, "z", "Text"), "token", True).empty


def test_entries_are_listed_before_their_reach_which_then_joins_the_right_rows():
    vocabulary = {"c": 2, "a b": 1, "?": 0}
    shuffled = source(
        {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"}, pre_tokenizer={"type": "WhitespaceSplit"}
    )
    listed = entries_table(shuffled)
    assert listed["token"].tolist() == ["?", "a b", "c"] and "reach" not in listed
    whole = vocabulary_table(shuffled)
    assert whole["reach"].tolist() == ["reachable", "unreachable", "reachable"]
    assert "reach" not in listed and entries_table(shuffled) is whole
