"""The Corpus page's results: the table, what went wrong, and then groups, lengths and details."""

from markupsafe import Markup

from tokenloupe.analysis.corpus.run import Survey, overviews_of
from tokenloupe.config.source import Source
from tokenloupe.render.controls import button
from tokenloupe.render.markup import h, notice, prose
from tokenloupe.render.panels.corpus_overview import overview
from tokenloupe.ui.pages.corpus_details import draw_details
from tokenloupe.ui.pages.corpus_groups import draw_groups
from tokenloupe.ui.pages.corpus_lengths import draw_lengths
from tokenloupe.ui.pages.corpus_records import RecordLinks
from tokenloupe.ui.widgets import show_controls
from tokenloupe.workspace.page_state import PageState


def draw(state: PageState, sources: list[Source], survey: Survey, suggestions: Markup) -> None:
    profiles = [profile for profile in survey.profiles if not profile.refusal]
    links = RecordLinks(state, survey.format)
    inferred = [one.tokenizer for one in profiles if one.answers and one.answers.trained_from == "inferred"]
    show_controls(
        "overview",
        (_without_template(one.tokenizer, str(one.refusal)) for one in survey.profiles if one.refusal),
        overview(overviews_of(profiles)) if profiles else None,
        h("p.why", f"The template of {', '.join(inferred)} marks no trained tokens, so they are inferred.")
        if inferred
        else None,
        suggestions,
        (links.problems(profile, profile.problems()) for profile in profiles),
    )
    if profiles:
        draw_groups(state, survey.context, profiles)
        draw_lengths(state, links, profiles)
        draw_details(state, links, {source.name: source for source in sources}, profiles)


def _without_template(name: str, reason: str) -> Markup:
    remedy = button("Edit its template in Explore", "open_record", tokenizer=name, go="explore")
    return notice("warning", h("p", h("b", h("bdi", name)), ": ", prose(reason)), remedy)
