"""Whether a model trained with one tokenizer can use another, with texts that show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tokenloupe import limits, workers
from tokenloupe.analysis.changes import HEADERS, Changes, changes_between, readable_rows, snapshot_of
from tokenloupe.analysis.diff_examples import Example, Found, find_examples
from tokenloupe.analysis.diff_side import Side
from tokenloupe.analysis.diff_verdict import Verdict, verdict_on, verdict_on_settings
from tokenloupe.analysis.model_settings import rendering_difference, settings_between
from tokenloupe.config.description import Description
from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.source import Reading, Source
from tokenloupe.errors import Refusal

_EXAMPLES = 8
_READINGS = {"transformers": "as transformers loads it", "file": "as the file has it"}
_ONLY_AS_FILES = (
    "Yes. transformers loads the same tokenizer from both. Their `tokenizer.json` files differ, which other programs"
    " will see: open both as the file to compare those."
)


@dataclass(frozen=True)
class Diff:
    verdict: Verdict
    sentence: str
    sizes: tuple[int, int]
    shared: int
    changes: Changes
    examples: list[Example]
    tried: int
    descriptions: tuple[Description, Description]
    readings: tuple[Reading, Reading] = ("file", "file")

    def rows(self, name: str, count: int | None = None) -> list[tuple]:
        """The first rows of one list of changes, for people: byte-level tokens read as their text."""
        return readable_rows(name, self.changes.by_name()[name][:count], *self.descriptions)

    def as_json(self) -> dict[str, Any]:
        changes = {
            name: [dict(zip(HEADERS[name], row, strict=True)) for row in rows]
            for name, rows in self.changes.by_name().items()
        }
        overlap = {"first": self.sizes[0], "second": self.sizes[1], "shared": self.shared}
        return {
            "verdict": self.verdict,
            "message": self.sentence,
            "readings": list(self.readings),
            "entries": overlap,
            **changes,
            "examples": [vars(example) | {"as_pair": example.as_pair} for example in self.examples],
        }


def diff(first: Source, second: Source, texts: Sequence[str] = (), cancel: workers.Cancel | None = None) -> Diff:
    """`texts` are the user's own, to be tried as well."""
    return diff_of_sides((Side(first, cancel), Side(second, cancel)), texts)


def diff_of_sides(
    sides: tuple[Side, Side], texts: Sequence[str], settles: Callable[[Example], bool] | None = None
) -> Diff:
    """No further texts are tried if the first difference among `texts` is one that `settles` the caller's question."""
    (first, second), cancel = (side.source for side in sides), sides[0].cancel
    texts = [text for text in dict.fromkeys(texts) if text]
    if (longest := max(map(len, texts), default=0)) > limits.RECORD_CHARACTERS:
        raise Refusal(f"Your text cannot be tried: {limits.record_too_long(longest)}")
    old, new = (side.snapshot for side in sides)
    changes = changes_between(old, new)
    sizes, shared = (len(old.ids), len(new.ids)), len(old.ids.keys() & new.ids.keys())
    descriptions = old.description, new.description
    tokenizers_differ = any(changes.by_name().values())
    found = find_examples(sides, changes, texts, settles) if tokenizers_differ else Found()
    changes.model_settings = settings_between(first, second)
    is_templated = changes.model_settings and first.facts.chat_templates and second.facts.chat_templates
    if is_templated and (chat := workers.run_plain(rendering_difference, first.facts, second.facts, cancel=cancel)):
        found.add("conversation", [Example(chat[0], [], [], "rendered conversation", chat[1:])])
    if tokenizers_differ:
        verdict, sentence = verdict_on(changes, old, new, found, texts)
    elif changes.model_settings:
        verdict, sentence = verdict_on_settings(changes, found)
    elif _files_differ(first, second, cancel):
        verdict, sentence = "yes", _ONLY_AS_FILES
    else:
        verdict, sentence = "same", "They are the same tokenizer, whatever their formatting."
    if first.has_two_readings != second.has_two_readings:
        sentence += (
            f" Only the {'first' if first.has_two_readings else 'second'} has a config, so that is not compared."
        )
    examples, readings = found.most_telling(_EXAMPLES), (first.reading, second.reading)
    return Diff(verdict, sentence, sizes, shared, changes, examples, len(found.tried), descriptions, readings)


def readings_sentence(first: Source, second: Source) -> str | None:
    """How each was read, where either could be read in two ways."""
    if not (first.has_two_readings or second.has_two_readings):
        return None
    one, other = (_READINGS[source.reading] for source in (first, second))
    return f"Each is read {one}." if one == other else f"The first is read {one}, and the second {other}."


def _files_differ(first: Source, second: Source, cancel: workers.Cancel | None) -> bool:
    """Whether two models that transformers loads alike differ for a reader of their tokenizer.json."""
    files = [source.files.get(TOKENIZER_FILE) for source in (first, second) if source.reading == "transformers"]
    if not (len(files) == 2 and files[0] and files[1]) or files[0] == files[1]:
        return False
    try:
        snapshots = [workers.run(snapshot_of, Source(first.name, data or b""), cancel=cancel) for data in files]
    except Unloadable:
        return True
    return any(changes_between(*snapshots).by_name().values())
