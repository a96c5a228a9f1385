"""Settings with which a file loads, but the library later panics, aborts or hangs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tokenizers import Tokenizer

from tokenloupe.config.assembly import assemble
from tokenloupe.config.steps import Json, Step
from tokenloupe.text import quoted

Moment = Literal["encoding", "post-processing", "decoding", "slow", "saving"]

_USUAL_WORD_LIMIT = 1000
_UNSAVABLE_ID = 100_000_000


@dataclass(frozen=True)
class Hazard:
    moment: Moment
    pointer: str
    clause: str
    """Names the setting and says what is wrong, to follow a colon."""


def find_hazards(tokenizer: Tokenizer, document: Json, steps: Sequence[Step]) -> Iterator[Hazard]:
    for step in steps:
        yield from _step_hazards(step)
    yield from _vanishing_added_tokens(tokenizer, document)
    vocabulary = document["model"]["vocab"]
    if isinstance(vocabulary, dict) and (largest := max(vocabulary.values(), default=0)) > _UNSAVABLE_ID:
        clause = (
            f"`model.vocab` has the id {largest:,}, so the library runs out of memory when it saves or prints this"
            " tokenizer."
        )
        yield Hazard("saving", "/model/vocab", clause)


def _step_hazards(step: Step) -> Iterator[Hazard]:
    settings, pointer, field = step.settings, step.pointer, step.field
    if regex := settings.get("pattern", {}).get("Regex"):
        yield Hazard(
            "slow", f"{pointer}/pattern", f"the regex {quoted(regex)} in `{field}.pattern` can backtrack for too long."
        )
    if settings.get("max_input_chars_per_word", 0) > _USUAL_WORD_LIMIT:
        clause = (
            f"`model.max_input_chars_per_word` is {settings['max_input_chars_per_word']:,}, and WordPiece is very slow"
            " on long words."
        )
        yield Hazard("slow", "/model/max_input_chars_per_word", clause)
    if step.kind == "FixedLength" and settings["length"] == 0:
        yield Hazard(
            "encoding",
            f"{pointer}/length",
            f"`{field}.length` is 0, and a text cannot be cut into pieces of no length.",
        )
    if step.stage == "normalizer" and _inserts_at_start(step):
        what = (
            f"`{field}.prepend` is empty"
            if step.kind == "Prepend"
            else f"`{field}.pattern` matches the empty start of the text"
        )
        yield Hazard("encoding", pointer, f"{what}, which breaks the alignment that the steps after it need.")
    if step.kind == "TemplateProcessing":
        yield from _template_hazards(step)
    if step.stage == "decoder" and step.kind == "Strip" and settings["stop"]:
        clause = (
            f"`{field}` (Strip) has `stop` set, and cuts past the ends of a token that is nothing but"
            f" {quoted(settings['content'])}."
        )
        yield Hazard("decoding", pointer, clause)


def _inserts_at_start(step: Step) -> bool:
    return step.settings.get("prepend") == "" or (step.kind == "Replace" and _matches_nothing(step))


def _matches_nothing(step: Step) -> bool:
    marker = assemble(normalizer=step.settings | {"content": "!"}).normalizer
    return len(marker.normalize_str("\U0010ffff")) > 1


def _template_hazards(step: Step) -> Iterator[Hazard]:
    for form in ("single", "pair"):
        for index, item in enumerate(step.settings[form]):
            pointer, name = f"{step.pointer}/{form}/{index}", item.get("SpecialToken", {}).get("id")
            if name is not None and name not in step.settings["special_tokens"]:
                clause = (
                    f"`{step.field}.{form}` inserts {quoted(name)}, which `{step.field}.special_tokens` does not"
                    " define."
                )
                yield Hazard("post-processing", pointer, clause)
            if form == "single" and item.get("Sequence", {}).get("id") == "B":
                yield Hazard(
                    "post-processing",
                    pointer,
                    f"`{step.field}.single` uses the sequence `B`, which a single text does not have.",
                )


def _vanishing_added_tokens(tokenizer: Tokenizer, document: Json) -> Iterator[Hazard]:
    normalizer = tokenizer.normalizer
    for index, token in enumerate(document.get("added_tokens") or ()):
        if normalizer and token["normalized"] and token["content"] and not normalizer.normalize_str(token["content"]):
            clause = (
                f"`added_tokens[{index}]`, {quoted(token['content'])}, is `normalized`, and the normalizer turns it"
                " into nothing."
            )
            yield Hazard("encoding", f"/added_tokens/{index}/normalized", clause)
