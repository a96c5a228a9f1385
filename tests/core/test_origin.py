import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenloupe.inputs.origin import find_origin
from tokenloupe.inputs.preparation import PREPARATIONS, prepare
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile, collect


def read(written, read_as):
    return collect(DataFile("", written.encode()), Reading(read_as))


def table(texts):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return file.getvalue()


def wrapped(text, width, between):
    return between.join(text[start : start + width] for start in range(0, len(text), width))


WRITERS = {
    "fasta": lambda texts: "".join(f">A C\r\n;AC\n{wrapped(text, 3, chr(10))}\n\n" for text in texts),
    "fastq": lambda texts: "".join(f"@read\n{text}\n+\n{'I' * len(text)}\n" for text in texts),
    "genbank": lambda texts: "".join(
        f"LOCUS       AC  9 bp\nORIGIN\n        1 {wrapped(text, 10, ' ')}\n//\n" for text in texts
    ),
    "lines": "\n".join,
    "csv": table,
    "jsonl": lambda texts: "\n".join(json.dumps({"text": text}) for text in texts),
}


@pytest.mark.parametrize("read_as", WRITERS)
@given(texts=st.lists(st.text("AC", min_size=1, max_size=12), min_size=1, max_size=4))
def test_changing_a_characters_origin_changes_just_that_character(read_as, texts):
    written = WRITERS[read_as](texts)
    records = read(written, read_as)
    for index, text in enumerate(texts):
        at = len(text) * 2 // 3
        start, end = find_origin(written, at, at + 1, (), records, index)
        changed = [*texts[:index], text[:at] + "G" + text[at + 1 :], *texts[index + 1 :]]
        assert list(read(written[:start] + "G" + written[end:], read_as).texts) == changed


@pytest.mark.parametrize(
    ("read_as", "spelled"),
    [("csv", ['""', "a", '""', "\n", "😀", "é"]), ("jsonl", ['\\"', "a", '\\"', "\\n", "\\ud83d\\ude00", "\\u00e9"])],
)
def test_an_escaped_character_leads_to_its_escape(read_as, spelled):
    written = WRITERS[read_as](['say "b"', '"a"\n😀é'])
    origins = [find_origin(written, at, at + 1, (), read(written, read_as), 1) for at in range(6)]
    assert [written[start:end] for start, end in origins] == spelled


@pytest.mark.parametrize(
    ("before", "source", "after", "steps", "stretch"),
    [
        ("straße ", "x", "x", ["upper"], (8, 9)),
        ("a a\n ", "a a", " a", ["no-whitespace", "upper"], (2, 4)),
        ("A-*.", "A", "-A*\n", ["no-gaps"], (2, 3)),
        ("Aaa.", "A", "aA", ["no-insertions"], (1, 2)),
        ("UU", "u", "U", ["u-to-t"], (2, 3)),
        ("<otsl><fcel>fcel <b>", "<fcel/>", "<nl>", ["otsl-tags"], (6, 12)),
        ("['fcel', ", "'nl'", "]", ["otsl-tags"], (6, 10)),
        ("abt  ", "abnt", " ab", ["strokes"], (9, 10)),
    ],
)
def test_a_prepared_stretch_leads_to_its_source(before, source, after, steps, stretch):
    assert find_origin(before + source + after, *stretch, steps) == (len(before), len(before + source))


@given(st.text("aUß-* \n<nl>", max_size=12), st.lists(st.sampled_from(list(PREPARATIONS)), max_size=3), st.data())
def test_any_stretch_leads_into_the_written_text(written, steps, data):
    start, end = sorted(data.draw(st.integers(0, len(prepare(written, steps)) + 1)) for _ in range(2))
    first, last = find_origin(written, start, end, steps)
    assert 0 <= first <= last <= len(written)


def test_the_middle_of_a_long_prepared_record_is_found():
    written = ">one\n" + "ac-gt\n" * 1000 + ">two\n" + "ac-gt\n" * 100_000
    start, end = find_origin(written, 200_002, 200_003, ["no-gaps", "upper"], read(written, "fasta"), 1)
    assert (start, end) == (6010 + 300_003, 6010 + 300_004)
