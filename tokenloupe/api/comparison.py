"""One text under several tokenizers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

lazy from pandas import DataFrame

from tokenloupe import workers
from tokenloupe.analysis.compare import characters_per_token, disagreements
from tokenloupe.api import drawing
from tokenloupe.api.data_frames import data_frame
from tokenloupe.api.encoding import Encoding
from tokenloupe.api.raising import expect_text, raising
from tokenloupe.api.sources import loadable, source_of
from tokenloupe.config.source import Source
from tokenloupe.errors import InputError
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.options import AS_IN_FILE
from tokenloupe.pipeline.trace import Fate
from tokenloupe.text import counted


class Comparison:
    def __init__(self, sources: list[Source], text: str) -> None:
        self._traces = {source: encode(source, text) for source in sources}
        self.text = text
        self.encodings = {source.name: Encoding(source, trace, AS_IN_FILE) for source, trace in self._traces.items()}
        """By the tokenizers' names."""

    @cached_property
    def disagreements(self) -> list[tuple[int, int]]:
        """The start and end of each stretch that they split or treat differently."""
        starts, ends = disagreements(list(self._traces.values()))
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def to_pandas(self) -> DataFrame:
        """A row for each tokenizer: its counts of tokens, and of characters by fate."""
        columns = ["tokenizer", "tokens", "ids", "characters_per_token", *(fate.label for fate in Fate)]
        rows = (
            [
                source.name,
                len(trace.tokens),
                None if trace.rows is None else len(trace.rows),
                characters_per_token(workers.describe(source), trace),
                *trace.fate_counts.values(),
            ]
            for source, trace in self._traces.items()
        )
        return data_frame(columns, rows, ["ids"]).set_index("tokenizer")

    def __repr__(self) -> str:
        return f"<Comparison of {list(self.encodings)}: {counted(len(self.disagreements), 'disagreement')}>"

    def _repr_html_(self) -> str:
        with raising():
            return drawing.comparison(self._traces)


def compare(tokenizers: Iterable[object] | Mapping[str, object], text: str) -> Comparison:
    """Encode a text with each of several things that `load` takes or gives. A dictionary names them."""
    text = str(expect_text("text", text))
    if isinstance(tokenizers, Mapping):
        sources = [source_of(tokenizer, name=name) for name, tokenizer in tokenizers.items()]
    else:
        is_list = isinstance(tokenizers, Iterable) and not isinstance(tokenizers, str)
        sources = list(map(source_of, tokenizers)) if is_list else []
    if not sources:
        raise InputError("`tokenizers` must be a list or dictionary of at least one tokenizer.")
    if max(Counter(source.name for source in sources).values()) > 1:
        sources = [replace(source, name=f"{number}. {source.name}") for number, source in enumerate(sources, 1)]
    with raising():
        return Comparison(list(map(loadable, sources)), text)
