"""One tokenizer's lists and tables, at the foot of Corpus."""

from collections.abc import Mapping

from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.analysis.corpus.counting import LISTED_STRING_LENGTH
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.config.source import Source
from tokenloupe.pipeline.spelling import readable
from tokenloupe.pipeline.trace import TROUBLE, Fate
from tokenloupe.render.controls import act, button, row, select
from tokenloupe.render.markup import h, literal
from tokenloupe.text import percent
from tokenloupe.ui.pages.corpus_records import RecordLinks
from tokenloupe.ui.tables import SHOWN_ROWS, Rows, choose_table, draw_table, json_download
from tokenloupe.ui.widgets import show, show_controls
from tokenloupe.workspace.page_state import PageState

_OFFERED_TOKENS = 12
_TABLES = {
    "worst": "Worst records",
    "strings": "Unknown and lost strings",
    "frequencies": "Token frequencies",
    "unused": "Never used",
    "records": "Failed and over-long",
}


def draw_details(state: PageState, links: RecordLinks, sources: Mapping[str, Source], profiles: list[Profile]) -> None:
    settings = state.settings.corpus
    profile = next((one for one in profiles if one.tokenizer == settings.details_for), profiles[0])
    if profiles[1:]:
        names = {one.tokenizer: one.tokenizer for one in profiles}
        choose = act("set_value", group="corpus", field="details_for")
        show_controls("details", row(select("Details for", names, profile.tokenizer, choose)))
    everything = json_download(state, "profile", lambda: [one.as_json(settings.length) for one in profiles])
    name = choose_table(state, _TABLES | ({"groups": "Groups"} if profile.groups else {}), settings.table)
    rows: Rows
    if name == "worst":
        worst = links.records(profile, [record.listed for record in profile.worst])
        nothing = h("p.muted", "Of the records that were counted, none has an unknown, lost or cut-off character.")
        show_controls("worst", worst or nothing, row(everything))
    elif name == "strings":
        rows = [(text, fate.label, count) for fate in TROUBLE for text, count in profile.commonest(fate)]
        show_controls("add tokens", _token_buttons(profile.tokenizer, [text for text, _, _ in rows]))
        draw_table(state, name, ["string", "outcome", "times"], rows, "Nothing is unknown, lost or failed.", everything)
        if not profile.strings_are_exact:
            show(h("p.why", "There are too many different strings to count them all, so these are lower bounds."))
    elif name == "frequencies":
        rows, description = profile.frequencies(), workers.describe(sources[profile.tokenizer])
        first = profile.frequencies()[:SHOWN_ROWS]
        shown = [(token_id, readable(description, token, token_id), uses) for token_id, token, uses in first]
        draw_table(state, name, ["id", "token", "uses"], rows, "There are no tokens.", everything, shown)
        if removed := profile.totals.fates[Fate.REMOVED]:
            share = percent(removed, profile.totals.characters)
            show(h("p.why", f"{share} of the characters are removed by design, such as the spaces between words."))
    elif name == "unused":
        rows = profile.unused()
        entries = f"{len(rows):,} of the {len(profile.vocabulary):,} entries"
        show(h("p.why", f"No text became {entries}. Inserted tokens are not counted."))
        draw_table(state, name, ["id", "token"], rows, "Every entry is used.", everything)
    elif name == "groups":
        rows = [
            (group, one.records, one.words, one.characters, one.tokens, one.fates[Fate.UNKNOWN], one.fates[Fate.LOST])
            for group, one in profile.groups.items()
        ]
        header = ["group", "records", "words", "characters", "tokens", "unknown", "lost"]
        draw_table(state, name, header, rows, "There are no groups.", everything)
    else:
        problems = profile.problems() + profile.problems_at(settings.length or profile.limit)
        rows = [(one.name, problem.wording, one.detail) for problem in problems for one in problem.records.first]
        empty = "No record fails, was skipped, or is too long."
        draw_table(state, name, ["record", "problem", "detail"], rows, empty, everything)


def _token_buttons(tokenizer: str, strings: list[str]) -> Markup | None:
    whole = [text for text in dict.fromkeys(strings) if len(text) < LISTED_STRING_LENGTH][:_OFFERED_TOKENS]
    buttons = [button(literal(text), "build_add_token", tokenizer=tokenizer, token=text, go="build") for text in whole]
    return row(h("span.muted", "Add as a token"), buttons) if buttons else None
