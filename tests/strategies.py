"""Random tokenizers and awkward texts over a shared small alphabet, so that they meet often."""

from hypothesis import strategies as st

from tests.builders import BYTE_LEVEL, added, bpe, cut, pad, swap, unigram, wordlevel, wordpiece
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

LETTERS = ["a", "b", "c", "é", "▁", " ", "Ġ"]
FRAGMENTS = [*"aabbc  A-1\n\r\x04\u200béﬁİ日😀ㄱㅏ", "e\u0301", "\u0323", "abc", "<s>", "[x]", "  ", "?", "'"]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
# Half of them keep to characters that every model here may know.
long_texts = st.one_of(
    st.lists(st.sampled_from(fragments), min_size=5, max_size=40).map("".join)
    for fragments in ([*FRAGMENTS, "a b", "c a", "c-"], [*"aabbc  ", "ab ", "c a", "<s>", "A"])
)

NORMALIZERS = [
    *({"type": kind} for kind in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt")),
    {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True},
    {"type": "Strip", "strip_left": True, "strip_right": True},
    {"type": "Strip", "strip_left": False, "strip_right": True},
    {"type": "Prepend", "prepend": "▁"},
    swap(" ", "▁"),
    swap("abc", "c"),
    swap("b", ""),
    swap("ab", "b a"),
    swap(" {2,}", " ", "Regex"),
    swap("a+(?=b)", "", "Regex"),
    swap(r"\s+", " ", "Regex"),
    swap("(?<=a) ", "c", "Regex"),
]


def split(pattern, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def metaspace(scheme, splits):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}


def template(single, pair):
    """As in "[CLS] A [SEP]:1", where the number is a type id."""

    def item(word):
        name, _, type_id = word.partition(":")
        return {"Sequence" if name in "AB" else "SpecialToken": {"id": name, "type_id": int(type_id or 0)}}

    tokens = {"[CLS]": ([900], ["[CLS]"]), "[SEP]": ([901], ["[SEP]"]), "[TWO]": ([902, 903], [" x", "y"])}
    return {
        "type": "TemplateProcessing",
        "single": [*map(item, single.split())],
        "pair": [*map(item, pair.split())],
        "special_tokens": {name: {"id": name, "ids": ids, "tokens": words} for name, (ids, words) in tokens.items()},
    }


ONLY_BYTES = BYTE_LEVEL | {"use_regex": False}
LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
CL100K = r"'(?i:[sdmt]|ll)|[^\r\n\p{L}\p{N}]?+\p{L}++|(?>\p{N}{1,3})| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++\z|\s+(?!\S)|\s"
PRE_TOKENIZERS = [
    *({"type": kind} for kind in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer", "UnicodeScripts")),
    BYTE_LEVEL,
    BYTE_LEVEL | {"add_prefix_space": True},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False},
    {"type": "Digits", "individual_digits": True},
    {"type": "CharDelimiterSplit", "delimiter": "c"},
    {"type": "Split", "pattern": {"String": "-"}, "behavior": "Removed", "invert": False},
    {"type": "Punctuation", "behavior": "Isolated"},
    {"type": "Punctuation", "behavior": "MergedWithNext"},
    {"type": "Digits", "individual_digits": False},
    {"type": "FixedLength", "length": 3},
    ONLY_BYTES,
    ONLY_BYTES | {"add_prefix_space": True},
    metaspace("first", True),
    metaspace("always", False),
    metaspace("never", True),
    split(LLAMA_3),
    split(CL100K, "Removed", invert=True),
    split(r"\n+"),
    split("a+|c$", "MergedWithPrevious"),
    split("ab", "Removed", kind="String"),
    split(" ", "MergedWithPrevious", kind="String"),
    split("a", "Contiguous", invert=True, kind="String"),
]
POST_PROCESSORS = [
    None,
    BYTE_LEVEL,
    BYTE_LEVEL | {"trim_offsets": True},
    {"type": "BertProcessing", "sep": ["[SEP]", 901], "cls": ["[CLS]", 900]},
    {
        "type": "RobertaProcessing",
        "sep": ["</s>", 901],
        "cls": ["<s>", 900],
        "trim_offsets": True,
        "add_prefix_space": True,
    },
    template("[CLS] A [SEP]", "[CLS] A [SEP] B:1 [SEP]:1"),
    template("A:1 [TWO]:2", "B A:1 [TWO]"),
    {
        "type": "Sequence",
        "processors": [
            BYTE_LEVEL | {"trim_offsets": True, "add_prefix_space": True},
            template("[CLS] A", "[CLS] A [CLS]:1 B:1"),
        ],
    },
]
# The normalizers and pre-tokenizers of today's models.
SHAPES = {
    "GPT-2": ([], [BYTE_LEVEL]),
    "Llama 3": ([], [split(LLAMA_3), ONLY_BYTES]),
    "Qwen": ([{"type": "NFC"}], [split(LLAMA_3.replace("{1,3}", "")), ONLY_BYTES]),
    "GPT-4": ([], [split(CL100K, "Removed", invert=True), ONLY_BYTES]),
    "SmolLM2": ([], [{"type": "Digits", "individual_digits": True}, BYTE_LEVEL]),
    "Llama 2": ([{"type": "Prepend", "prepend": "▁"}, swap(" ", "▁")], []),
    "Phi-3": ([], [metaspace("first", False)]),
    "Gemma 3": ([swap(" ", "▁")], [split(" ", "MergedWithPrevious", kind="String")]),
    "Evo 2": ([], [split("", kind="String")]),
    "BERT": ([NORMALIZERS[7]], [{"type": "BertPreTokenizer"}]),
    "T5": ([{"type": "NFKC"}], [{"type": "WhitespaceSplit"}, metaspace("always", True)]),
    "XLM-R": ([{"type": "NFKC"}, NORMALIZERS[9], swap(" {2,}", "▁", "Regex")], [metaspace("always", True)]),
}
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
words = st.lists(st.sampled_from(LETTERS), min_size=1, max_size=3).map("".join)


@st.composite
def bpe_models(draw):
    prefix, suffix = draw(st.sampled_from([("", ""), ("", ""), ("##", ""), ("", "</w>"), ("##", "</w>")]))
    letters = draw(st.lists(st.sampled_from(LETTERS), unique=True, min_size=1))
    if draw(st.booleans()):
        letters += list(BYTE_CHARACTERS.values())
    forms = (before + letter + after for letter in letters for before in ("", prefix) for after in ("", suffix))
    vocabulary = list(dict.fromkeys(forms))
    mergeable, merges = vocabulary[:12], []
    for _ in range(draw(st.integers(0, 8))):
        left = draw(st.sampled_from(mergeable))
        right = draw(st.sampled_from([token for token in mergeable if token.startswith(prefix)]))
        merges.append([left, right])
        mergeable.append(left + right[len(prefix) :])
    byte_fallback = draw(st.booleans())
    extra = draw(st.lists(words, max_size=2)) + (BYTE_TOKENS[:0xE0] if byte_fallback else [])
    return bpe(
        list(dict.fromkeys(["?", *vocabulary, *mergeable, *extra])),
        merges,
        unk_token=draw(st.sampled_from(["?", "?", None, None, "absent"])),
        continuing_subword_prefix=prefix or None,
        end_of_word_suffix=suffix or None,
        fuse_unk=draw(st.booleans()),
        byte_fallback=byte_fallback,
        ignore_merges=draw(st.booleans()),
    )


@st.composite
def unigram_models(draw):
    pieces = draw(st.lists(st.tuples(words, st.sampled_from([-1.0, -2.0, -3.0, -0.1, -0.2])), max_size=12))
    byte_fallback = draw(st.booleans())
    fallback = [(token, -5.0) for token in BYTE_TOKENS[:0xE8]] if byte_fallback else []
    unk_id = draw(st.sampled_from([0, 0, None]))
    return unigram(("?", 0.0), *pieces, *fallback, unk_id=unk_id, byte_fallback=byte_fallback)


@st.composite
def word_models(draw):
    entries = draw(st.lists(words | words.map("##".__add__), unique=True, max_size=14))
    entries = draw(st.sampled_from([["?"], ["?"], []])) + entries
    if draw(st.booleans()):
        return wordlevel(entries)
    return wordpiece(entries, max_input_chars_per_word=draw(st.sampled_from([3, 100])))


models = bpe_models() | unigram_models() | word_models()
rarely = st.sampled_from([False, False, False, True])
added_tokens = st.lists(
    st.builds(
        added,
        st.sampled_from(["<s>", "[x]", "A", "c-", "?", "  ", "b a"]),
        normalized=rarely,
        lstrip=rarely,
        rstrip=rarely,
        single_word=rarely,
        special=st.booleans(),
        # On a token that normalizes to nothing, the library can loop until memory runs out.
    ).map(lambda token: token | {"normalized": False} if token["content"].isspace() else token),
    max_size=3,
    unique_by=lambda token: token["content"],
)
sides = st.sampled_from(["Left", "Right"])


def _sequence(key, steps):
    return {"type": "Sequence", key: steps} if steps else None


def with_shape(document, shape):
    normalizers, splitters = shape
    stages = {
        "normalizer": _sequence("normalizers", normalizers),
        "pre_tokenizer": _sequence("pretokenizers", splitters),
    }
    return document | stages


shapes = st.sampled_from(list(SHAPES.values())) | st.tuples(
    st.lists(st.sampled_from(NORMALIZERS), max_size=3), st.lists(st.sampled_from(PRE_TOKENIZERS), max_size=3)
)
documents = st.builds(
    with_shape,
    st.fixed_dictionaries(
        {
            "model": models,
            "added_tokens": added_tokens,
            "post_processor": st.sampled_from(POST_PROCESSORS),
            "truncation": st.none() | st.builds(cut, st.integers(8, 11), st.integers(0, 1), sides),
            "padding": st.none() | st.builds(pad, st.integers(1, 12), sides),
        }
    ),
    shapes,
)
