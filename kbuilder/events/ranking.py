"""The highest values of each row."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kbuilder.corpus import Integers, Matrix, Reals
from kbuilder.sparse import with_values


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


@njit(cache=True, nogil=True)
def highest(keys: Reals, count: int) -> Integers:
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
        for rank, place in enumerate(highest(values[starts[row] : starts[row + 1]], count)):
            places[starts[row] + place] = rank
    return places
