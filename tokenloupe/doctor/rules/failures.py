"""Settings that make the library panic or hang, though the file loads."""

import re
from collections.abc import Iterator

from tokenloupe.analysis.corpus.length_rules import length_rules_of
from tokenloupe.analysis.probes import SENTENCES, UNSEEN, outcome_of
from tokenloupe.config.hazards import Hazard
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined, first_of
from tokenloupe.doctor.findings import Finding, Fix, rule
from tokenloupe.doctor.patches import numbered_fixes
from tokenloupe.editing.operations import drop_step, put, remove
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.failures import as_failure

_NESTED_REPEAT = re.compile(r"\((?:\?:)?(?:\\.|\[[^\]]*\]|[^()\\|])[+*]\)[+*]")


def _sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:]


@rule("No setting makes the library panic")
def setting_panics(examined: Examined) -> Iterator[Finding]:
    """Some settings load without complaint, and crash the library later: a template that names a token it does not
    define, a piece length of 0, an added token that normalizes to nothing. The fix removes or corrects the setting."""
    for hazard in examined.description.hazards:
        if hazard.moment in ("slow", "saving"):
            continue
        texts = (examined.word, *SENTENCES, *UNSEEN, *(examined.reach.witnesses if hazard.moment == "decoding" else ()))
        witness = first_of(text for text in texts[:2000] if text and _sets_off(examined, hazard, text))
        in_pairs = "/pair/" in hazard.pointer and trace_text(examined.loaded, examined.word, second=examined.word).error
        if witness or in_pairs:
            finding = Finding("error", _sentence(hazard.clause), hazard.pointer, witness)
            yield finding.with_fixes(_defuse(examined, hazard))


def _sets_off(examined: Examined, hazard: Hazard, text: str) -> bool:
    outcome = outcome_of(examined.loaded, text)
    if hazard.moment == "decoding":
        return bool(outcome.length) and outcome.decoded is None
    return hazard.pointer in as_failure(outcome.error).pointers


def _defuse(examined: Examined, hazard: Hazard) -> list[Fix]:
    pointer = hazard.pointer
    if pointer.endswith("/normalized"):
        return [Fix("Match the token before normalization.", [put(pointer, False)])]
    if hazard.moment == "decoding":
        return [Fix("Stop cutting the ends of tokens.", [put(f"{pointer}/stop", 0)])]
    if hazard.moment != "post-processing":
        return [Fix("Remove the step.", [drop_step(pointer.removesuffix("/length"))])]
    processor, form, index = pointer.rsplit("/", 2)
    items = next(step for step in examined.description.steps if step.pointer == processor).settings[form]
    name = items[int(index)].get("SpecialToken", {}).get("id")
    if name is not None and examined.id_of(name) is not None:
        place = f"{processor}/special_tokens{pointer_to(name)}"
        return numbered_fixes(
            examined,
            "Define the token in the template.",
            lambda ids: [put(place, {"id": name, "ids": [ids[name]], "tokens": [name]})],
        )
    if name is None and not any(other.get("Sequence", {}).get("id") == "A" for other in items):
        return [Fix("Name the text `A`.", [put(examined.dialect.sequence_name(pointer), "A")])]
    return [Fix("Take it out of the template.", [remove(pointer)])]


@rule("Truncation and padding work on long texts")
def length_setting_fails(examined: Examined) -> Iterator[Finding]:
    """A stride that is not below the room left for text makes the library panic on the first long input, and
    so does a strategy that needs a second text. Huge padding exhausts memory. The fix resets the setting."""
    window = length_rules_of(examined.loaded)
    truncation = examined.description.truncation
    if window.error_always and as_failure(window.error_always).cause == "padding too long":
        yield Finding(
            "error", window.error_always, "/padding", examined.word, Fix("Remove the padding.", [put("/padding", None)])
        )
    elif truncation and window.error_when_long and not window.error_always and window.room is not None:
        by_stride = as_failure(window.error_when_long).cause in ("stride", "too many windows")
        name, value = ("stride", 0) if by_stride else ("strategy", "LongestFirst")
        fix = Fix(f"Set `truncation.{name}` to {value}.", [put(f"/truncation/{name}", value)])
        yield Finding(
            "error",
            f"A long text fails: {window.error_when_long}",
            f"/truncation/{name}",
            examined.text_longer_than(window.room),
            fix,
        )


@rule("No setting is known to hang or exhaust the library")
def can_hang(examined: Examined) -> Iterator[Finding]:
    """A regex with a repeat directly inside a repeat, a very high word limit in WordPiece, or a huge id can take
    minutes or all memory. There is no example, because running one would hang."""
    for hazard in examined.description.hazards:
        step = next((step for step in examined.description.steps if hazard.pointer == f"{step.pointer}/pattern"), None)
        if hazard.moment == "saving" or (step and _NESTED_REPEAT.search(step.settings["pattern"]["Regex"])):
            yield Finding("warning", _sentence(hazard.clause), hazard.pointer)
        elif hazard.moment == "slow" and not step:
            yield Finding("advice", _sentence(hazard.clause), hazard.pointer)
