import bz2
import gzip
import io
import lzma

import pyarrow
import pyarrow.parquet
import pytest
from Bio.SeqIO.FastaIO import SimpleFastaParser

from tokenloupe.errors import Refusal
from tokenloupe.inputs.formats import sequences
from tokenloupe.inputs.preparation import is_wrapped_sequence, prepare
from tokenloupe.inputs.reader import Reader, Reading


def read(data, name="", most_bytes=None, **reading):
    data = data.encode() if isinstance(data, str) else data
    reader = Reader(io.BytesIO(data), Reading(**reading), name, most_bytes=most_bytes)
    return reader.format, [tuple(record) for record in reader]


def parquet(**columns):
    output = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), output)
    return output.getvalue()


GENBANK = """LOCUS       first   12 bp    DNA     linear
DEFINITION  Made up.
FEATURES             Location/Qualifiers
     source          1..12
ORIGIN
        1 acgtacgtac GT
//
LOCUS       second   4 bp    DNA     linear
ORIGIN
        1 ttga
//
"""
DICTIONARY = "# Page 1\nabt about it\n? m^adm\tmacadam\n*2 bg big one\ndt debt\nbtn between\n"
SEQUENCES = [
    (
        "fasta",
        ">one x\nMKT-ay\nIAK*\n;note\n>none\n>two\nACGT\n#ACGT\n# a note\n",
        [("one x", "MKT-ayIAK*"), ("none", ""), ("two", "ACGT#ACGT")],
    ),
    ("fasta", "ACGTACGT\n>one\nGGCC\n", [("(no header)", "ACGTACGT"), ("one", "GGCC")]),
    (
        "fastq",
        "@one\nACGT\nac\n+\n@III\nII\n@none\n\n+\n\n@two\nN\n+two\n!\n",
        [("one", "ACGTac"), ("none", ""), ("two", "N")],
    ),
    ("genbank", GENBANK, [("first", "acgtacgtacGT"), ("second", "ttga")]),
    ("genbank", "1 acgtacgtac gtacgtacgt\n  21 acg\n", [("ORIGIN", "acgtacgtacgtacgtacgtacg")]),
    (
        "grascii",
        DICTIONARY,
        [("about it", "abt"), ("macadam", "m^adm"), ("big one", "bg"), ("debt", "dt"), ("between", "btn")],
    ),
    (
        "doctags",
        "<doctag><otsl><fcel>a<fcel><otsl><ched>b<nl></otsl><nl></otsl>\n<chart><loc_1></chart><table><ecel/></table>\n",
        [("table 1", "<fcel>a<fcel><nl>"), ("table 2", "<ched>b<nl>"), ("table 3", "<ecel/>")],
    ),
    (
        "doctags",
        "<doclang><index><corn/><nl/></index><index class='x'/><tabular><corn/>a<ched/>b<nl/></tabular></doclang>\n",
        [("table 1", "<corn/><nl/>"), ("table 2", "<corn/>a<ched/>b<nl/>")],
    ),
    ("json", '[\n {\n "id": 7,\n "text": "a"\n },\n {"text": "b"}\n]\n', [("7", "a"), ("row 2", "b")]),
    ("jsonl", '{"id": 7, "text": "a\\n"}\n{"text": ["fcel"]}\n', [("7", "a\n"), ("row 2", '["fcel"]')]),
]
SAVED_AS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zstd": lambda text: pyarrow.compress(text.encode(), "zstd", asbytes=True),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big-endian, in gzip": lambda text: gzip.compress(("\ufeff" + text).encode("utf-16-be")),
    "utf-32": lambda text: text.encode("utf-32"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(("format", "text", "records"), SEQUENCES, ids=[case[0] for case in SEQUENCES])
def test_a_format_is_recognised_and_read_however_it_was_saved(format, text, records, saved_as):
    assert read(SAVED_AS[saved_as](text)) == (format, records)


@pytest.mark.parametrize("name", ["peptides.csv", ""])
@pytest.mark.parametrize(
    "table",
    [
        "id,sequence,score\na,NA,1.5\nb,,2\nc, K ,3\n",
        "\ufeffID;Sequence;Score\r\na;NA;1,5\r\nb;;2\r\nc; K ;3\r\n",
        "id\tsequence\tscore\n\na\tNA\t1\n\t\t\nb\t\t2\nc\t K \t3",
        "Peptides, as of May\n\nid,sequence,score\na,NA,1\nb,,2\nc, K ,3\n",
        'Sequence,,\n,,\n"id","sequence","score"\na,"NA",1\nb,,2\nc," K ",3\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, name):
    assert read(table, name) == ("csv", [("a", "NA"), ("b", ""), ("c", " K ")])


@pytest.mark.parametrize(
    ("table", "column", "texts"),
    [
        ("label,body\ntext,hello\nimage,a cat\n", "body", ["hello", "a cat"]),
        ("word\nhello\ntext\nfoo\n", None, ["hello", "text", "foo"]),
        ("id,sequence\n1,ACD,\n2,KLM,\n", None, ["ACD", "KLM"]),
        ("Sequences\nid,aa\n1,ACD\n2,KLM\n", "aa", ["ACD", "KLM"]),
        ("Sequences\n\npeptide\nACD\nKLM\n", "peptide", ["ACD", "KLM"]),
        ("My peptides\n\npep\nACD\nKLM\n", "pep", ["ACD", "KLM"]),
        ("Peptides, as of May\nid,sequence\n1,ACD\n", "sequence", ["ACD"]),
        ("tags\na;b\nc;d\n", None, ["a;b", "c;d"]),
        ("text\na|b|c\nd|e|f\n", None, ["a|b|c", "d|e|f"]),
        ('text\n"a,b;c"\nd;e\nf\n', None, ["a,b;c", "d;e", "f"]),
        ("text\nHello, you\nBye, now\n", None, ["Hello, you", "Bye, now"]),
        ("Report\nid;aa\n1;ACD\n", "aa", ["ACD"]),
        ("sep=;\nid;text\n1;a,b\n", None, ["a,b"]),
        (
            "What kind of thing is it,Say so in your own words\ntext,hello\nimage,cat\n",
            "Say so in your own words",
            ["hello", "cat"],
        ),
        ('id\ttext\n1\t"So"\n2\t"Hello" and "bye"\n', None, ['"So"', '"Hello" and "bye"']),
        ('id,text\n1,"Hello" and "bye"\n2,"a,b"\n', None, ['"Hello" and "bye"', "a,b"]),
        ('id\ttext\n1\t"say ""hi"""\n2\t"def f():\n\treturn"\n', None, ['say "hi"', "def f():\n\treturn"]),
        ("review\nfoo\ntext,more\nbar\nbaz\n", None, ["foo", "text,more", "bar", "baz"]),
        ("a,b\n1,x;text\n2,y;z\n", "b", ["x;text", "y;z"]),
        ("gene|name\na|b\nc|d\n", "gene|name", ["a|b", "c|d"]),
        ("text,text\na,b\n", "text (column 2)", ["b"]),
        ("review\nGood; very\nBad; awful\n", None, ["Good; very", "Bad; awful"]),
        ('id, text\n1, "a, b"\n2, c\n', None, ["a, b", "c"]),
        ('id\ttext\n1\t"Hello\n2\tbye"\n', None, ['"Hello', 'bye"']),
        ('id\ttext\n1\t"two\nlines"\n', None, ["two\nlines"]),
        (",text\n0,a\n1,b\n", None, ["a", "b"]),
    ],
)
def test_the_header_is_told_from_titles_and_data(table, column, texts):
    assert [text for _, text in read(table, "table.csv", column=column)[1]] == texts


def test_joined_fasta_files_keep_their_records():
    assert read("\ufeff>a\nACGT\n\0\ufeff>b\nGGCC\n\0") == ("fasta", [("a", "ACGT"), ("b", "GGCC")])


@pytest.mark.parametrize("ending", ["", ";a comment\n", "\0"])
def test_no_whitespace_at_the_end_of_a_fasta_line_is_sequence(ending):
    for space in filter(str.isspace, map(chr, range(0x3001))):
        assert read(f">a\nAC{space}\nGT\n{ending}", "a.fasta") == ("fasta", [("a", "ACGT")]), repr(space)


@pytest.mark.parametrize("block", [1, 7, 1000])
def test_fasta_reads_as_biopython_reads_it_wherever_a_block_ends(monkeypatch, block):
    monkeypatch.setattr(sequences, "_BLOCK_CHARACTERS", block)
    fasta = ">a b \nAC GT\nac\t\n\n>é>\n>c\nA>C\n >d\nGG"
    assert read(fasta, "a.fasta")[1] == list(SimpleFastaParser(io.StringIO(fasta)))


def test_a_column_is_chosen_by_name():
    assert read("a;b\n1;007\n", column="B") == ("csv", [("row 1", "007")])
    data = parquet(name=["x", "y"], body=["NA", None], n=[1, 2])
    assert (
        read(gzip.compress(data), column="body") == read(data, column="body") == ("parquet", [("x", "NA"), ("y", "")])
    )


@pytest.mark.parametrize(
    "text",
    [
        "> Is this FASTA?\nNo\n",
        "> quoted\n> twice\n\nAnd a reply of several words.\n",
        "> Title\n------------------------------\n",
        "@property\ndef f(): pass\n+\n",
        "1 apple\n2 banana\n3 cherry\n",
        "Hello, text\nand, more\n",
        ">>> print(name)\nAAAAAAAAAAAAAAAAAAAAAAAA\n",
        "> Which class?\nAbstractSingletonProxyFactory\n",
        "|id|text|\n|---|---|\n|1|a|\n",
        "text,label=load()\nx,y=f(text)\n",
        "int a;\ntext;\nfoo;\n",
        '{"text": "one object"}\n',
        "Tables start with <otsl> and hold <fcel>.\n",
        "the end\nand so\nof course\nit is\nto be\nin time\n",
        "MKTAYIAKQR\r\nQISFVKSHFS \r\n",
    ],
)
def test_what_is_not_unmistakable_is_taken_whole(text):
    assert read(text) == ("text", [("text", text)])


def test_lines_drop_only_their_ends():
    assert read(" a \r\n\nb\x0c\u2028c", read_as="lines")[1] == [
        ("line 1", " a "),
        ("line 2", ""),
        ("line 3", "b\x0c\u2028c"),
    ]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", {}, "empty"),
        (gzip.compress(b""), {}, "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", {}, "binary"),
        (b"caf\xe9", {}, "not UTF-8"),
        (gzip.compress(bytes(range(1, 128)) * 9000)[:-400], {}, "cut off"),
        (gzip.compress(b"A" * 5_000_000), {"most_bytes": 1000}, "unpacks to more"),
        ("@one\nACGT\n+\nIIII\n@two\nACGT\n+\nII", {}, "cut off or damaged after the record `one`"),
        (GENBANK[:-8], {}, "cut off"),
        (parquet(text=["a"])[:-20], {}, "cut off"),
        ('{"text": "b', {"read_as": "jsonl"}, r"no records.* not JSON.* \(line 1\)"),
        ('[{"text": "a"},\n{"text": "b', {}, "Line 2 is not JSON"),
        ('["a"]\n["b"]', {"read_as": "json"}, "Line 2.*JSON Lines"),
        (b"PK\3\4\0\0 and no more", {}, "not a whole Excel workbook"),
        (parquet(text=["a"]), {"read_as": "csv"}, "Read it as Parquet"),
        ("a", {"encoding": "rot13"}, "no encoding"),
        ("seq,text\n1,a\n", {}, "Choose one of `seq`, `text`"),
        ("a,b\n1,2\n", {"read_as": "csv"}, "Choose one of `a`, `b`"),
        ("just some words\n", {"read_as": "fasta"}, "not FASTA"),
        ("just some words\n", {"read_as": "genbank"}, "no records"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause(data, options, cause):
    with pytest.raises(Refusal, match=cause):
        read(data, **options)


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("upper", "acgT", "ACGT"),
        ("no-whitespace", "AC G\r\nT", "ACGT"),
        ("no-gaps", "M-K*.T*-", "MK*T"),
        ("no-insertions", "MkK.-T", "MK-T"),
        ("u-to-t", "AUgu", "ATgt"),
        ("otsl-tags", "<loc_1><fcel>a b<lcel/>\n<nl />", "<fcel><lcel><nl>"),
        ("otsl-tags", '["fcel", "nl"]\n', "<fcel><nl>"),
        ("otsl-tags", "<corn/>a<ched/><nl/>", "<corn><ched><nl>"),
        ("strokes", "abt", "A-B-T"),
        ("strokes", "aband-m zo^o( what", "A-B-A-NT-M S-O-^-O what"),
    ],
)
def test_preparation(step, text, expected):
    assert prepare(text, [step]) == expected


def test_wrapped_sequence_is_told_from_a_list_of_peptides():
    assert is_wrapped_sequence("A" * 60 + "\r\n" + "C" * 60 + "\r\nGG\r\n")
    assert not is_wrapped_sequence("MKTAYIAKQR\nQISFVKSHFSRQLEERLGLIEVQ\nAPILSR")


@pytest.mark.parametrize(
    ("format", "template"),
    [("fasta", ">a\n{0}\n"), ("fastq", "@a\n{0}\n+\n{0}\n"), ("jsonl", '{{"text": "{0}"}}\n{{"text": ""}}\n')],
)
def test_a_long_first_record_does_not_hide_the_format(format, template):
    sequence = "ACGT" * (50_000 if format == "jsonl" else 500_000)
    found, records = read(template.format(sequence))
    assert (found, records[0][1]) == (format, sequence)
