"""Similar rows of a sparse matrix, found through an index that is blocked by term and by time.

Rows are in order of time, so each term's postings are too. A row looks up its heaviest terms only,
and reads a fixed number of postings on either side of itself. A rare term therefore reaches across
years and a ubiquitous one across hours, and the work for a row does not grow with the corpus.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kbuilder.corpus import Integers, Matrix, Reals

QUERY_TERMS = 40
POSTINGS_EACH_WAY = 120
HALVING_DAYS = 60  # a candidate this far away needs twice the similarity

_Indices = NDArray[np.int32]
_Values = NDArray[np.float32]


def find_neighbours(vectors: Matrix, days: Integers, count: int) -> tuple[Integers, Integers]:
    """Up to `count` likely neighbours of each row, as (rows, neighbours), sorted by row."""
    postings = vectors.tocsc()
    found = _search(*_arrays(vectors), *_arrays(postings.T), days, count)
    rows, places = np.nonzero(found >= 0)
    return rows, found[rows, places].astype(np.int64)


def pair_products(vectors: Matrix, rows: Integers, others: Integers) -> Reals:
    """The dot product of each pair of rows. It is quickest when `rows` is sorted."""
    return _products(*_arrays(vectors), vectors.shape[1], rows, others)


def strongest(rows: Integers, values: Reals, count: int) -> NDArray[np.bool_]:
    """Which values are among the `count` highest of their row. The first of equals wins."""
    return ranks(rows, values) < count


def ranks(rows: Integers, values: Reals) -> Integers:
    """Each value's place within its row, from 0 for the highest."""
    order = np.lexsort((-values, rows))
    sizes = np.bincount(rows)
    places = np.empty(len(rows), np.int64)
    places[order] = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return places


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
def _products(
    starts: Integers,
    terms: _Indices,
    weights: _Values,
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
        for cell in range(starts[others[pair]], starts[others[pair] + 1]):
            total += dense[terms[cell]] * weights[cell]
        products[pair] = total
    return products
