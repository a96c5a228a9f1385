"""A vocabulary as a table that can be searched. This is the server's side; workers fill the columns."""

import re
import weakref
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.entries import vocabulary_columns
from tokenloupe.analysis.vocabulary.reach import reach_columns
from tokenloupe.arrays import Array
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.pipeline.dropout import without_dropout
from tokenloupe.text import quoted, visible

_TYPES = {"kind": "category", "script": "category", "merge rank": "Int64", "score": "Float64"}
_ARROW_TYPES = {
    "id": pyarrow.int64(),
    "length": pyarrow.int64(),
    "merge rank": pyarrow.int64(),
    "score": pyarrow.float64(),
}
_SPELLINGS = ("readable", "token")
_SYMBOLS = {visible(character): character for character in " \n\t\r\xa0"}
_STAND_IN = re.compile(f"([{''.join(_SYMBOLS)}]|‹(?:10|[0-9A-F])?[0-9A-F]{{4}}›)")

_tables: weakref.WeakKeyDictionary[Source, pd.DataFrame] = weakref.WeakKeyDictionary()


def entries_table(source: Source, cancel: workers.Cancel | None = None) -> pd.DataFrame:
    """What is known so far: the columns of reach, which take far longer, are there only after `vocabulary_table`."""
    if source not in _tables:
        columns = workers.run(vocabulary_columns, without_dropout(source), cancel=cancel)
        table = _frame(columns)
        if source.about.meanings:
            table.insert(4, "meaning", table["token"].map(source.about.meanings).fillna(""))
        _tables.setdefault(source, table)
    return _tables[source]


def vocabulary_table(
    source: Source, cancel: workers.Cancel | None = None, on_progress: Callable[[float], None] | None = None
) -> pd.DataFrame:
    """Shared by all who have the tokenizer, so it must not be changed."""
    table = entries_table(source, cancel)
    if "reach" not in table:
        columns = workers.run(reach_columns, without_dropout(source), cancel=cancel, on_progress=on_progress)
        _tables[source] = table.join(_frame(columns).drop(columns="id"))
    return _tables[source]


def _frame(columns: dict[str, list]) -> pd.DataFrame:
    """In the order of the ids. Arrow reads a list several times faster than pandas does."""
    arrays = pyarrow.table(
        {
            name: pyarrow.array(values, _ARROW_TYPES.get(name, pyarrow.large_string()))
            for name, values in columns.items()
        }
    )
    table = arrays.to_pandas().astype({name: kind for name, kind in _TYPES.items() if name in columns})
    return table.sort_values("id", kind="stable", ignore_index=True)


def search(table: pd.DataFrame, query: str, by: str) -> pd.DataFrame:
    """`by` is Text, Regex or Id. A stand-in such as · also finds what it stands for. The best match comes first."""
    if not query:
        return table
    if by == "Id":
        return table[_with_ids(table["id"], query)]
    # Odd parts are the stand-ins.
    parts = _STAND_IN.split(query.encode(errors="replace").decode())
    if by == "Regex":
        meant = "".join(_literal(_meant(part)) if index % 2 else part for index, part in enumerate(parts))
        patterns = dict.fromkeys(["".join(parts), meant])
        return table[np.any([_matches(table[name], each) for name in _SPELLINGS for each in patterns], axis=0)]

    pattern = "".join(
        f"(?:{_literal(part)}|{_literal(_meant(part))})" if index % 2 else _literal(part)
        for index, part in enumerate(parts)
    )
    searched = [name for name in (*_SPELLINGS, "meaning") if name in table]
    rows = np.flatnonzero(np.any([_matches(table[name], f"(?i){pattern}") for name in searched], axis=0))
    readable, token = (table[name].iloc[rows] for name in _SPELLINGS)
    best_first = [
        _matches(readable, f"^{pattern}$"),
        _matches(token, f"^{pattern}$"),
        _matches(readable, f"(?i)^(?:[ ▁]|##)?{pattern}(?:</w>)?$"),
        _matches(readable, f"(?i){pattern}"),
    ]
    ranks = np.select(best_first, range(len(best_first)), len(best_first)).astype(np.int8)
    return table.iloc[rows[np.argsort(ranks, kind="stable")]]


def sort_rows(found: pd.DataFrame, column: str, descending: bool) -> pd.DataFrame:
    """All of the rows, with ties in their present order and missing values last."""
    values = found[column].cat.codes if found[column].dtype == "category" else found[column]
    order = pyarrow.compute.array_sort_indices(pyarrow.array(values), "descending" if descending else "ascending")
    return found.iloc[order.to_numpy()]


def _matches(texts: pd.Series, pattern: str) -> Array:
    """Arrow's regex engine takes linear time, so no pattern can hang the server."""
    try:
        hits = pyarrow.compute.match_substring_regex(pyarrow.array(texts, pyarrow.large_string()), pattern)
    except pyarrow.ArrowInvalid as error:
        raise Refusal(
            f"That regex cannot be used: {str(error).removeprefix('Invalid regular expression: ')}."
        ) from None
    return hits.to_numpy(zero_copy_only=False)


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(character):X}}}" for character in text)


def _meant(shown: str) -> str:
    return _SYMBOLS.get(shown) or chr(int(shown[1:-1], 16))


def _with_ids(ids: pd.Series, query: str) -> pd.Series:
    wanted = pd.Series(False, ids.index)
    for part in query.replace(",", " ").strip("[] ").split():
        first, _, last = part.partition("-")
        if not (first.isdecimal() and (last or first).isdecimal() and len(part) < 24):
            raise Refusal(f"{quoted(part)} is no id. Give ids or ranges, such as `7, 100-120`.")
        wanted |= ids.between(int(first), int(last or first))
    return wanted
