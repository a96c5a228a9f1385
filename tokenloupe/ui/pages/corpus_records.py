"""The records behind Corpus's figures, each a click from Explore."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from tokenloupe.analysis.corpus.listings import KEPT_TEXTS, Listed, Problem
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.render.controls import act, button, styled_button
from tokenloupe.render.markup import h, join, prose
from tokenloupe.text import counted, percent, shorten, visible
from tokenloupe.workspace.page_state import PageState

_SERIOUS = ("skipped", "failed")


@dataclass(frozen=True)
class RecordLinks:
    state: PageState
    format: str

    def records(self, profile: Profile, records: Sequence[Listed]) -> Markup:
        return join(self._record(profile, record) for record in records[:KEPT_TEXTS])

    def problems(self, profile: Profile, problems: Iterable[Problem], lead: Markup | None = None) -> Markup:
        """A line for each that some record has. One of them at a time is unfolded."""
        lines = join(lead, (self._problem(profile, problem) for problem in problems if problem.records.count))
        name = h("p", h("b", h("bdi", profile.tokenizer))) if self.state.names[1:] else None
        return h("div.problems", name, lines) if lines else lines

    def _record(self, profile: Profile, record: Listed) -> Markup:
        target = {"index": record.place, "format": self.format, "kind": profile.kind}
        offer = self.state.tab.offer_text(record.text)
        name = visible(shorten(record.name, 90), keep_spaces=True)
        return h(
            "div.item",
            button("Open", "open_record", tokenizer=profile.tokenizer, offer=offer, go="explore", **target),
            h("p", h("bdi", name), h("span.muted", " · ", prose(record.detail))),
        )

    def _problem(self, profile: Profile, problem: Problem) -> Markup:
        key, listing = f"{problem.key} {profile.tokenizer}", problem.records
        is_open = self.state.settings.corpus.problem == key
        toggle = act("set_value", group="corpus", field="problem", value="" if is_open else key)
        is_serious = problem.key in _SERIOUS
        sentence = h(
            "p",
            h("span.bad" if is_serious else "span", f"{counted(listing.count, 'record')} {problem.wording}"),
            h("span.muted", f" ({percent(listing.count, profile.totals.records)})"),
            h("span.why", "The first: ", prose(listing.first[0].detail)) if is_serious and not is_open else None,
        )
        more = h("p.why", f"These are {KEPT_TEXTS} of {listing.count:,}.") if listing.count > KEPT_TEXTS else None
        return join(
            h(
                "div.problem",
                sentence,
                styled_button("button", "Hide" if is_open else "Show", toggle, aria_expanded=str(is_open).lower()),
            ),
            h("div.problem-records", self.records(profile, listing.first), more) if is_open else None,
        )
