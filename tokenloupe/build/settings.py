"""Setting truncation, padding and the tokens that are inserted around a text."""

from collections.abc import Iterator

from tokenloupe.build.added_tokens import ensure_special
from tokenloupe.build.draft import Draft
from tokenloupe.build.edits import Insert, Pad, Truncate
from tokenloupe.config.steps import Json, Step


def truncate(draft: Draft, edit: Truncate) -> Iterator[str]:
    strategy = (draft.document.get("truncation") or {}).get("strategy", "LongestFirst")
    written = {"direction": edit.side, "max_length": edit.length, "strategy": strategy, "stride": edit.stride}
    draft.document["truncation"] = written if edit.length else None
    if edit.length:
        draft.settings |= {"model_max_length": edit.length, "truncation_side": edit.side.lower()}
    yield from ()


def pad(draft: Draft, edit: Pad) -> Iterator[str]:
    if not edit.token:
        draft.document["padding"] = None
        return
    yield from ensure_special(draft, (edit.token,))
    before = draft.document.get("padding") or {}
    draft.document["padding"] = {
        "strategy": {"Fixed": edit.length} if edit.length else "BatchLongest",
        "direction": edit.side,
        "pad_to_multiple_of": before.get("pad_to_multiple_of"),
        "pad_id": draft.ids()[edit.token],
        "pad_type_id": before.get("pad_type_id", 0),
        "pad_token": edit.token,
    }
    draft.settings |= {"pad_token": edit.token, "padding_side": edit.side.lower()}


def insert(draft: Draft, edit: Insert) -> Iterator[str]:
    yield from ensure_special(draft, edit.start + edit.end)
    before = draft.steps("post_processor")
    steps = [trimming for step in before if (trimming := _trimming(step))]
    if edit.start or edit.end:
        steps.append(template(edit, draft.ids(), _second_type_id(before)))
    whole = {"type": "Sequence", "processors": steps}
    draft.document["post_processor"] = whole if steps[1:] else next(iter(steps), None)


def template(edit: Insert, ids: dict[str, int], second_type_id: int = 1) -> Json:
    def tokens(names: tuple[str, ...], type_id: int) -> list[Json]:
        return [{"SpecialToken": {"id": name, "type_id": type_id}} for name in names]

    single = [*tokens(edit.start, 0), {"Sequence": {"id": "A", "type_id": 0}}, *tokens(edit.end, 0)]
    # Where no token ends the first text, the start token parts the two.
    between = tokens(() if edit.end else edit.start, second_type_id)
    second = [*between, {"Sequence": {"id": "B", "type_id": second_type_id}}, *tokens(edit.end, second_type_id)]
    named = {name: {"id": name, "ids": [ids[name]], "tokens": [name]} for name in sorted({*edit.start, *edit.end})}
    return {"type": "TemplateProcessing", "single": single, "pair": single + second, "special_tokens": named}


def inserted_by(steps: list[Step]) -> Insert:
    """What these post-processors put around one text."""
    start: list[str] = []
    end: list[str] = []
    for settings in (step.settings for step in steps):
        if "cls" in settings:
            start, end = [settings["cls"][0], *start], [*end, settings["sep"][0]]
        elif "single" in settings:
            named = settings["special_tokens"]
            items = [
                named.get(item["SpecialToken"]["id"], {}).get("tokens", []) if "SpecialToken" in item else None
                for item in settings["single"]
            ]
            at = items.index(None) if None in items else len(items)
            start = [token for item in items[:at] for token in item or ()] + start
            end += [token for item in items[at:] for token in item or ()]
    return Insert(tuple(start), tuple(end))


def _trimming(step: Step) -> Json | None:
    """The part of a post-processor that trims offsets, which stays."""
    if step.kind == "RobertaProcessing" and step.settings.get("trim_offsets", True):
        prefix = step.settings.get("add_prefix_space", True)
        return {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": True, "use_regex": True}
    return step.settings if step.kind == "ByteLevel" else None


def _second_type_id(steps: list[Step]) -> int:
    """A model may have no embedding for another."""
    for step in steps:
        if step.kind == "RobertaProcessing":
            return 0
        for item in step.settings.get("pair", ()):
            if item.get("Sequence", {}).get("id") == "B":
                return item["Sequence"]["type_id"]
    return 1
