"""Results for a notebook that need no script. They must read even where the styles are stripped too."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from tokenloupe.analysis.changes import HEADERS, TITLES
from tokenloupe.analysis.corpus.overview import ratio
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.analysis.diff import Diff, readings_sentence
from tokenloupe.arrays import Array
from tokenloupe.config.description import Description
from tokenloupe.config.source import Source
from tokenloupe.doctor.findings import Report
from tokenloupe.pipeline.spans import Spans
from tokenloupe.pipeline.stages import StageResult
from tokenloupe.pipeline.trace import TROUBLE, Fate, Trace
from tokenloupe.render.markup import Child, h, join, literal, notice, prose, table
from tokenloupe.render.panels import findings
from tokenloupe.render.panels.chips import fate_chip, neighbour_hues, token_chip
from tokenloupe.render.panels.corpus_overview import overview
from tokenloupe.render.panels.summary import source_notes
from tokenloupe.replay.checked import Explained
from tokenloupe.replay.narration import narrate
from tokenloupe.text import counted, shorten, visible

_SHOWN_ROWS = 10
_SHOWN_FINDINGS = 50
_SHOWN_STEPS = 30
_SHOWN_IDS = 8
_SHOWN_PARTS = 200


def tokenizer_card(source: Source, description: Description) -> Markup:
    size = counted(description.vocabulary_size, "entry", "entries")
    return join(
        h("h3", h("bdi", source.about.title or source.name), " ", h("small", f"{description.model.kind}, {size}")),
        h("p", source.about.purpose) if source.about.purpose else None,
        source_notes(source, description),
    )


def plain_spans(
    trace: Trace, spans: Spans, track: Mapping[str, Any], count: int, trained: Array | None = None
) -> Markup:
    """The first so many spans with their ids, and the track's marks between them. `trained` is for each token."""
    bounds = spans.bounds[: count + 1].tolist()
    ids = [trace.tokens.ids[spans.tokens_of(span)[:_SHOWN_IDS]].tolist() for span in range(count)]
    is_whole = count == len(spans.counts)
    items = [
        (mark["at"], _labelled(f"span.chip.{mark['kind']}", mark["text"], str(mark.get("id", ""))))
        for mark in track["marks"]
        if is_whole or mark["at"] < bounds[-1]
    ]
    for span, hue in enumerate(neighbour_hues(own[-1] if own else 0 for own in ids)):
        start, fate = bounds[span], Fate(spans.fates[span])
        look = f"hue{hue}" if fate == Fate.TOKEN else fate.label
        label = " ".join(map(str, ids[span] if fate == Fate.TOKEN else [*ids[span], fate.label]))
        text = literal(trace.text[start : bounds[span + 1]])
        is_trained = trained is not None and trained[spans.tokens_of(span)].any()
        items.append((start, _labelled(f"{'u' if is_trained else 'span'}.chip.{look}", text, label)))
    ordered = (item for _, item in sorted(items, key=lambda item: item[0]))
    return h("p.plain-spans", _spaced(ordered), None if is_whole else "…")


def _labelled(element: str, text: Child, label: str) -> Markup:
    return h("span", h(element, text), h("sub", label))


def _spaced(items: Iterable[Child]) -> Markup:
    return join(join(item, " ") for item in items)


def plain_stages(stages: Sequence[StageResult]) -> Markup:
    def output(stage: StageResult) -> Child:
        return _spaced(h("span.chip.piece", literal(part.text)) for part in stage.in_order()[:_SHOWN_PARTS])

    return join(
        h("p", h("b", stage.title), " ", output(stage), Markup("<br>"), h("small", prose(stage.sentence)))
        for stage in stages
    )


def plain_steps(description: Description, explained: Explained) -> Markup:
    piece, replay = explained.piece, explained.replay
    sentences = list(narrate(description, piece, replay)) if replay else [explained.why_not]
    steps = (h("li", prose(sentence)) for sentence in sentences[:_SHOWN_STEPS])
    return join(h("h3", "The piece ", literal(piece, 40)), h("ol", steps), _more(len(sentences), _SHOWN_STEPS))


def doctor_report(source: Source, report: Report) -> Markup:
    cards = (
        h("div.block", findings.finding_card(finding), findings.fix_lines(finding))
        for finding in report.findings[:_SHOWN_FINDINGS]
    )
    return join(
        findings.tally(source.name, report),
        findings.what_was_read(source),
        cards,
        _more(len(report.findings), _SHOWN_FINDINGS),
        _section("Checks passed", findings.passed_checks(report), opened=False) if report.passed else None,
    )


def diff_report(first: Source, second: Source, found: Diff) -> Markup:
    def changes(name: str, count: int) -> Markup:
        rows = (
            [
                "–" if cell is None else h("bdi.literal", visible(shorten(str(cell)), keep_spaces="settings" in name))
                for cell in row
            ]
            for row in found.rows(name, _SHOWN_ROWS)
        )
        listed = join(table(HEADERS[name], rows, TITLES[name]), _more(count, _SHOWN_ROWS))
        return _section(f"{TITLES[name]} ({count:,})", listed, opened=count <= _SHOWN_ROWS)

    examples = [h("p", literal(one.text), " ", h("small", prose(one.message()))) for one in found.examples]
    return join(
        h("h3", h("bdi", first.name), " → ", h("bdi", second.name)),
        h("p.muted", how) if (how := readings_sentence(first, second)) else None,
        findings.verdict(found, "Can a model trained with the first use the second?"),
        (changes(name, len(rows)) for name, rows in found.changes.by_name().items() if rows),
        _section("Texts that they treat differently", examples) if examples else None,
    )


def corpus_report(description: Description, profile: Profile, notes: Sequence[str]) -> Markup:
    def counts(items: Iterable[tuple[Child, int]]) -> Markup:
        return h("div.chips", _spaced(h("span.stack", item, " ", h("small", f"{uses:,}")) for item, uses in items))

    def records(label: str, listed: Iterable[Any], count: int) -> Markup:
        rows = ([literal(one.name), literal(one.text, 40), prose(one.detail)] for one in list(listed)[:_SHOWN_ROWS])
        return _section(
            label, table(("record", "text", "detail"), rows, label), _more(count, _SHOWN_ROWS), opened=False
        )

    commonest = [
        (token_chip(description, token, token_id), uses) for token_id, token, uses in profile.frequencies()[:20]
    ]
    groups = [
        [
            h("bdi", visible(shorten(name), keep_spaces=True)),
            f"{one.records:,}",
            f"{one.tokens:,}",
            ratio(one.tokens, one.words),
        ]
        for name, one in list(profile.groups.items())[:_SHOWN_FINDINGS]
    ]
    grouped = table(("group", "records", "tokens", "tokens per word"), groups, "Groups")
    return join(
        overview([profile.overview()]),
        (notice("info", h("p", prose(note))) for note in notes),
        _section("Groups", grouped, _more(len(profile.groups), _SHOWN_FINDINGS)) if groups else None,
        _section("Commonest tokens", counts(commonest)) if commonest else None,
        (
            _section(
                join("Commonest ", fate_chip(fate), " strings"),
                counts((h("span.chip.piece", literal(text)), uses) for text, uses in top),
            )
            for fate in TROUBLE
            if (top := profile.commonest(fate)[:_SHOWN_ROWS])
        ),
        (
            records(f"{counted(count, 'record')} {problem.wording}", problem.records.first, count)
            for problem in profile.problems() + profile.problems_at(profile.limit)
            if (count := problem.records.count)
        ),
        records("Worst records", (one.listed for one in profile.worst), 0) if profile.worst else None,
    )


def _section(title: Child, *children: Child, opened: bool = True) -> Markup:
    return h("details.section", h("summary", title), *children, open=opened)


def _more(count: int, shown: int) -> Markup | None:
    return h("p.why", f"And {count - shown:,} more.") if count > shown else None
