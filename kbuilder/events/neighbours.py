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

from kbuilder.corpus import Integers, Matrix, Reals
from kbuilder.events.sparse import with_values
from kbuilder.workers import distributed, in_threads

QUERY_TERMS = 40
POSTINGS_EACH_WAY = 120
HALVING_DAYS = 60  # a candidate this far away needs twice the similarity
ROWS_AT_ONCE = 4_000

_Indices = NDArray[np.int32]
_Values = NDArray[np.float32]
_Arrays = tuple[Integers, _Indices, _Values]  # of a sparse matrix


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
    starts, posting_rows, posting_weights = _arrays(csr_array(vectors.T))
    reached = starts[:-1].copy()  # each term's first posting that is in no earlier run
    for first in range(0, len(days), ROWS_AT_ONCE):
        row_starts, terms, weights = _arrays(vectors[first : first + ROWS_AT_ONCE])
        used, terms, uses = np.unique(terms, return_inverse=True, return_counts=True)
        low = np.maximum(starts[used], reached[used] - POSTINGS_EACH_WAY)
        high = np.minimum(starts[used + 1], reached[used] + uses + POSTINGS_EACH_WAY)
        sliced = np.concatenate([[0], np.cumsum(high - low)])
        kept = np.arange(sliced[-1]) + np.repeat(low - sliced[:-1], high - low)
        cells = (row_starts, terms.astype(np.int32), weights)
        postings = (sliced, posting_rows[kept], posting_weights[kept])
        yield first, cells, postings, sliced[:-1] + reached[used] - low, days, count
        reached[used] += uses


def _search_run(
    first: int, cells: _Arrays, postings: _Arrays, cursors: Integers, days: Integers, count: int
) -> tuple[Integers, Integers]:
    found = _search(first, *cells, *postings, cursors.copy(), days, count)
    rows, places = np.nonzero(found >= 0)
    return first + rows, found[rows, places].astype(np.int64)


def pair_products(
    vectors: Matrix, rows: Integers, others: Integers, other_vectors: Matrix | None = None
) -> Reals:
    """The dot product of each pair of rows. It is quickest when `rows` is sorted."""
    second = vectors if other_vectors is None else other_vectors
    pairs = rows.astype(np.int64, copy=False), others.astype(np.int64, copy=False)
    return _products(*_arrays(vectors), *_arrays(second), vectors.shape[1], *pairs)


def word_overlaps(
    words: Matrix, marked: NDArray[np.bool_], shares: Matrix, rows: Integers, others: Integers
) -> NDArray[np.float32]:
    """Four sums over the terms of each pair, made in one pass since these rows are long.

    They are the dot product, its part from the `marked` terms, how many terms both have, and the
    first row's `shares` of the terms that the other has.
    """
    return _overlaps(*_arrays(words), *_arrays(shares), marked, rows, others).astype(np.float32).T


def strongest(rows: Integers, values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    """Which values are among the `count` highest of their row; see `ranks`."""
    return ranks(rows, values, count) < count


def ranks(rows: Integers, values: NDArray[Any], count: int) -> NDArray[np.int16]:
    """Each value's place in its row from the top, or `count` if it is lower or not positive.

    `rows` is sorted. The first of equals wins.
    """
    starts = np.concatenate([[0], np.cumsum(np.bincount(rows - rows[:1]))])
    return _ranks(starts, values.astype(float), count)


def heaviest_cells(matrix: Matrix, count: int) -> Matrix:
    """The matrix with only the `count` highest cells of each row."""
    places = _ranks(matrix.indptr.astype(np.int64), matrix.data.astype(float), count)
    return with_values(matrix, matrix.data * (places < count))


def _arrays(matrix: Matrix) -> _Arrays:
    # One signature, so that each kernel compiles once.
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )


@njit(cache=True, nogil=True)
def _search(
    offset: int,
    starts: Integers,
    terms: _Indices,
    weights: _Values,
    posting_starts: Integers,
    posting_rows: _Indices,
    posting_weights: _Values,
    cursor: Integers,  # where the current row stands in each term's postings
    days: Integers,
    count: int,
) -> _Indices:
    size = len(starts) - 1
    found = np.full((size, count), -1, np.int32)
    scores = np.zeros(len(days))
    touched = np.zeros(QUERY_TERMS * (2 * POSTINGS_EACH_WAY + 1), np.int64)
    for row in range(size):
        first, last = starts[row], starts[row + 1]
        keys = np.zeros(last - first)
        for cell in range(first, last):
            if posting_starts[terms[cell] + 1] - posting_starts[terms[cell]] > 1:
                keys[cell - first] = weights[cell]
        seen = 0
        for place in _highest(keys, QUERY_TERMS):
            term, weight = terms[first + place], weights[first + place]
            low = max(posting_starts[term], cursor[term] - POSTINGS_EACH_WAY)
            high = min(posting_starts[term + 1], cursor[term] + POSTINGS_EACH_WAY + 1)
            for posting in range(low, high):
                other = posting_rows[posting]
                if other != offset + row:
                    if scores[other] == 0:
                        touched[seen] = other
                        seen += 1
                    scores[other] += weight * posting_weights[posting] + 1e-12
        for cell in range(first, last):
            cursor[terms[cell]] += 1
        keys = np.zeros(seen)
        for place in range(seen):
            other = touched[place]
            gap = abs(days[other] - days[offset + row])
            keys[place] = scores[other] / (1 + gap / HALVING_DAYS)
            scores[other] = 0
        for rank, place in enumerate(_highest(keys, count)):
            found[row, rank] = touched[place]
    return found


@njit(cache=True, nogil=True)
def _highest(keys: Reals, count: int) -> Integers:
    """The places of the `count` highest positive keys, highest first."""
    best = np.zeros(count + 1, np.int64)
    held = 0
    floor = 0.0
    for place in range(len(keys)):
        if keys[place] > floor:
            slot = held
            while slot > 0 and keys[best[slot - 1]] < keys[place]:
                best[slot] = best[slot - 1]
                slot -= 1
            best[slot] = place
            held = min(held + 1, count)
            if held == count:
                floor = keys[best[count - 1]]
    return best[:held]


@njit(cache=True, nogil=True)
def _ranks(starts: Integers, values: Reals, count: int) -> NDArray[np.int16]:
    places = np.full(len(values), count, np.int16)
    for row in range(len(starts) - 1):
        for rank, place in enumerate(_highest(values[starts[row] : starts[row + 1]], count)):
            places[starts[row] + place] = rank
    return places


@njit(cache=True, nogil=True)
def _overlaps(
    starts: Integers,
    terms: _Indices,
    weights: _Values,
    share_starts: Integers,
    share_terms: _Indices,
    shares: _Values,
    marked: NDArray[np.bool_],
    rows: Integers,
    others: Integers,
) -> Reals:
    sums = np.zeros((len(rows), 4))
    slot_of = np.zeros(len(marked), np.int32)  # 0 for a term that the loaded row lacks
    slots = np.zeros((1, 4), np.float32)
    loaded = -1
    for pair in range(len(rows)):
        row = rows[pair]
        if row != loaded:
            if loaded >= 0:
                for cell in range(starts[loaded], starts[loaded + 1]):
                    slot_of[terms[cell]] = 0
            loaded, slots = row, np.zeros((starts[row + 1] - starts[row] + 1, 4), np.float32)
            for cell in range(starts[row], starts[row + 1]):
                slot = slot_of[terms[cell]] = cell - starts[row] + 1
                slots[slot, 0], slots[slot, 2] = weights[cell], 1
                slots[slot, 1] = weights[cell] * marked[terms[cell]]
            for cell in range(share_starts[row], share_starts[row + 1]):
                if slot_of[share_terms[cell]]:
                    slots[slot_of[share_terms[cell]], 3] = shares[cell]
        whole = of_marked = count = share = 0.0
        for cell in range(starts[others[pair]], starts[others[pair] + 1]):
            slot = slot_of[terms[cell]]
            whole += slots[slot, 0] * weights[cell]
            of_marked += slots[slot, 1] * weights[cell]
            count += slots[slot, 2]
            share += slots[slot, 3]
        sums[pair, 0], sums[pair, 1], sums[pair, 2], sums[pair, 3] = whole, of_marked, count, share
    return sums


@njit(cache=True, nogil=True)
def _products(
    starts: Integers,
    terms: _Indices,
    weights: _Values,
    other_starts: Integers,
    other_terms: _Indices,
    other_weights: _Values,
    width: int,
    rows: Integers,
    others: Integers,
) -> Reals:
    products = np.zeros(len(rows))
    dense = np.zeros(width, np.float32)
    loaded = -1
    for pair in range(len(rows)):
        if rows[pair] != loaded:
            if loaded >= 0:
                for cell in range(starts[loaded], starts[loaded + 1]):
                    dense[terms[cell]] = 0
            loaded = rows[pair]
            for cell in range(starts[loaded], starts[loaded + 1]):
                dense[terms[cell]] = weights[cell]
        total = 0.0
        for cell in range(other_starts[others[pair]], other_starts[others[pair] + 1]):
            total += dense[other_terms[cell]] * other_weights[cell]
        products[pair] = total
    return products
