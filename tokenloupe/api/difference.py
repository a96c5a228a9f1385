"""What changed between two tokenizers."""

from collections.abc import Iterable
from typing import Any

lazy from pandas import DataFrame

from tokenloupe.analysis import diff as analysis
from tokenloupe.analysis.changes import HEADERS
from tokenloupe.api import output
from tokenloupe.api.data_frames import data_frame
from tokenloupe.api.raising import expect_text, raising
from tokenloupe.api.sources import loadable, source_of
from tokenloupe.config.source import Source
from tokenloupe.errors import InputError
from tokenloupe.render.notebook import diff_report


class Diff:
    def __init__(self, first: Source, second: Source, texts: list[str]) -> None:
        self._sources = first, second
        self._found = analysis.diff(first, second, texts)
        self.verdict: str = self._found.verdict
        """Whether a model trained with the first can use the second: same, yes, careful or no."""
        self.message: str = self._found.sentence
        self.counts: dict[str, int] = {name: len(rows) for name, rows in self._found.changes.by_name().items()}
        """How many changes there are of each kind."""

    def to_dict(self) -> dict[str, Any]:
        """What `tokenloupe diff --json` prints."""
        return self._found.as_json()

    def to_pandas(self, kind: str | None = None) -> DataFrame:
        """The changes of one of the kinds in `counts`. Without one, the entries renumbered, removed or added."""
        changes = self._found.changes
        if kind is None:
            rows = [
                *(("renumbered", *row) for row in changes.renumbered),
                *(("removed", *row, None) for row in changes.removed),
                *(("added", token, None, token_id) for token, token_id in changes.added),
            ]
            return data_frame(("change", *HEADERS["renumbered"]), rows, HEADERS["renumbered"][1:])
        if kind not in self.counts:
            raise InputError(f"`kind` must be one of {', '.join(self.counts)}.")
        return data_frame(HEADERS[kind], changes.by_name()[kind])

    def __repr__(self) -> str:
        return f"<Diff {self.verdict}: {self.message!r}>"

    def _repr_html_(self) -> str:
        return output.html(diff_report(*self._sources, self._found))


def diff(first: object, second: object, texts: str | Iterable[str] = ()) -> Diff:
    """Whether a model trained with the first can use the second. Your own `texts` are tried too."""
    tried = [str(expect_text("texts", text)) for text in ([texts] if isinstance(texts, str) else texts)]
    with raising():
        return Diff(loadable(source_of(first)), loadable(source_of(second)), tried)
