"""A set of changes that a store applies whole or not at all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from kbuilder.core.shelf import Shelf
from kbuilder.store.table import Table


class Changes:
    """Rows to write and keys to delete. A key that is both deleted and written is written.

    Deleting a node deletes its relationships. Rows to write wait on disk, if they are many.
    """

    def __init__(self) -> None:
        self._puts: dict[Table, Shelf] = defaultdict(Shelf)
        self._deletes: dict[Table, list[pl.DataFrame]] = defaultdict(list)
        self.successors: dict[Table, dict[str, str]] = defaultdict(dict)
        self.is_journaled = False  # the journal keeps what they replace, so views can follow them

    def put(self, table: Table, rows: pl.DataFrame) -> None:
        """Insert these rows, or overwrite the ones with their keys."""
        if rows.height:
            self._puts[table].add(table.conform(rows))

    def delete(self, table: Table, keys: pl.DataFrame) -> None:
        if keys.height:
            self._deletes[table].append(keys.select(table.key))

    def replace(self, table: Table, old: pl.DataFrame, new: pl.DataFrame) -> None:
        """Turn the stored rows `old` into `new`, touching only those that differ."""
        new = table.conform(new)
        if old.height:
            self.delete(table, old.join(new, on=table.key, how="anti"))
            new = new.join(old, on=list(table.columns), how="anti", nulls_equal=True)
        self.put(table, new)

    def hand_over(self, table: Table, successors: Mapping[str, str]) -> None:
        """Say which node inherits what users attached to each node that is deleted."""
        self.successors[table].update(successors)

    def batches_to_put(self, table: Table) -> Iterator[pl.DataFrame]:
        """The last row that was put for each key. Each batch is bounded, and in key order."""
        if (runs := self._puts.get(table)) is None:
            return
        if runs.is_one_run:
            yield _last_by_key(table, runs)
            return
        hashes = np.sort(np.concatenate([_hashed(table, run).to_numpy() for run in runs]))
        repeated, doubtful = pl.Series(hashes[1:][hashes[1:] == hashes[:-1]]).implode(), []
        del hashes
        for run in runs:
            may_recur = _hashed(table, run).is_in(repeated)
            doubtful.append(run.filter(may_recur))
            yield run.filter(~may_recur).sort(table.key)
        yield _last_by_key(table, doubtful)

    def rows_to_put(self, table: Table) -> pl.DataFrame:
        """All of them at once, in the order of the keys."""
        return _last_by_key(table, self._puts.get(table, [table.frame()]))

    def count_to_put(self, table: Table) -> int:
        return self._puts[table].height if table in self._puts else 0

    def keys_to_delete(self, table: Table) -> pl.DataFrame:
        keys = table.frame()[list(table.key)]
        if table not in self._deletes:
            return keys
        keys = pl.concat([keys, *self._deletes[table]])
        for rows in self._puts.get(table, ()):
            keys = keys.join(rows.select(table.key), on=table.key, how="anti")
        return keys.unique().sort(table.key)

    def touching(self, tables: Iterable[Table]) -> list[Table]:
        """Those of the tables that have rows to write or to delete."""
        return [table for table in tables if table in self._puts or table in self._deletes]

    def __bool__(self) -> bool:
        return bool(self._puts or self._deletes)


def _last_by_key(table: Table, runs: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(runs).unique(table.key, keep="last").sort(table.key)


def _hashed(table: Table, rows: pl.DataFrame) -> pl.Series:
    return rows.select(table.key).hash_rows()
