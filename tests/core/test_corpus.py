import json
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import added, bpe, cut, unigram
from tests.commands import json_lines, run
from tests.strategies import POST_PROCESSORS, documents, sides, texts
from tokenloupe import limits
from tokenloupe.analysis.corpus import seams, slabs
from tokenloupe.analysis.corpus.counting import count_batch
from tokenloupe.analysis.corpus.lookup import lookup_table
from tokenloupe.analysis.otsl import read_grid
from tokenloupe.analysis.suggestions import suggest
from tokenloupe.arrays import Strings
from tokenloupe.config.find import bundled
from tokenloupe.config.loaded import Loaded
from tokenloupe.pipeline import cuts
from tokenloupe.pipeline.encode import trace_text

per_character = st.fixed_dictionaries(
    {
        "added_tokens": st.lists(st.sampled_from([added("A"), added("[x]"), added("?")]), unique_by=str),
        "truncation": st.none() | st.builds(cut, st.integers(0, 6), st.integers(0, 2), sides),
        "post_processor": st.sampled_from(POST_PROCESSORS),
    }
).flatmap(
    lambda stages: st.sampled_from(
        [
            stages | {"model": unigram(("?", 0), ("a", -1), ("b", -2), ("<s>", 0))},
            stages | {"model": unigram(("<unk>", 0), ("a", -1), ("-", -20))},
            stages | {"model": bpe("? a b ab", unk_token="?"), "pre_tokenizer": {"type": "Whitespace"}},
            stages | {"model": bpe("a -"), "pre_tokenizer": {"type": "CharDelimiterSplit", "delimiter": "b"}},
        ]
    )
)
plain_texts = st.lists(st.sampled_from([*"aabbAxx- ?\n", "[x]", "<s>", "é"]), max_size=12).map("".join)


def as_lists(counts):
    return counts.tokens.tolist(), counts.fates.tolist(), sorted(counts.errors), counts.ids, counts.strings


@given(documents, st.lists(texts, min_size=1, max_size=5))
def test_a_batch_counts_as_its_records_do_one_by_one(document, records):
    loaded = Loaded(json.dumps(document).encode())
    traces = [trace_text(loaded, text) for text in records]
    assert as_lists(count_batch(loaded, Strings.of(records), use_table=False))[:4] == (
        [len(trace.tokens) for trace in traces],
        [list(trace.fate_counts.values()) for trace in traces],
        [row for row, trace in enumerate(traces) if trace.error],
        Counter(token for trace in traces for token in trace.tokens.ids.tolist()),
    )


@given(per_character, st.lists(plain_texts, min_size=1, max_size=6))
def test_the_lookup_table_equals_the_general_path(document, records):
    loaded, batch = Loaded(json.dumps(document).encode()), Strings.of(records)
    assert lookup_table(loaded)
    assert as_lists(count_batch(loaded, batch)) == as_lists(count_batch(loaded, batch, use_table=False))


def test_a_chromosome_is_counted_by_table_and_skipped_by_name_elsewhere():
    repeats = limits.UNCUT_CHARACTERS // 8 + 1
    fasta = ">chr1\n" + "ACGTacgt" * repeats + "\n>small\nA\n"
    by_table, by_library = json_lines("profile", "nucleotide", "grascii", "-", stdin=fasta)
    assert (by_table["tokens"], by_table["fates"]["unknown"]) == (5 * repeats + 1, 4 * repeats)
    assert (by_library["records"], by_library["characters"]) == (2, 1)
    assert by_library["skipped"]["first"][0]["name"] == "chr1"
    printed = run("profile", "grascii", "-", stdin=fasta)
    assert printed.exit_code == 1
    assert printed.stdout.startswith("grascii skipped 1 of 2 records. Its counts lack:\n  chr1: it has a stretch")


def assert_same_in_slabs(document, text, slab):
    loaded, record = Loaded(json.dumps(document).encode()), Strings.of([text])
    whole = as_lists(count_batch(loaded, record, use_table=False))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "RECORD_CHARACTERS", 1)
        patch.setattr(slabs, "SLAB_CHARACTERS", slab)
        patch.setattr(cuts, "PART_CHARACTERS", 1)
        patch.setattr(seams, "WINDOW_CHARACTERS", 12)
        assert as_lists(count_batch(loaded, record, use_table=False)) == whole


@given(documents, st.lists(texts, min_size=1, max_size=6).map(" a ".join))
def test_a_long_record_counts_in_slabs_as_it_does_whole(document, text):
    assert_same_in_slabs(document, text, slab=3)


def test_a_record_past_the_limit_of_one_call_is_counted_with_or_without_a_place_to_cut(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 10)
    monkeypatch.setattr(limits, "UNCUT_CHARACTERS", 20_000)
    monkeypatch.setattr(slabs, "SLAB_CHARACTERS", 10_000)
    document = {"model": unigram(("?", 0), ("a", -1), ("ab", -1)), "pre_tokenizer": {"type": "Whitespace"}}
    records = Strings.of(["ab" * 10_000, "ab " * 30_000, "ab" * 10_001])
    counts = count_batch(Loaded(json.dumps(document).encode()), records)
    assert (counts.tokens.tolist(), list(counts.skipped)) == ([10_000, 30_000, 0], [2])


@given(
    st.integers(0, 10**6), st.sampled_from(["AC", "ACG", "AAAAAAC", "ACx"]), st.sampled_from([{}, {"unk_token": "?"}])
)
def test_a_bpe_counts_one_piece_in_slabs_as_it_does_whole(seed, letters, settings):
    draw = random.Random(seed)
    entries, merges = ["A", "C", "G"], []
    for _ in range(12):
        left, right = draw.choices(entries, k=2)
        if left + right not in entries:
            entries.append(left + right)
            merges.append(f"{left} {right}")
    draw.shuffle(merges)
    document = {
        "model": bpe(" ".join(["?", *entries]), merges, **settings),
        "truncation": cut(50, 0, draw.choice(["Left", "Right"])),
    }
    assert_same_in_slabs(document, "".join(draw.choices(letters, k=400)), slab=40)


def test_a_genome_under_a_bpe_needs_no_call_of_its_whole_length(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 10)
    monkeypatch.setattr(limits, "UNCUT_CHARACTERS", 10_000)
    monkeypatch.setattr(slabs, "SLAB_CHARACTERS", 3_000)
    loaded = Loaded(json.dumps({"model": bpe("A C AC CC ACC", ["C C", "A C", "A CC"])}).encode())
    genome = "".join(random.Random(0).choices("AC", k=50_000))
    assert count_batch(loaded, Strings.of([genome])).ids == Counter(loaded.bare.encode(genome).ids)


def test_a_seam_that_only_seems_safe_is_not_used(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 10)
    monkeypatch.setattr(slabs, "SLAB_CHARACTERS", 1_010)
    # Which repeats pair up depends on where the run began, far outside any window.
    model = bpe("A C G T N AC ACG ACGT ACGTN ACGTNACGTN", ["A C", "AC G", "ACG T", "ACGT N", "ACGTN ACGTN"])
    loaded = Loaded(json.dumps({"model": model}).encode())
    for lead in range(10):
        text = "N" * lead + "ACGTN" * 1_000
        assert count_batch(loaded, Strings.of([text])).ids == Counter(loaded.bare.encode(text).ids)


def test_one_failing_record_does_not_fail_its_batch():
    lines = "<nl><nl>\n<nl>x\x1b\n" + "<nl>" * 513
    [profile] = json_lines("profile", "otsl", "-", stdin=lines)
    assert (profile["records"], profile["tokens"], profile["lengths"]) == (3, 516, [[2, 1], [513, 1]])
    assert {fate: count for fate, count in profile["fates"].items() if count} == {
        "token": 2060,
        "failed": 2,
        "truncated": 4,
    }
    assert [record["name"] for record in profile["worst"]] == ["line 2", "line 3"]
    printed = run("profile", "otsl", "-", stdin=lines)
    assert printed.exit_code == 0 and "Records that fail: 1" in printed.stdout and "\x1b" not in printed.stdout


def test_records_longer_than_the_padding_are_listed():
    [profile] = json_lines(
        "profile", "grascii", "-", "--read-as", "grascii", "--prepare", "strokes", stdin="abt a\nbgbgbgbgbgb b\n"
    )
    assert profile["over_padding"]["first"] == [{"name": "b", "detail": "13 tokens"}]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("nucleotide", "ACGTacg", ["Upper-case: 43% → 0% of characters unknown"]),
        ("nucleotide", "ACGTRY", []),
        ("otsl", "<fcel>12<nl>", ["Keep only OTSL tags: 17% → 0% of characters failed"]),
        ("otsl", "no tags", []),
        ("protein", "The last week", ["Upper-case: 77% → 0% of characters unknown"]),
        ("grascii", "abt", ["Grascii form to strokes: 100% → 0% of characters unknown"]),
        ("protein", "M" * 60 + "\nKT", ["Join the lines: 2 lines of one length look like one wrapped sequence"]),
    ],
)
def test_a_step_is_suggested_only_when_it_helps(name, text, expected):
    source = bundled()[name]
    assert [found.sentence for found in suggest(Loaded(source.data), [text], source.about.preparations)] == expected


def grid_of(letters):
    tags = {"C": "<fcel>", "L": "<lcel>", "U": "<ucel>", "X": "<xcel>", "/": "<nl>"}
    return read_grid(trace_text(Loaded(bundled()["otsl"].data), "".join(map(tags.get, letters))), 100)[0]


@pytest.mark.parametrize(
    ("letters", "broken"),
    [
        ("CLC/UXC/", {}),
        ("CC/UL/", {(1, 1): [1]}),
        ("CL/CU/", {(1, 1): [2]}),
        ("CC/CX/", {(1, 1): [3]}),
        ("CU/", {(0, 1): [4]}),
        ("C/L/", {(1, 0): [5]}),
        ("CC/C/CC", {(1, 0): [6], (2, 1): [6]}),
    ],
)
def test_each_otsl_rule_is_marked_at_its_cell(letters, broken):
    cells = {(row, column): cell for row, line in enumerate(grid_of(letters)) for column, cell in enumerate(line)}
    assert {place: cell.broken for place, cell in cells.items() if cell.broken} == broken


def test_otsl_cells_merge():
    first = grid_of("CLC/UXC/")[0][0]
    assert (first.columns, first.rows) == (2, 2)
