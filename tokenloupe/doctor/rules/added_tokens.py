"""Whether added and special tokens are matched, inserted and skipped as their author would expect."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tokenloupe.analysis.vocabulary.entries import is_markup, space_marks
from tokenloupe.analysis.vocabulary.reach import ids_of_texts
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, examples, rule
from tokenloupe.doctor.patches import list_as_added, numbered_fixes
from tokenloupe.doctor.rules.ids import inserted_tokens
from tokenloupe.editing.operations import put
from tokenloupe.errors import LibraryError
from tokenloupe.pipeline.pieces import WHOLE, piece_texts
from tokenloupe.text import counted

_FROM_CLASSES = ["WhitespaceSplit", "Metaspace"]


@rule("No two added tokens normalize to the same text")
def added_tokens_normalize_alike(examined: Examined) -> Iterator[Finding]:
    """Added tokens that are `normalized` are matched in their normalized form. If several have the same, the library
    picks one at random each time that it loads the file. The fix leaves that text to one of them, and matches the
    others as they are written."""
    if not examined.normalized_alike:
        return
    others = [
        content
        for text, contents in examined.normalized_alike.items()
        for content in contents
        if content != (text if text in contents else contents[0])
    ]
    (text, contents), *more = examined.normalized_alike.items()
    message = (
        f"The added tokens {examples(contents)} all normalize to {examined.shown(text)}, so which of their ids a text"
        " gets varies from load to load."
    ) + (f" The same goes for {counted(len(more), 'more group')}." if more else "")
    pointers = [f"{examined.added_pointer(content)}/normalized" for content in others]
    fix = Fix(f"Match {examples(others)} only as written.", [put(pointer, False) for pointer in pointers])
    yield Finding("error", message, pointers[0], others[0], fix)


@rule("Each added token is recognised wherever it stands")
def added_token_not_matched(examined: Examined) -> Iterator[Finding]:
    """A token marked `normalized` is normalized itself, so it can pick up a space mark and match only after a
    space. The fix matches it on the raw text."""
    tried = [
        (token, text)
        for token in examined.description.added
        if token.normalized and token.content not in examined.unsteady
        for space in ((" ",) if token.single_word else ("", " "))
        for text in (f"{examined.word}{space}{token.content}", token.content)
    ]
    results = ids_of_texts(examined.loaded, [text for _, text in tried])
    missed = {
        token.content: text
        for (token, text), ids in reversed(list(zip(tried, results, strict=True)))
        if ids is not None and token.id not in ids
    }
    if missed:
        contents = list(reversed(missed))
        pointers = [f"{examined.added_pointer(content)}/normalized" for content in contents]
        message = (
            f"{counted(len(contents), 'added token is', 'added tokens are')} not always recognised, because of being"
            f" `normalized`: {examples(contents)}."
        )
        yield Finding(
            "warning",
            message,
            pointers[0],
            missed[contents[0]],
            Fix("Match them before normalization.", [put(pointer, False) for pointer in pointers]),
        )


@rule("Control tokens are recognised next to a word")
def control_token_needs_spaces(examined: Examined) -> Iterator[Finding]:
    """With `single_word`, a token is not matched next to a letter, but control tokens usually stand right against the
    text. They are then spelled out as ordinary tokens. The fix takes the flag off."""
    if strict := [
        token.content
        for token in examined.description.added
        if token.single_word and token.special and is_markup(token.content)
    ]:
        pointers = [f"{examined.added_pointer(content)}/single_word" for content in strict]
        fix = Fix("Match them anywhere.", [put(pointer, False) for pointer in pointers])
        yield Finding(
            "advice",
            f"Right after a word, these are not recognised: {examples(strict)}.",
            pointers[0],
            examined.word + strict[0],
            fix,
        )


@rule("No space is invented after an added token")
def space_after_added_token(examined: Examined) -> Iterator[Finding]:
    """The text on each side of an added token is processed apart, so a step that marks the start of a text marks the
    start of each. The model then sees a space that nobody typed. The fix marks only the first."""
    steps = examined.description.stage("pre_tokenizer")
    # Where whitespace is dropped first, every word gets its mark by design.
    drops_whitespace = any(step.kind in ("WhitespaceSplit", "Whitespace") for step in steps)
    # Unless a class put that step there, which the model's own file may not have.
    by_class = examined.folder.source.reading == "transformers" and [step.kind for step in steps] == _FROM_CLASSES
    if not examined.description.added or (drops_whitespace and not by_class):
        return
    token = next((token for token in examined.description.added if not (token.normalized or token.single_word)), None)
    marks = (*space_marks(examined.description), "Ġ")
    try:
        pieces = piece_texts(examined.loaded, [token.content + examined.word], WHOLE) if token else []
    except LibraryError:
        return
    if token and pieces and pieces[0].startswith(marks):
        step = next(
            (
                step
                for step in steps
                if step.settings.get("prepend_scheme") == "always" and step.settings["replacement"] != " "
            ),
            None,
        )
        pointer = step and examined.dialect.prepend_scheme(step)
        fix = Fix("Mark only the start of the whole text.", [put(pointer, "first")]) if pointer else None
        if fix and by_class:
            fix = replace(fix, patch=_keep_spaces(examined))
        piece = examined.shown(pieces[0])
        message = f"Text right after an added token gets a space mark, as in {piece}, though no space was typed."
        yield Finding(
            "advice",
            message,
            pointer or ("/pre_tokenizer" if steps else "/normalizer"),
            examined.word + token.content + examined.word,
            fix,
        )


def _keep_spaces(examined: Examined) -> Patch:
    """Metaspace must see the spaces that were typed, so the normalizer takes over what WhitespaceSplit did."""
    metaspace = examined.description.stage("pre_tokenizer")[1].settings
    tidying = [
        {"type": "Replace", "pattern": examined.dialect.regex(r"\s+"), "content": " "},
        {"type": "Strip", "strip_left": False, "strip_right": True},
    ]
    steps = [step.settings for step in examined.description.stage("normalizer")]
    return [
        put("/normalizer", {"type": "Sequence", "normalizers": steps + tidying}),
        put("/pre_tokenizer", metaspace | {"prepend_scheme": "first"}),
    ]


@rule("Inserted tokens are marked special")
def inserted_token_not_special(examined: Examined) -> Iterator[Finding]:
    """Decoding skips only the tokens that `added_tokens` marks as special. Others that the post-processor or padding
    inserts end up in the decoded text. The fix marks them."""
    padding = examined.description.padding
    inserted = [(spelling, token_id) for spelling, token_id, _ in inserted_tokens(examined)]
    inserted += [(padding["pad_token"], padding["pad_id"])] if padding else []
    special = {token.content for token in examined.description.added if token.special}
    if plain := list(
        dict.fromkeys(
            spelling
            for spelling, token_id in inserted
            if examined.id_of(spelling) == token_id and spelling not in special
        )
    ):
        message = (
            f"Decoding cannot skip what is inserted around a text, because it is not marked special: {examples(plain)}."
        )
        fixes = numbered_fixes(examined, "Mark them special.", partial(list_as_added, examined, plain, special=True))
        yield Finding("warning", message, "/added_tokens", examined.word).with_fixes(fixes)


@rule("Ordinary text is not marked special")
def text_marked_special(examined: Examined) -> Iterator[Finding]:
    """Decoding leaves special tokens out by default. That is meant for control tokens; on plain letters or words it
    deletes the text itself. The fix takes the mark off."""
    inserted = {spelling for spelling, _, _ in inserted_tokens(examined)}
    controls = ("unk", "pad", "bos", "eos", "cls", "sep", "mask", "start", "end", "stop")
    plain = [
        token.content
        for token in examined.description.added
        if token.special
        and token.content.isalnum()
        and token.content.lower() not in controls
        and token.content not in inserted
        and len(token.content) <= 3
    ]
    if plain:
        pointers = [f"{examined.added_pointer(content)}/special" for content in plain]
        message = (
            f"{counted(len(plain), 'plain token is', 'plain tokens are')} marked special ({examples(plain)}), so the"
            " default decode of a text of them is empty."
        )
        yield Finding(
            "warning",
            message,
            pointers[0],
            "".join(plain[:6]),
            Fix("Take the special mark off them.", [put(pointer, False) for pointer in pointers]),
        )
