"""The fields of a tokenizer.json. Only the library decides what loads; these say what is wrong with the rest."""

from dataclasses import dataclass
from typing import Any

from tokenloupe.config.shapes import Choice, ListOf, MapOf, Nullable, Pair, Record, Shape, Value, fits
from tokenloupe.config.steps import SEQUENCE_KEYS, Json


def _whole_number(bits: int, expected: str) -> Value:
    return Value(expected, lambda value: type(value) is int and 0 <= value < 2**bits)


ID = _whole_number(32, f"a whole number from 0 to {2**32 - 1:,}")
_COUNT = _whole_number(64, "a whole number, 0 or more, of up to 19 digits")
_TEXT = Value("a string", lambda value: isinstance(value, str))
_FLAG = Value("true or false", lambda value: isinstance(value, bool))
_CHARACTER = Value("one character", lambda value: isinstance(value, str) and len(value) == 1)
_NUMBER = Value("a number", lambda value: type(value) in (int, float))
_SHARE = Value("a number from 0 to 1", lambda value: type(value) in (int, float) and 0 <= value <= 1)
_LIST = Value("a list", lambda value: isinstance(value, list))
_IDS = Value("an object of tokens and ids", lambda value: isinstance(value, dict))
_PIECES = Value("a list of [piece, score]", lambda value: isinstance(value, list))
PIECE = Pair("a [piece, score] pair", _TEXT, _NUMBER)

_SIDE = Choice(("Left", "Right"))
_SEQUENCE = Choice(("A", "B"))
_PREPEND = Choice(("always", "first", "never"))
_BEHAVIOUR = Choice(("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"))
_TOKEN_AND_ID = Pair("a [token, id] pair", _TEXT, ID)
_PLAIN = Record()


@dataclass(frozen=True)
class Schema:
    kinds: dict[str, dict[str, Record]]
    """For the model and each stage of steps, the fields of each type."""
    parts: dict[str, Shape]
    """The other top-level fields."""


def _schema(format_2: bool) -> Schema:
    def defaulted(required: dict[str, Shape], optional: dict[str, Shape], **fields: tuple[Shape, Any]) -> Record:
        """Format 2.0 may leave these `fields` out. Each comes with its usual value."""
        shapes = {key: shape for key, (shape, _) in fields.items()}
        usual = {key: value for key, (_, value) in fields.items()}
        return Record(required, optional | shapes, usual) if format_2 else Record(required | shapes, optional, usual)

    regex = Record({"pattern": _TEXT}, {"syntax": _TEXT}) if format_2 else _TEXT
    pattern = Choice(keys={"String": _TEXT, "Regex": regex})
    replace = Record({"pattern": pattern, "content": _TEXT})
    byte_level = defaulted({}, {"use_regex": _FLAG}, add_prefix_space=(_FLAG, False), trim_offsets=(_FLAG, True))
    metaspace = Record(
        {"replacement": _CHARACTER},
        {
            "prepend_scheme": _PREPEND,
            "str_rep": Nullable(_TEXT),
            "split": Nullable(_FLAG),
            "add_prefix_space": Nullable(_FLAG),
        },
        {"replacement": "▁"},
    )
    off, on = (_FLAG, False), (_FLAG, True)
    marks: dict[str, Shape] = {"sep": _TOKEN_AND_ID, "cls": _TOKEN_AND_ID}
    in_model: dict[str, Shape] = {"byte_level": _FLAG} if format_2 else {}
    affixes = ("unk_token", "continuing_subword_prefix", "end_of_word_suffix")
    kinds: dict[str, dict[str, Record]] = {
        "normalizer": {
            **dict.fromkeys(("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"), _PLAIN),
            "BertNormalizer": Record(
                dict.fromkeys(("clean_text", "handle_chinese_chars", "lowercase"), _FLAG),
                {"strip_accents": Nullable(_FLAG)},
                {"clean_text": True, "handle_chinese_chars": True},
            ),
            "Precompiled": Record({"precompiled_charsmap": _TEXT}),
            "Prepend": Record({"prepend": _TEXT}),
            "Replace": replace,
            "Strip": Record({"strip_left": _FLAG, "strip_right": _FLAG}),
        },
        "pre_tokenizer": {
            **dict.fromkeys(("Whitespace", "WhitespaceSplit", "BertPreTokenizer", "UnicodeScripts"), _PLAIN),
            "ByteLevel": byte_level,
            "CharDelimiterSplit": Record({"delimiter": _CHARACTER}),
            "Digits": defaulted({}, {}, individual_digits=off),
            "FixedLength": Record(optional={"length": _COUNT}),
            "Metaspace": metaspace,
            "Punctuation": Record(optional={"behavior": _BEHAVIOUR}),
            "Split": defaulted({"pattern": pattern}, {}, behavior=(_BEHAVIOUR, "Isolated"), invert=off),
        },
        "model": {
            "BPE": Record(
                {"vocab": _IDS, "merges": _LIST},
                {"dropout": Nullable(_SHARE), **in_model}
                | dict.fromkeys(affixes, Nullable(_TEXT))
                | dict.fromkeys(("fuse_unk", "byte_fallback", "ignore_merges"), Nullable(_FLAG)),
                {"merges": [], "dropout": None},
            ),
            "Unigram": Record({"vocab": _PIECES}, {"unk_id": Nullable(_COUNT), "byte_fallback": _FLAG, **in_model}),
            "WordPiece": Record(
                {
                    "vocab": _IDS,
                    "unk_token": _TEXT,
                    "continuing_subword_prefix": _TEXT,
                    "max_input_chars_per_word": Nullable(_COUNT) if format_2 else _COUNT,
                },
                in_model,
                {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
            ),
            "WordLevel": Record({"vocab": _IDS, "unk_token": _TEXT}, in_model),
        },
        "post_processor": {
            "BertProcessing": Record(marks),
            "ByteLevel": byte_level,
            "RobertaProcessing": defaulted(marks, {}, trim_offsets=on, add_prefix_space=off),
            "TemplateProcessing": _template(format_2),
        },
        "decoder": {
            **dict.fromkeys(("ByteFallback", "Fuse"), _PLAIN),
            "BPEDecoder": Record({"suffix": _TEXT}),
            "ByteLevel": byte_level,
            "CTC": Record({"pad_token": _TEXT, "word_delimiter_token": _TEXT, "cleanup": _FLAG}),
            "Metaspace": metaspace,
            "Replace": replace,
            "Strip": defaulted({"content": _CHARACTER}, {}, start=(_COUNT, 0), stop=(_COUNT, 0)),
            "WordPiece": Record({"prefix": _TEXT, "cleanup": _FLAG}, usual={"prefix": "##", "cleanup": True}),
        },
    }
    for stage, key in SEQUENCE_KEYS.items():
        kinds[stage]["Sequence"] = Record({key: _LIST})

    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), off)
    truncation = defaulted(
        {"max_length": _COUNT},
        {"direction": _SIDE},
        strategy=(Choice(("LongestFirst", "OnlyFirst", "OnlySecond")), "LongestFirst"),
        stride=(_COUNT, 0),
    )
    padding = defaulted(
        {"strategy": Choice(("BatchLongest",), {"Fixed": _COUNT})},
        {"pad_to_multiple_of": Nullable(_COUNT)} | ({"pad_id": ID, "pad_token": _TEXT} if format_2 else {}),
        direction=(_SIDE, "Right"),
        pad_type_id=(ID, 0),
    )
    parts: dict[str, Shape] = {
        "version": Choice(("1.0", "2.0")),
        "added_tokens": ListOf(defaulted({"id": ID, "content": _TEXT}, {}, **flags)),
        "truncation": Nullable(truncation),
    }
    if format_2:
        settings: dict[str, Shape] = {"replacement": _CHARACTER, "prepend": _PREPEND, "whitespace_match": _TEXT}
        parts |= {
            "piece_normalizer": Nullable(Record({"type": _TEXT}, settings)),
            "role_to_token": Nullable(MapOf(_TEXT)),
        }
    else:
        padding = Record(padding.required | {"pad_id": ID, "pad_token": _TEXT}, padding.optional, padding.usual)
    return Schema(kinds, parts | {"padding": Nullable(padding)})


def _template(format_2: bool) -> Record:
    if format_2:
        items = ListOf(Record(optional={"seq": _SEQUENCE, "ids": ListOf(ID), "type_id": ID}))
        return Record(optional={"single": items, "pair": items})
    names: dict[str, Shape] = {"Sequence": _SEQUENCE, "SpecialToken": _TEXT}
    items = ListOf(Choice(keys={key: Record({"id": name, "type_id": ID}) for key, name in names.items()}))
    token = Record({"id": _TEXT, "ids": ListOf(ID), "tokens": ListOf(_TEXT)})
    return Record({"single": items, "pair": items, "special_tokens": MapOf(token)})


FORMAT_1, FORMAT_2 = _schema(False), _schema(True)


def likeliest_kind(kinds: dict[str, Record], written: Json) -> str | None:
    """What an object without a known `type` was meant to be, going by its fields."""

    def evidence(kind: str) -> tuple[int, int, int]:
        record = kinds[kind]
        found = {key: key for key in record.fields if key in written} | record.misspellings(written)
        fitting = sum(fits(record.fields[key], written[spelled]) for key, spelled in found.items())
        return len(found) + fitting, -len(record.required.keys() - found), -len(record.fields)

    best = max(kinds, key=evidence)
    return best if evidence(best)[0] else None
