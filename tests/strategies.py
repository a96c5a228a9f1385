"""Random tokenizers and awkward texts over a shared small alphabet, so that they meet often."""

from hypothesis import strategies as st

from tests.builders import BYTE_LEVEL, added, bpe, cut, pad, swap, unigram, wordlevel, wordpiece
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

LETTERS = ["a", "b", "c", "é", "▁", " ", "Ġ"]
FRAGMENTS = [*"aabbc  A-1\n\r\x04\u200béﬁİ日😀ㄱㅏ", "e\u0301", "\u0323", "abc", "<s>", "[x]", "  "]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)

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
]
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
]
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
        st.sampled_from(["<s>", "[x]", "A", "c-"]),
        normalized=rarely,
        lstrip=rarely,
        rstrip=rarely,
        single_word=rarely,
        special=st.booleans(),
    ),
    max_size=3,
    unique_by=lambda token: token["content"],
)
sides = st.sampled_from(["Left", "Right"])


def _sequence(key, steps):
    chosen = st.lists(st.sampled_from(steps), max_size=3)
    return chosen.map(lambda steps: {"type": "Sequence", key: steps} if steps else None)


documents = st.fixed_dictionaries(
    {
        "model": models,
        "added_tokens": added_tokens,
        "normalizer": _sequence("normalizers", NORMALIZERS),
        "pre_tokenizer": _sequence("pretokenizers", PRE_TOKENIZERS),
        "post_processor": st.sampled_from(POST_PROCESSORS),
        "truncation": st.none() | st.builds(cut, st.integers(8, 11), st.integers(0, 1), sides),
        "padding": st.none() | st.builds(pad, st.integers(1, 12), sides),
    }
)
