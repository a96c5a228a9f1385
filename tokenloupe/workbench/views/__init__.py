"""What the component shows on each page that has a text box."""

from tokenloupe.workbench.views.base import View
from tokenloupe.workbench.views.compare import CompareView
from tokenloupe.workbench.views.compare_conversation import CompareConversationView
from tokenloupe.workbench.views.explain import ExplainView
from tokenloupe.workbench.views.explore import ExploreView
from tokenloupe.workspace.page_state import PageState
from tokenloupe.workspace.shown_text import shown_text
from tokenloupe.workspace.state import Page
from tokenloupe.workspace.tab import Tab

VIEWS: dict[str, type[View]] = {view.name: view for view in (ExploreView, CompareView, ExplainView)}


def current_view(tab: Tab, page: Page) -> View | None:
    """Of the workspace as it is now. A view, with its results, lasts until something that it shows changes."""
    while True:
        state = PageState(tab, tab.workspace, page)
        if not (kind := VIEWS.get(state.lesson.view if state.lesson else page)):
            return None
        shown = shown_text(state)
        kind = CompareConversationView if kind is CompareView and shown.conversation else kind
        chat = state.settings.chat if shown.conversation else None
        inputs = (
            kind,
            page,
            state.box_name,
            *state.sources,
            kind.options_in(state),
            shown.text,
            shown.words,
            shown.labels,
            chat,
        )
        with tab.lock:
            # Reading a file takes time, in which a later request may have changed the workspace.
            if tab.workspace is state.workspace:
                view = tab.remembered("view", inputs, lambda: kind(state, shown))  # noqa: B023
                view.state, view.shown = state, shown
                return view
