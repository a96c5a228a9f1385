"""Settings that are easily saved by accident, and then change every call."""

from collections.abc import Iterator

from tokenloupe.analysis.corpus.length_rules import length_rules_of
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, rule
from tokenloupe.editing.operations import put
from tokenloupe.text import counted, quoted


@rule("Encoding is the same on every call")
def dropout_on(examined: Examined) -> Iterator[Finding]:
    """BPE dropout skips merges at random, which helps in training. Left in the file, it gives one text different ids
    from call to call. The fix switches it off."""
    if dropout := examined.description.dropout:
        message = f"`model.dropout` is {dropout:.3g}, so the same text gets different ids from call to call."
        yield Finding(
            "warning",
            message,
            "/model/dropout",
            max(examined.words, key=len, default=None),
            Fix("Switch dropout off.", [put("/model/dropout", None)]),
        )


@rule("The file does not truncate")
def truncation_saved(examined: Examined) -> Iterator[Finding]:
    """Truncation is saved with a tokenizer if it was on at the time. Every later caller then loses the end of long
    texts without a warning. The fix removes it."""
    if (window := length_rules_of(examined.loaded)).max_length is None:
        return
    fix = Fix("Remove the truncation.", [put("/truncation", None)])
    if window.room:
        message = f"Every text is cut to {counted(window.max_length, 'token')}, without a warning."
        yield Finding(
            "advice",
            message,
            "/truncation",
            None if window.error_when_long else examined.text_longer_than(window.room),
            fix,
        )
    else:
        effect = "truncation never happens" if window.room is None else "no text is kept at all"
        message = (
            f"`truncation.max_length` is {window.max_length}, and the post-processor inserts {window.inserted}, so"
            f" {effect}."
        )
        yield Finding("warning", message, "/truncation/max_length", examined.word, fix)


@rule("The file does not pad to a fixed length")
def padding_saved(examined: Examined) -> Iterator[Finding]:
    """Fixed padding is saved with a tokenizer if it was on at the time. Callers that ignore the attention mask then
    feed the padding to their model. The fix removes it."""
    if length := length_rules_of(examined.loaded).padded_length:
        message = f"Every short text is padded to {counted(length, 'token')}."
        yield Finding("advice", message, "/padding", examined.word, Fix("Remove the padding.", [put("/padding", None)]))


@rule("Fixed padding comes with truncation")
def padding_without_truncation(examined: Examined) -> Iterator[Finding]:
    """Fixed padding promises one length, but never shortens. Without truncation to that length, one long text breaks
    the shape of its batch. The fix truncates to it."""
    window = length_rules_of(examined.loaded)
    length = window.padded_length
    if (
        length
        and length > window.inserted
        and not window.error_always
        and (window.max_length is None or window.max_length > length)
    ):
        truncation = {"direction": "Right", "max_length": length, "strategy": "LongestFirst", "stride": 0}
        cut = "never truncated" if window.max_length is None else f"only truncated at {window.max_length:,}"
        message = f"Texts are padded to a fixed {counted(length, 'token')} but {cut}, so a long one comes out longer."
        yield Finding(
            "warning",
            message,
            "/padding",
            examined.text_longer_than(length - window.inserted),
            Fix(f"Truncate to {length:,}.", [put("/truncation", truncation)]),
        )


@rule("Trimmed offsets keep the first character")
def offsets_trimmed_too_far(examined: Examined) -> Iterator[Finding]:
    """If the pre-tokenizer adds a space before the text and the post-processor does not know, it trims that space off
    the first token's offsets, where it never was. The fix tells the post-processor."""
    steps = [
        step
        for step in examined.description.stage("post_processor")
        if step.settings.get("trim_offsets") and not step.settings["add_prefix_space"]
    ]
    for word in examined.words if steps else ():
        rows = examined.trace(word).rows
        starts = [] if rows is None else rows.offsets[rows.own == 0, 0].tolist()
        if starts and starts[0] > 0:
            pointer = f"{steps[0].pointer}/add_prefix_space"
            message = (
                f"The first token of {quoted(word)} gets offsets from {starts[0]} instead of 0, because a space that"
                " was never typed is trimmed off."
            )
            yield Finding(
                "warning",
                message,
                pointer,
                word,
                Fix("Tell the post-processor about the added space.", [put(pointer, True)]),
            )
            return
