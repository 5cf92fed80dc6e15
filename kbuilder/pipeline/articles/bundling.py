"""Cutting the rows of an ingest into bundles that can each be matched alone.

Rows bear on each other only through a URL, a text or a headline that they have in common, or that
one stored article has. So a bundle is made of whole components of that graph. Only a few numbers
for each row are held in memory, and the fingerprints stay on disk.
"""

from array import array
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kbuilder.pipeline.articles.known import shared_among
from kbuilder.sources.identity.clues import Fingerprint
from kbuilder.store.protocol import SCAN_ROWS, Store
from kbuilder.store.schema import IDENTITY, LOOKUP_COLUMNS, RETRACTED

Numbers = NDArray[np.int64]

BUNDLE_ROWS = 5_000
_CROWD = 100  # rows with one value, which may be a notice that would tie them all together
_SAMPLE = 40  # of a crowd
_NONE = 0


class Ties:
    """What may tie each row to others."""

    def __init__(self) -> None:
        self._rows, self._values = array("q"), array("q")

    def add(self, number: int, row: Fingerprint) -> None:
        """A row may be added in several forms."""
        url = None if row.front_page else row.clues.url
        self._rows.append(number)
        self._values.extend((url or _NONE, row.clues.text or _NONE, row.clues.headline))

    def crowds(self) -> Iterator[tuple[int, list[int]]]:
        """Each URL or text that many rows have, with a sample of those rows."""
        rows, values = self._arrays()
        for column in values.T[:2] if rows[-1] >= BUNDLE_ROWS else ():
            order = np.argsort(column, kind="stable")
            ordered = column[order]
            for value in np.unique(ordered[_CROWD:][ordered[_CROWD:] == ordered[:-_CROWD]]):
                start, end = (np.searchsorted(ordered, value, side) for side in ("left", "right"))
                if value != _NONE:
                    yield int(value), rows[order[start : end : (end - start) // _SAMPLE]].tolist()

    def bundles(self, store: Store) -> list[Numbers]:
        """The numbers of each bundle's rows, ascending. Early rows are in early bundles."""
        rows, values = self._arrays()
        count = int(rows[-1]) + 1
        if count <= BUNDLE_ROWS:
            return [np.arange(count)]
        batches = (values[at : at + SCAN_ROWS] for at in range(0, len(values), SCAN_ROWS))
        stored = np.concatenate([_holders(store, _without_shared(store, b)) for b in batches])
        nodes = np.concatenate([rows, count + np.arange(len(stored))])
        columns = map(np.concatenate, zip(values.T, stored.T, strict=True))
        leaders = _leaders(nodes, columns, count + len(stored))[:count]
        order = np.argsort(leaders, kind="stable")
        leaders = leaders[order]
        cuts = np.unique(np.searchsorted(leaders, leaders[::BUNDLE_ROWS]))[1:]
        return list(map(np.sort, np.split(order, cuts)))

    def _arrays(self) -> tuple[Numbers, Numbers]:
        rows, values = (np.frombuffer(one, np.int64) for one in (self._rows, self._values))
        return rows, values.reshape(-1, len(LOOKUP_COLUMNS))


def _without_shared(store: Store, values: Numbers) -> Numbers:
    """Blanks, in place, the URLs and texts that are no clue. A headline still finds repeats."""
    clues = values[:, :2]
    clues[np.isin(clues, list(shared_among(store, clues.ravel().tolist())))] = _NONE
    return values


def _holders(store: Store, values: Numbers) -> Numbers:
    """The values of stored and retracted articles that have one of these, and others besides."""
    known = pl.DataFrame(values, LOOKUP_COLUMNS, orient="row")
    found = [
        store.read(table, LOOKUP_COLUMNS, {column.name: set(column) - {_NONE}})
        for table in (IDENTITY, RETRACTED)
        if store.count(table)
        for column in known
    ]
    others = pl.concat([known.clear(), *found]).fill_null(_NONE).unique()
    others = others.join(known, LOOKUP_COLUMNS, how="anti")
    return _without_shared(store, others.to_numpy(writable=True))


def _leaders(nodes: Numbers, columns: Iterator[Numbers], count: int) -> Numbers:
    """For each node, the first of those that a chain of equal values ties it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = []
    for column in columns:
        order = np.argsort(column)
        ordered = column[order]
        equal = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] != _NONE))
        pairs.append(nodes[order[[equal, equal + 1]]])
    one, other = np.hstack(pairs)
    graph = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return first_alike(connected_components(graph, directed=False)[1].astype(np.int64))


def first_alike(values: Numbers) -> Numbers:
    """For each value, the place where it first occurs."""
    _, firsts, kinds = np.unique(values, return_index=True, return_inverse=True)
    return firsts[kinds]
