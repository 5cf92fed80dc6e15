"""Similar rows of a sparse matrix, found through an index that is blocked by term and by time.

Rows are in order of time, so each term's postings are too. A row looks up its heaviest terms only,
and reads a fixed number of postings on either side of itself. A rare term therefore reaches across
years and a ubiquitous one across hours, and the work for a row does not grow with the corpus.

A run of rows thus needs only a slice of the index, which makes it a task that can run anywhere.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.core.corpus import Integers, Matrix
from kbuilder.core.kernels import highest
from kbuilder.core.sparse import Arrays, Indices, Values, as_arrays
from kbuilder.core.workers import distributed, in_threads

QUERY_TERMS = 40
POSTINGS_EACH_WAY = 120
HALVING_DAYS = 60  # a candidate this far away needs twice the similarity
ROWS_AT_ONCE = 4_000

Postings = tuple[Integers, Indices, Values]


def find_neighbours(vectors: Matrix, days: Integers, count: int) -> tuple[Integers, Integers]:
    """Up to `count` likely neighbours of each row, as (rows, neighbours), sorted by row."""
    none = np.zeros(0, np.int64)
    rows, others = zip((none, none), *neighbours_in_runs(vectors, days, count), strict=True)
    return np.concatenate(rows), np.concatenate(others)


def neighbours_in_runs(
    vectors: Matrix, days: Integers, count: int
) -> Iterator[tuple[Integers, Integers]]:
    """The same pairs, for one run of rows after another."""
    return distributed(_search_run, _runs(vectors, days, count), in_threads)


def _runs(vectors: Matrix, days: Integers, count: int) -> Iterator[tuple[Any, ...]]:
    """The arguments of `_search_run`, with the terms of each run numbered afresh."""
    index = csr_array(vectors.T)
    starts, (_, posting_rows, posting_weights) = index.indptr.astype(np.int64), as_arrays(index)
    reached = starts[:-1].copy()  # each term's first posting that is in no earlier run
    for first in range(0, len(days), ROWS_AT_ONCE):
        row_starts, terms, weights = as_arrays(vectors[first : first + ROWS_AT_ONCE])
        used, renumbered, uses = np.unique(terms, return_inverse=True, return_counts=True)
        low = np.maximum(starts[used], reached[used] - POSTINGS_EACH_WAY)
        high = np.minimum(starts[used + 1], reached[used] + uses + POSTINGS_EACH_WAY)
        sliced = np.concatenate([[0], np.cumsum(high - low)])
        kept = np.arange(sliced[-1]) + np.repeat(low - sliced[:-1], high - low)
        cells = (row_starts, renumbered.astype(np.uint32), weights)
        postings = (sliced, posting_rows[kept], posting_weights[kept])
        yield first, cells, postings, sliced[:-1] + reached[used] - low, days, count
        reached[used] += uses


def _search_run(
    first: int, cells: Arrays, postings: Postings, cursors: Integers, days: Integers, count: int
) -> tuple[Integers, Integers]:
    found = _search(first, *cells, *postings, cursors.copy(), days, count)
    rows, places = np.nonzero(found >= 0)
    return first + rows, found[rows, places].astype(np.int64)


@njit(cache=True, nogil=True, error_model="numpy")
def _search(
    offset: int,
    starts: Indices,
    terms: Indices,
    weights: Values,
    posting_starts: Integers,
    posting_rows: Indices,
    posting_weights: Values,
    cursor: Integers,  # where the current row stands in each term's postings
    days: Integers,
    count: int,
) -> NDArray[np.int32]:
    size = len(starts) - 1
    found = np.full((size, count), -1, np.int32)
    scores = np.zeros(len(days))
    touched = np.zeros(QUERY_TERMS * (2 * POSTINGS_EACH_WAY + 1), np.uint32)
    for row in range(size):
        first, last = starts[row], starts[row + 1]
        keys = np.zeros(last - first)
        for cell in range(first, last):
            if posting_starts[terms[cell] + 1] - posting_starts[terms[cell]] > 1:
                keys[cell - first] = weights[cell]
        seen = 0
        for place in highest(keys, QUERY_TERMS):
            term, weight = terms[first + place], weights[first + place]
            low = max(posting_starts[term], cursor[term] - POSTINGS_EACH_WAY)
            high = min(posting_starts[term + 1], cursor[term] + POSTINGS_EACH_WAY + 1)
            for posting in range(np.uint64(low), np.uint64(high)):
                # Without a branch, which the processor could not foresee
                touched[seen] = other = posting_rows[posting]
                seen += scores[other] == 0
                scores[other] += weight * posting_weights[posting] + 1e-12
        scores[offset + row] = 0
        for cell in range(first, last):
            cursor[terms[cell]] += 1
        keys = np.zeros(seen)
        for place in range(seen):
            other = touched[place]
            gap = abs(days[other] - days[offset + row])
            keys[place] = scores[other] / (1 + gap / HALVING_DAYS)
            scores[other] = 0
        for rank, place in enumerate(highest(keys, count)):
            found[row, rank] = touched[place]
    return found
