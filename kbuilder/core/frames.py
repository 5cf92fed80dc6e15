"""Looking things up in frames, and adding up more rows than memory holds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import polars as pl

_VALUES_AT_ONCE = 100_000


def beside(keys: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    """For each key, the rest of the one row that begins with it, or nulls.

    >>> beside(pl.Series(["b", "c"]), pl.DataFrame({"key": ["a", "b"], "size": [1, 2]})).rows()
    [(2,), (None,)]
    """
    key = table.columns[0]
    return keys.to_frame(key).join(table, on=key, how="left", maintain_order="left").drop(key)


def rows_with(keys: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    """The rows that begin with these keys, at a cost that the table's length hardly adds to.

    The table is sorted by its first column, in which no value recurs.
    """
    if table.is_empty():
        return table
    keys, own = keys.drop_nulls().unique(), table.to_series()
    rows = own.search_sorted(keys).clip(upper_bound=table.height - 1)
    return table[rows.filter(own.gather(rows) == keys).sort()]


def each(
    values: pl.Series, function: Callable[[Any], Any], kind: pl.DataType | type[pl.DataType]
) -> pl.Series:
    """What a function gives for each value. It is called once for each that differs."""
    distinct = values.drop_nulls().unique()
    table = pl.DataFrame({"value": distinct, "result": mapped(distinct, function, kind)})
    return beside(values, table).to_series()


def mapped(
    values: pl.Series, function: Callable[[Any], Any], kind: pl.DataType | type[pl.DataType]
) -> pl.Series:
    """The same, for values that seldom recur."""
    runs = (run.to_series().to_list() for run in slices(values.to_frame()))
    return pl.concat([pl.Series(list(map(function, run)), dtype=kind) for run in runs])


def slices(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Runs of rows, of which there is always one."""
    return (rows.slice(at, _VALUES_AT_ONCE) for at in range(0, rows.height or 1, _VALUES_AT_ONCE))


def among(column: pl.Expr, values: Iterable[str] | pl.Series) -> pl.Expr:
    """Whether a text is one of these. A null is not."""
    listed = values if isinstance(values, pl.Series) else pl.Series(list(values), dtype=pl.String)
    return column.is_in(listed.implode()).fill_null(False)


class Tally:
    """The sums of all other columns by some keys. Memory follows the number of distinct keys."""

    def __init__(self, *keys: str) -> None:
        self._keys = keys
        self._parts: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        self._parts.append(rows)
        if sum(map(len, self._parts)) > 2 * len(self._parts[0]) + _VALUES_AT_ONCE:
            self.total()

    def total(self) -> pl.DataFrame:
        """Something must have been added, if only no rows."""
        self._parts = [pl.concat(self._parts).group_by(self._keys).sum()]
        return self._parts[0]
