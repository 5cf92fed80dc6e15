"""Replacing all rows of a table, however many, with only those staged that differ."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Store
from kbuilder.store.table import Table

Hashes = NDArray[np.uint64]


def stage_table(store: Store, changes: Changes, table: Table, rows: Iterable[pl.DataFrame]) -> None:
    """Make the table hold just these batches of rows. Memory holds a hash of each stored row."""
    none = np.zeros(0, np.uint64)
    stored = np.unique(np.concatenate([none, *map(_hashes, store.scan(table))]))
    is_kept = np.zeros(len(stored), bool)
    for batch in map(table.conform, rows):
        hashes = _hashes(batch)
        places = np.searchsorted(stored, hashes)
        is_stored = places < np.searchsorted(stored, hashes, "right")
        is_kept[places[is_stored]] = True
        changes.put(table, batch.filter(~is_stored))
    for batch in () if is_kept.all() else store.scan(table):
        changes.delete(table, batch.filter(~is_kept[np.searchsorted(stored, _hashes(batch))]))


def _hashes(rows: pl.DataFrame) -> Hashes:
    return rows.hash_rows().to_numpy()
