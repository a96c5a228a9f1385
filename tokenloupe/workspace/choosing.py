"""Which tokenizers each page shows, where the visitor has not said."""

from tokenloupe.config.find import bundled
from tokenloupe.workspace.served import served, shared_sources
from tokenloupe.workspace.state import Page, Workspace


def all_names(workspace: Workspace) -> list[str]:
    return list(dict.fromkeys([*shared_sources(), *(own.name for own in workspace.own)]))


def set_names(workspace: Workspace, page: Page) -> tuple[str, ...]:
    """What the visitor has chosen for this page, even if it is no longer there."""
    choice = workspace.settings.choice
    several = {"compare": choice.compared, "corpus": choice.counted, "diff": choice.pair}
    return several.get(page) or ((choice.current,) if choice.current else ())


def shown_names(workspace: Workspace, page: Page) -> list[str]:
    """Never empty. Diff has exactly two, and a page about one tokenizer exactly one."""
    choice, known, given = workspace.settings.choice, all_names(workspace), list(served())

    def present(*names: str) -> list[str]:
        return [name for name in dict.fromkeys(names) if name in known]

    current = present(choice.current, *given, *known)[0]
    original = next((own.original for own in workspace.own if own.name == current), "")
    together = given if len(given) > 1 and current in given else []
    if page == "compare":
        beside_bundled = present(*([] if current in bundled() else [current]), *bundled())
        beside_original = present(current, original) if original in known else []
        return present(*choice.compared) or beside_original or together or beside_bundled
    if page == "corpus":
        return present(*choice.counted) or together or [current]
    if page == "diff":
        return present(*choice.pair, original, current, *choice.compared, *together, *known)[:2]
    return [current]
