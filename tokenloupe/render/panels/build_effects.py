"""What a build does to a text, as HTML."""

from collections.abc import Sequence
from itertools import groupby

from markupsafe import Markup

from tokenloupe.build.consequences import CutWord
from tokenloupe.build.first_change import Stretch
from tokenloupe.config.description import Description
from tokenloupe.doctor.findings import Finding
from tokenloupe.render.markup import Child, h, join, literal, notice, prose
from tokenloupe.render.panels.chips import neighbour_hues, over_id, token_chip
from tokenloupe.render.panels.findings import finding_card
from tokenloupe.text import counted

_SHOWN_FINDINGS = 5


def stretch_line(label: str, stretch: Stretch, description: Description) -> Markup:
    if stretch.error is not None:
        return _line(label, "", h("span.chip.failed", "cannot be encoded", title=stretch.error))
    chips: list[Child] = ["…"] * bool(stretch.first)
    hues = neighbour_hues(chip.id for chip in stretch.chips)
    for (chip, hue), alike in groupby(zip(stretch.chips, hues, strict=True)):
        copies = len(list(alike))
        box = token_chip(description, chip.spelling, chip.id, chip.is_inserted, hue=hue)
        drawn = over_id(box, chip.id)
        # Padding would fill the line.
        chips += [drawn, "…"] if chip.is_inserted and copies > 2 else [drawn] * copies
    more = stretch.first + len(stretch.chips) < stretch.length and chips[-1:] != ["…"]
    return _line(label, counted(stretch.length, "token"), chips, "…" * more)


def _line(label: str, count: str, *chips: Child) -> Markup:
    lead = h("div", h("b", label), h("small", count))
    return h("div.build-line", lead, h("div.chips", chips), data_side=label.lower())


def cut_warning(cuts: Sequence[CutWord]) -> Markup | None:
    def line(cut: CutWord) -> Markup:
        before, after = ([h("code", literal(token)) for token in tokens] for tokens in (cut.before, cut.after))
        return h("p", h("b", literal(cut.token), " cuts up ordinary words: "), before, " becomes ", after)

    remedy = h("p.why", "Add it as a whole word only, or extend the vocabulary instead.")
    return notice("warning", h("div.build-cuts", map(line, cuts), remedy)) if cuts else None


def doctors_news(found: Sequence[Finding], cured: int) -> Markup:
    gone = f" {counted(cured, 'earlier finding')} {'is' if cured == 1 else 'are'} gone." if cured else ""
    if not found:
        return h("p", h("span.same", "✓ "), "The Doctor finds nothing new.", gone)
    more = h("p.muted", f"and {len(found) - _SHOWN_FINDINGS:,} more") if found[_SHOWN_FINDINGS:] else None
    lead = h("p", prose(f"The Doctor has {counted(len(found), 'new finding')}.{gone}"))
    return join(lead, map(finding_card, found[:_SHOWN_FINDINGS]), more)
