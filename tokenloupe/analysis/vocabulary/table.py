"""A vocabulary as a table that can be searched. This is the server's side; workers fill the columns."""

import weakref
from collections.abc import Callable

import pandas as pd
import pyarrow
import pyarrow.compute

from tokenloupe import workers
from tokenloupe.analysis.vocabulary.entries import vocabulary_columns
from tokenloupe.analysis.vocabulary.reach import reach_columns
from tokenloupe.config.source import Source
from tokenloupe.errors import Refusal
from tokenloupe.replay.checked import without_dropout
from tokenloupe.text import quoted

_TYPES = {"kind": "category", "script": "category", "merge rank": "Int64", "score": "Float64"}

_tables: weakref.WeakKeyDictionary[Source, pd.DataFrame] = weakref.WeakKeyDictionary()


def vocabulary_table(
    source: Source, cancel: workers.Cancel | None = None, on_progress: Callable[[float], None] | None = None
) -> pd.DataFrame:
    """Shared by all who have the tokenizer, so it must not be changed."""
    if source not in _tables:
        steady = without_dropout(source)
        columns = workers.run(vocabulary_columns, steady, cancel=cancel)
        columns |= workers.run(reach_columns, steady, cancel=cancel, on_progress=on_progress)
        table = pd.DataFrame(columns).astype({name: kind for name, kind in _TYPES.items() if name in columns})
        if source.about.meanings:
            table.insert(4, "meaning", table["token"].map(source.about.meanings).fillna(""))
        _tables[source] = table.sort_values("id", kind="stable", ignore_index=True)
    return _tables[source]


def search(table: pd.DataFrame, query: str, by: str) -> pd.DataFrame:
    """`by` is Text, Regex or Id. Exact matches come first."""
    if not query:
        return table
    if by == "Id":
        return table[_with_ids(table["id"], query)]
    # Arrow's regex engine takes linear time, so no pattern can hang the server.
    match = pyarrow.compute.match_substring_regex if by == "Regex" else pyarrow.compute.match_substring
    searched = [
        name for name in ("token", "readable", "meaning") if name in table and (by == "Text" or name != "meaning")
    ]
    try:
        hits = [
            match(pyarrow.array(table[name], pyarrow.large_string()), query, ignore_case=by == "Text")
            for name in searched
        ]
    except pyarrow.ArrowInvalid as error:
        raise Refusal(
            f"That regex cannot be used: {str(error).removeprefix('Invalid regular expression: ')}."
        ) from None
    found = table[
        pd.DataFrame({index: hit.to_numpy(zero_copy_only=False) for index, hit in enumerate(hits)}).any(axis=1)
    ]
    exact = (found["token"] == query) | (found["readable"] == query)
    return pd.concat([found[exact], found[~exact]]) if exact.any() else found


def _with_ids(ids: pd.Series, query: str) -> pd.Series:
    wanted = pd.Series(False, ids.index)
    for part in query.replace(",", " ").strip("[] ").split():
        first, _, last = part.partition("-")
        if not (first.isdecimal() and (last or first).isdecimal() and len(part) < 24):
            raise Refusal(f"{quoted(part)} is no id. Give ids or ranges, such as `7, 100-120`.")
        wanted |= ids.between(int(first), int(last or first))
    return wanted
