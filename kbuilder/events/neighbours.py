"""Similar rows of a sparse matrix, found through an index that is blocked by term and by time.

Rows are in order of time, so each term's postings are too. A row looks up its heaviest terms only,
and reads a fixed number of postings on either side of itself. A rare term therefore reaches across
years and a ubiquitous one across hours, and the work for a row does not grow with the corpus.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.corpus import Integers, Matrix, Reals
from kbuilder.events.sparse import with_values

QUERY_TERMS = 40
POSTINGS_EACH_WAY = 120
HALVING_DAYS = 60  # a candidate this far away needs twice the similarity

_Indices = NDArray[np.int32]
_Values = NDArray[np.float32]


def find_neighbours(vectors: Matrix, days: Integers, count: int) -> tuple[Integers, Integers]:
    """Up to `count` likely neighbours of each row, as (rows, neighbours), sorted by row."""
    postings = csr_array(vectors.T)
    found = _search(*_arrays(vectors), *_arrays(postings), days, count)
    rows, places = np.nonzero(found >= 0)
    return rows, found[rows, places].astype(np.int64)


def pair_products(
    vectors: Matrix, rows: Integers, others: Integers, other_vectors: Matrix | None = None
) -> Reals:
    """The dot product of each pair of rows. It is quickest when `rows` is sorted."""
    second = vectors if other_vectors is None else other_vectors
    pairs = rows.astype(np.int64, copy=False), others.astype(np.int64, copy=False)
    return _products(*_arrays(vectors), *_arrays(second), vectors.shape[1], *pairs)


def strongest(rows: Integers, values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    """Which values are among the `count` highest of their row; see `ranks`."""
    return ranks(rows, values, count) < count


def ranks(rows: Integers, values: NDArray[Any], count: int) -> NDArray[np.int16]:
    """Each value's place in its row from the top, or `count` if it is lower or not positive.

    `rows` is sorted. The first of equals wins.
    """
    return _ranks(np.concatenate([[0], np.cumsum(np.bincount(rows))]), values.astype(float), count)


def heaviest_cells(matrix: Matrix, count: int) -> Matrix:
    """The matrix with only the `count` highest cells of each row."""
    places = _ranks(matrix.indptr.astype(np.int64), matrix.data.astype(float), count)
    return with_values(matrix, matrix.data * (places < count))


def _arrays(matrix: Matrix) -> tuple[Integers, _Indices, _Values]:
    # One signature, so that each kernel compiles once.
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )


@njit(cache=True)
def _search(
    starts: Integers,
    terms: _Indices,
    weights: _Values,
    posting_starts: Integers,
    posting_rows: _Indices,
    posting_weights: _Values,
    days: Integers,
    count: int,
) -> _Indices:
    size = len(days)
    found = np.full((size, count), -1, np.int32)
    cursor = posting_starts.copy()  # where the current row stands in each term's postings
    scores = np.zeros(size)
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
                if other != row:
                    if scores[other] == 0:
                        touched[seen] = other
                        seen += 1
                    scores[other] += weight * posting_weights[posting] + 1e-12
        for cell in range(first, last):
            cursor[terms[cell]] += 1
        keys = np.zeros(seen)
        for place in range(seen):
            other = touched[place]
            keys[place] = scores[other] / (1 + abs(days[other] - days[row]) / HALVING_DAYS)
            scores[other] = 0
        for rank, place in enumerate(_highest(keys, count)):
            found[row, rank] = touched[place]
    return found


@njit(cache=True)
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


@njit(cache=True)
def _ranks(starts: Integers, values: Reals, count: int) -> NDArray[np.int16]:
    places = np.full(len(values), count, np.int16)
    for row in range(len(starts) - 1):
        for rank, place in enumerate(_highest(values[starts[row] : starts[row + 1]], count)):
            places[starts[row] + place] = rank
    return places


@njit(cache=True)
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
