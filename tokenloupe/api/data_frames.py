"""pandas frames. Importing pandas is slow, so it waits until one is asked for."""

from collections.abc import Iterable, Sequence

lazy from pandas import DataFrame

from tokenloupe.inputs.records import without_surrogates


def data_frame(columns: Sequence[str], rows: Iterable[Sequence[object]], optional: Sequence[str] = ()) -> DataFrame:
    """`optional` names columns of whole numbers that may lack some."""
    try:
        frame = DataFrame(rows := list(rows), columns=list(columns))
    except UnicodeEncodeError:
        mended = [[without_surrogates(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        frame = DataFrame(mended, columns=list(columns))
    return frame.astype(dict.fromkeys(optional, "Int64"))
