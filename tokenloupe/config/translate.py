"""Format 2.0, which `tokenizers` 1.x saves, as the format 1.0 that the pinned library reads."""

import re
from dataclasses import dataclass, field

from tokenloupe.config.description import ADDED_TOKEN_FLAGS
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.regex_dialects import NoCounterpart, to_oniguruma
from tokenloupe.config.steps import SEQUENCE_KEYS, Json, Stage, Step, field_name, flatten
from tokenloupe.config.undetermined import Undetermined, find_undetermined
from tokenloupe.config.vocabulary import added_token_ids, model_entries
from tokenloupe.text import quoted

_UNLIMITED = 2**31 - 1
_SPLIT_DEFAULTS = {"behavior": "Isolated", "invert": False}
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
_DEFAULTS: dict[tuple[str, str], Json] = {
    ("pre_tokenizer", "Split"): _SPLIT_DEFAULTS,
    ("pre_tokenizer", "Digits"): {"individual_digits": False},
    ("decoder", "ByteLevel"): _BYTE_LEVEL,
    ("decoder", "Strip"): {"start": 0, "stop": 0},
}
_FLAGS_OFF = dict.fromkeys(ADDED_TOKEN_FLAGS, False)
_PADDING = {"direction": "Right", "pad_to_multiple_of": None, "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"}


@dataclass
class Translation:
    document: Json
    notes: list[str] = field(default_factory=list)
    pointers: dict[str, str] = field(default_factory=dict)
    """For each step of the translation, where it came from in the user's file."""
    undetermined: Undetermined | None = None

    def relocate(self, problem: Unloadable) -> Unloadable:
        """A problem with the translation, as a problem with the user's file."""
        for translated, original in self.pointers.items():
            if (problem.pointer + "/").startswith(translated + "/"):
                message = str(problem).replace(field_name(translated), field_name(original), 1)
                return Unloadable(message, problem.pointer.replace(translated, original, 1))
        return problem


def is_format_2(document: Json) -> bool:
    return str(document.get("version", "")).startswith("2")


def translate(original: Json) -> Translation:
    model = {key: value for key, value in original["model"].items() if key != "byte_level"}
    if model.get("max_input_chars_per_word", 0) is None:
        model["max_input_chars_per_word"] = _UNLIMITED
    truncation, padding = original.get("truncation"), original.get("padding")
    added = [
        _FLAGS_OFF | {"normalized": not token.get("special")} | token for token in original.get("added_tokens") or ()
    ]
    document: Json = {
        "version": "1.0",
        "truncation": truncation and {"direction": "Right", "strategy": "LongestFirst", "stride": 0} | truncation,
        "padding": padding and _PADDING | padding,
        "added_tokens": [{key: token[key] for key in ("id", "content", *ADDED_TOKEN_FLAGS)} for token in added],
        "model": model,
    }
    result = Translation(
        document,
        ["This file is in format 2.0, from `tokenizers` 1.x. It was translated for 0.23, which gives offsets."],
    )

    stages = {
        stage: [_respelled(step, result) for step in flatten(stage, original.get(stage))] for stage in SEQUENCE_KEYS
    }
    _add_piece_normalizer(original.get("piece_normalizer"), stages, result)
    if original["model"].get("byte_level"):
        _add_byte_level(stages, result)
    for stage, steps in stages.items():
        key = SEQUENCE_KEYS[stage]
        document[stage] = {"type": "Sequence", key: [step.settings for step in steps]} if steps else None
        result.pointers |= {f"/{stage}/{key}/{index}": step.pointer for index, step in enumerate(steps)}
    return result


def _respelled(step: Step, result: Translation) -> Step:
    settings = _DEFAULTS.get((step.stage, step.kind), {}) | step.settings
    if isinstance(regex := settings.get("pattern", {}).get("Regex"), dict):
        settings["pattern"] = {"Regex": _regex(regex, step)}
    if step.kind == "TemplateProcessing":
        settings = _template(settings, result.document)
    return Step(step.stage, step.pointer, settings)


def _regex(regex: Json, step: Step) -> str:
    try:
        return regex["pattern"] if regex.get("syntax") == "oniguruma" else to_oniguruma(regex["pattern"])
    except (NoCounterpart, RecursionError) as error:
        part = quoted(str(error)) if isinstance(error, NoCounterpart) else "very deep nesting"
        message = f"The regex in `{step.field}.pattern` uses {part}, which changes ids and has no counterpart in 0.23."
        raise Unloadable(message, f"{step.pointer}/pattern") from None


def _template(settings: Json, document: Json) -> Json:
    spellings = {token_id: token for token, token_id in model_entries(document["model"])}
    spellings |= {token_id: content for content, token_id in added_token_ids(document).items()}
    special_tokens: Json = {}

    def items(template: list[Json]) -> list[Json]:
        translated: list[Json] = []
        for item in template:
            type_id = item.get("type_id", 0)
            if "seq" in item:
                translated.append({"Sequence": {"id": item["seq"], "type_id": type_id}})
            for token_id in item.get("ids", ()):
                spelling = spellings.get(token_id, f"<id {token_id}>")
                special_tokens[spelling] = {"id": spelling, "ids": [token_id], "tokens": [spelling]}
                translated.append({"SpecialToken": {"id": spelling, "type_id": type_id}})
        return translated

    return {
        "type": "TemplateProcessing",
        "single": items(settings.get("single", [{"seq": "A"}])),
        "pair": items(settings.get("pair", [{"seq": "A"}, {"seq": "B", "type_id": 1}])),
        "special_tokens": special_tokens,
    }


def _add_piece_normalizer(settings: Json | None, stages: dict[Stage, list[Step]], result: Translation) -> None:
    if settings is None:
        return
    if settings["type"] not in ("Metaspace", "PrefixSpace"):
        message = (
            f"`piece_normalizer.type` is {quoted(str(settings['type']))}, which changes ids and has no counterpart in"
            " 0.23."
        )
        raise Unloadable(message, "/piece_normalizer/type")
    metaspace = {
        "type": "Metaspace",
        "replacement": settings.get("replacement", "▁" if settings["type"] == "Metaspace" else " "),
        "prepend_scheme": settings.get("prepend", "always"),
        "split": False,
    }
    first: list[Json] = [metaspace]
    if settings.get("whitespace_match") == "any_unicode":
        first.insert(0, _drop_whitespace(metaspace, stages, result.document["added_tokens"]))
    stages["pre_tokenizer"][:0] = [Step("pre_tokenizer", "/piece_normalizer", step) for step in first]


def _drop_whitespace(metaspace: Json, stages: dict[Stage, list[Step]], added: list[Json]) -> Json:
    """The pre-tokenizer that, before Metaspace, has the effect of `any_unicode`.

    1.x drops whitespace at both ends of a piece and joins its words with one mark each, in one piece.
    """
    mark = metaspace["replacement"]
    if metaspace["prepend_scheme"] == "first" and not added:
        metaspace["prepend_scheme"] = "always"
    before_each_mark = {"type": "Split", "pattern": {"String": mark}, "behavior": "MergedWithNext", "invert": False}
    if metaspace["prepend_scheme"] == "always" and [step.settings for step in stages["pre_tokenizer"][:1]] == [
        before_each_mark
    ]:
        return {"type": "WhitespaceSplit"}
    spaced = any(token["normalized"] and re.search(rf"\s|{re.escape(mark)}", token["content"]) for token in added)
    if metaspace["prepend_scheme"] == "first" or spaced:
        raise Unloadable(
            "`piece_normalizer.whitespace_match` is `any_unicode`. Beside this file's added tokens that changes "
            "ids in a way for which 0.23 has no counterpart.",
            "/piece_normalizer/whitespace_match",
        )
    for pattern, content in ((rf"\s+(?=\x{{{ord(mark):X}}})", ""), (r"\s+", " ")):
        collapse = {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}
        stages["normalizer"].append(Step("normalizer", "/piece_normalizer", collapse))
    return {"type": "Split", "pattern": {"Regex": r"\A | \z"}, "behavior": "Removed", "invert": False}


def _add_byte_level(stages: dict[Stage, list[Step]], result: Translation) -> None:
    stages["pre_tokenizer"].append(Step("pre_tokenizer", "/model/byte_level", _BYTE_LEVEL))
    # In 1.x the model itself turns its bytes back into text.
    if not any(step.kind == "ByteLevel" for step in stages["decoder"]):
        stages["decoder"].insert(0, Step("decoder", "/model/byte_level", _BYTE_LEVEL))
    result.undetermined = find_undetermined(result.document)
    if result.undetermined:
        result.notes.append(
            "`model.vocab` has entries of raw text, outside the byte alphabet. Only 1.x uses them, so text that would"
            " meet one is marked as undetermined, and gets no ids."
        )
