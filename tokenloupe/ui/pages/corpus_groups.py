"""What each group of records costs, beside a chosen one."""

from typing import get_args

from markupsafe import Markup

from tokenloupe.analysis.corpus.groups import Unit, cheapest, fair_unit, relative_costs
from tokenloupe.analysis.corpus.profile import Profile
from tokenloupe.inputs.records import Context
from tokenloupe.render.controls import Action, act, row, select
from tokenloupe.render.markup import h
from tokenloupe.text import shorten, visible
from tokenloupe.ui import charts
from tokenloupe.ui.widgets import show_controls
from tokenloupe.workspace.page_state import PageState

_CHARTED_GROUPS = 30
_OFFERED_GROUPS = 500


def draw_groups(state: PageState, context: Context, profiles: list[Profile]) -> None:
    settings, groups = state.settings.corpus, profiles[0].groups
    if len(context.fields) < 2:
        return
    columns = {"": "Nothing"} | {name: _title(name) for name in context.fields if name != context.column}
    chooser = select("Group by", columns, settings.group_by if groups else "", _set("group_by"))
    if not groups:
        show_controls("groups", row(chooser))
        return
    unit = settings.unit or fair_unit(groups)
    baseline = settings.baseline if settings.baseline in groups else cheapest(groups, unit)
    costs = {profile.tokenizer: relative_costs(profile.groups, baseline, unit) for profile in profiles}
    dearest = sorted(groups, key=lambda name: -max(cost[name] or 0 for cost in costs.values()))
    charted = list(dict.fromkeys([*dearest[: _CHARTED_GROUPS - 1], baseline]))
    offered = sorted({baseline, *sorted(groups, key=lambda name: -groups[name].records)[:_OFFERED_GROUPS]})
    show_controls(
        "groups",
        row(
            h("h3", "Cost by group"),
            chooser,
            select("Against", {name: _title(name) for name in offered}, baseline, _set("baseline")),
            select("Tokens per", {name: name for name in get_args(Unit)}, unit, _set("unit")),
        ),
        _caption(unit, len(charted), len(groups)),
    )
    charts.grouped_bars(
        "corpus-groups",
        f"Tokens per {unit}, against {_title(baseline)}",
        list(map(_title, charted)),
        {tokenizer: [cost[name] for name in charted] for tokenizer, cost in costs.items()},
    )


def _caption(unit: Unit, charted: int, groups: int) -> Markup:
    fair = "Tokens per record are a fair price only if every group holds the same texts, translated. " * (
        unit == "record"
    )
    return h("p.why", fair, f"These are the {charted} dearest of {groups:,} groups." if charted < groups else None)


def _set(field: str) -> Action:
    return act("set_value", group="corpus", field=field)


def _title(name: str) -> str:
    return visible(shorten(name), keep_spaces=True) or "(empty)"
