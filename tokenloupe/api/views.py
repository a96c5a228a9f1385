"""The app's own views, given a finished result in the place of a visitor's state."""

from collections.abc import Sequence

from markupsafe import Markup

from tokenloupe.chat.encode import as_in_chat
from tokenloupe.config.source import Source
from tokenloupe.pipeline.options import AS_IN_FILE, Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.workbench.scene import Canvas
from tokenloupe.workbench.views.base import Outcome, View
from tokenloupe.workbench.views.compare import CompareView
from tokenloupe.workbench.views.explore import ExploreView
from tokenloupe.workspace.traces import Encoded


class _Finished(View):
    def __init__(self, sources: Sequence[Source], encoded: Sequence[Encoded], options: Options = AS_IN_FILE) -> None:
        first = encoded[0]
        trace = first if isinstance(first, Trace) else first.trace
        self.sources, self.options = list(sources), options if first is trace else as_in_chat(options)
        self.outcome = Outcome.of(Canvas(trace.text if first is trace else ""), list(encoded))
        self.second = None if trace.second_start is None else trace.text[trace.second_start :]
        self.is_plain_text = first is trace and trace.words is None
        # Like a lesson, a notebook has no other pages to lead to.
        self.in_lesson = True

    @property
    def applied_options(self) -> Options:
        return self.options

    def labelled(self, trace: Trace) -> None:
        return None


class FinishedExplore(_Finished, ExploreView):
    def _departures(self, source: Source, trace: Trace) -> Markup:
        """The options stand in the cell above."""
        return Markup()

    def _changed_stretch(self, trace: Trace, painted: int | None) -> None:
        return None


class FinishedCompare(_Finished, CompareView):
    pass
