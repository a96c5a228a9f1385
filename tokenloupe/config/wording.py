"""One plain sentence for each kind of step, with its settings filled in."""

from collections.abc import Callable

from tokenloupe.config.steps import Json, Step
from tokenloupe.text import quoted

_BEHAVIOURS = {
    "Removed": "removes each match",
    "Isolated": "makes each match a piece of its own",
    "MergedWithPrevious": "keeps each match with the piece before it",
    "MergedWithNext": "keeps each match with the piece after it",
    "Contiguous": "makes each run of matches a piece of its own",
}
_PREPEND = {
    "always": ", adds one at the start of each piece",
    "first": ", adds one at the start of the text",
    "never": "",
}


def _pattern(settings: Json) -> str:
    pattern = settings["pattern"]
    return quoted(pattern["String"]) if "String" in pattern else f"the regex {quoted(pattern['Regex'], 60)}"


def _replace(settings: Json) -> str:
    if not settings["content"]:
        return f"Deletes {_pattern(settings)}."
    return f"Replaces {_pattern(settings)} with {quoted(settings['content'])}."


def _bert_normalizer(settings: Json) -> str:
    accents = settings["lowercase"] if settings["strip_accents"] is None else settings["strip_accents"]
    doings = [
        (settings["clean_text"], "drops control characters"),
        (settings["handle_chinese_chars"], "puts spaces around Chinese characters"),
        (accents, "strips accents"),
        (settings["lowercase"], "lower-cases"),
    ]
    sentence = ", ".join(doing for switched_on, doing in doings if switched_on) or "does nothing"
    return sentence[0].upper() + sentence[1:] + "."


def _strip(settings: Json) -> str:
    sides = " and ".join(side for side, key in (("start", "strip_left"), ("end", "strip_right")) if settings[key])
    return f"Removes whitespace from the {sides}." if sides else "Does nothing, as neither side is set."


def _byte_level(settings: Json) -> str:
    start = "Adds a space at the start, then s" if settings["add_prefix_space"] else "S"
    splits = "plits into words that keep the space before them, and s" if settings["use_regex"] else ""
    return f"{start}{splits}pells each byte as one visible character: a space becomes `Ġ`."


def _metaspace(settings: Json) -> str:
    splits = ", and splits before each" if settings["split"] else ""
    return f"Writes each space as {quoted(settings['replacement'])}{_PREPEND[settings['prepend_scheme']]}{splits}."


def _split(settings: Json) -> str:
    matched = ("everything but " if settings["invert"] else "") + _pattern(settings)
    return f"Splits on {matched} and {_BEHAVIOURS[settings['behavior']]}."


def _template(settings: Json) -> str:
    items = (item.get("SpecialToken", {}).get("id", "the text") for item in settings["single"])
    return "Lays the tokens out as " + " ".join(item if item == "the text" else quoted(item) for item in items) + "."


def _surround(settings: Json) -> str:
    trims = " It also trims spaces off the offsets." if settings.get("trim_offsets") else ""
    return f"Puts {quoted(settings['cls'][0])} before the text and {quoted(settings['sep'][0])} after it.{trims}"


_SENTENCES: dict[str, dict[str, str | Callable[[Json], str]]] = {
    "normalizer": {
        "NFC": "Joins a letter and its accents into one character where Unicode has one.",
        "NFD": "Takes accented letters apart into the letter and its accents.",
        "NFKC": "Replaces variants such as `ﬁ` with plain characters, and joins letters with their accents.",
        "NFKD": "Replaces variants such as `ﬁ` with plain characters, and takes accents apart from letters.",
        "Lowercase": "Lower-cases every letter.",
        "StripAccents": "Removes combining accents.",
        "Nmt": "Removes control characters and turns unusual spaces into plain ones.",
        "Precompiled": "Applies SentencePiece's table, which replaces variants and removes control characters.",
        "ByteLevel": "Spells each byte as one visible character: a space becomes `Ġ`.",
        "Prepend": lambda settings: f"Puts {quoted(settings['prepend'])} before the text.",
        "BertNormalizer": _bert_normalizer,
        "Replace": _replace,
        "Strip": _strip,
    },
    "pre_tokenizer": {
        "Whitespace": "Splits into runs of letters and runs of punctuation, and removes the whitespace.",
        "WhitespaceSplit": "Splits at whitespace and removes it.",
        "BertPreTokenizer": "Splits at whitespace, which it removes, and around each punctuation mark.",
        "UnicodeScripts": "Splits wherever the writing system changes, and removes spaces at the start.",
        "CharDelimiterSplit": lambda settings: f"Splits at {quoted(settings['delimiter'])} and removes it.",
        "Digits": lambda settings: f"Splits off each {'digit' if settings['individual_digits'] else 'number'}.",
        "FixedLength": lambda settings: f"Splits after every {settings['length']} characters.",
        "Punctuation": lambda settings: f"Splits on punctuation and {_BEHAVIOURS[settings['behavior']]}.",
        "ByteLevel": _byte_level,
        "Metaspace": _metaspace,
        "Split": _split,
    },
    "model": {
        "BPE": "Starts from single characters and merges neighbours, in the order of its list of merges.",
        "Unigram": "Picks, of all ways to spell a piece with its entries, the one with the best total score.",
        "WordPiece": "Takes the longest entry that fits, from left to right, and never backs up.",
        "WordLevel": "Looks each piece up whole.",
    },
    "post_processor": {
        "BertProcessing": _surround,
        "RobertaProcessing": _surround,
        "TemplateProcessing": _template,
        "ByteLevel": lambda settings: (
            "Trims spaces off the offsets." if settings["trim_offsets"] else "Inserts nothing and changes nothing."
        ),
    },
    "decoder": {
        "ByteLevel": "Turns the visible spelling of bytes back into text.",
        "ByteFallback": "Turns runs of byte tokens such as `<0xE6>` back into characters.",
        "Fuse": "Joins the tokens with nothing between them.",
        "CTC": "Drops repeated tokens and padding, and turns the word delimiter into a space.",
        "Metaspace": lambda settings: f"Turns {quoted(settings['replacement'])} back into a space.",
        "WordPiece": lambda settings: (
            f"Joins tokens that start with {quoted(settings['prefix'])} to the one before, and spaces the rest."
        ),
        "BPEDecoder": lambda settings: f"Turns the word ending {quoted(settings['suffix'])} into a space.",
        "Strip": lambda settings: (
            f"Cuts up to {settings['start']} {quoted(settings['content'])} off the start of each token, "
            f"and {settings['stop']} off its end."
        ),
        "Replace": _replace,
    },
}


ABSENT = {
    "added_tokens": "There are none, so all of the text goes through the steps below.",
    "normalizer": "There is none, so letter case, accents and spacing stay exactly as typed.",
    "pre_tokenizer": "There is none, so the model gets each stretch of text as one piece, spaces and all.",
    "truncation": "There is none, so a text of any length keeps all its tokens.",
    "post_processor": "There is none, so no special tokens are put around the text.",
    "padding": "There is none, so the encoding is as long as its tokens.",
    "decoder": "There is none, so decoding joins the tokens with spaces.",
}
"""What it means that a tokenizer lacks a stage."""


def what_it_does(step: Step) -> str:
    sentence = _SENTENCES[step.stage].get(step.kind, "")
    return sentence if isinstance(sentence, str) else sentence(step.settings)
