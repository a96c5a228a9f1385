"""What a tokenizer made of one input."""

from functools import cached_property
from typing import NamedTuple

lazy from pandas import DataFrame

from tokenloupe import workers
from tokenloupe.analysis.token_table import TokenRow, token_rows
from tokenloupe.api import drawing
from tokenloupe.api.data_frames import data_frame
from tokenloupe.api.raising import raising
from tokenloupe.chat.control import doubled_tokens
from tokenloupe.chat.trace import ChatTrace
from tokenloupe.config.source import Source
from tokenloupe.errors import EncodeError
from tokenloupe.opening import conversion_difference
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Rows, Trace
from tokenloupe.text import counted, shorten, visible

_LISTED_TOKENS = 20


class Span(NamedTuple):
    """A run of characters that fared alike."""

    start: int
    end: int
    fate: str
    """token, unknown, truncated, lost, failed or removed."""


class Encoding:
    """Its lists are the library's. If that cannot encode the text, they raise `EncodeError`, and the rest works."""

    def __init__(self, source: Source, encoded: Trace | ChatTrace, options: Options) -> None:
        self._source, self._encoded, self._options = source, encoded, options
        self._chat = encoded if isinstance(encoded, ChatTrace) else None
        self._trace = encoded.trace if isinstance(encoded, ChatTrace) else encoded

    @property
    def text(self) -> str:
        """A pair end to end, words joined by spaces, or a conversation as its template wrote it."""
        return self._trace.text

    @property
    def error(self) -> str | None:
        return self._trace.error and f"This text cannot be encoded: {self._trace.error}"

    @property
    def _rows(self) -> Rows:
        if self._trace.rows is None:
            raise EncodeError(visible(self.error or "", keep_spaces=True))
        return self._trace.rows

    @cached_property
    def ids(self) -> list[int]:
        return self._rows.ids.tolist()

    @cached_property
    def tokens(self) -> list[str]:
        return list(self._rows.spellings)

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self._rows.offsets.tolist()]

    @cached_property
    def type_ids(self) -> list[int]:
        return self._rows.type_ids.tolist()

    @cached_property
    def attention_mask(self) -> list[int]:
        return self._rows.attention_mask.astype(int).tolist()

    @cached_property
    def special_tokens_mask(self) -> list[int]:
        return self._rows.special_tokens_mask.astype(int).tolist()

    @cached_property
    def word_ids(self) -> list[int | None]:
        return [None if word < 0 else word for word in self._rows.word_ids.tolist()]

    @cached_property
    def spans(self) -> list[Span]:
        """They cover `text` exactly."""
        return [Span(start, end, fate.label) for start, end, fate in self._trace.fate_runs()]

    @property
    def fates(self) -> dict[str, int]:
        """How many characters met each fate."""
        return {fate.label: count for fate, count in self._trace.fate_counts.items()}

    @property
    def windows(self) -> int:
        """How many overflow windows truncation made. The option `window` chooses one."""
        return self._trace.windows

    @cached_property
    def trained(self) -> list[int] | None:
        """For a conversation, 1 for each token that the loss covers."""
        return self._chat.trained_rows.astype(int).tolist() if self._chat else None

    @property
    def trained_from(self) -> str | None:
        """`template` if the template marks those tokens, and `inferred` if it does not."""
        return self._chat.trained_from if self._chat else None

    @cached_property
    def warnings(self) -> list[str]:
        """What is amiss in this result, such as a doubled start token."""
        flags = self._chat.flags if self._chat else doubled_tokens(workers.describe(self._source), self._trace)
        with raising():
            differs = conversion_difference(self._source, self.text)
        return [flag.sentence for flag in flags] + ([differs] if differs else [])

    def to_pandas(self) -> DataFrame:
        """A row for each token. Of a text that cannot be encoded, those of the parts that can."""
        trace = self._trace
        size = len(trace.tokens if trace.rows is None else trace.rows)
        rows = token_rows(workers.describe(self._source), trace, range(size))
        optional = ("true_start", "true_end", "special_tokens_mask", "attention_mask", "type_id", "word_id")
        frame = data_frame(TokenRow._fields, rows, optional).set_index("row")
        return frame.assign(trained=self.trained) if self.trained else frame

    def __repr__(self) -> str:
        if (rows := self._trace.rows) is None:
            return f"<Encoding: {self.error!r}>"
        tokens = [shorten(rows.spellings[row]) for row in range(min(len(rows), _LISTED_TOKENS))]
        return f"<Encoding of {counted(len(rows), 'token')}: {tokens}{' …' * (len(rows) > len(tokens))}>"

    def _repr_html_(self) -> str:
        with raising():
            return drawing.encoding(self._source, self._encoded, self._options)
