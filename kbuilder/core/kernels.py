"""Compiled loops over sparse rows: the highest values of each, and dot products of chosen pairs."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.sparse import Indices, Values, as_arrays, with_values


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
    best, values = np.zeros(count + 1, np.int64), np.zeros(count + 1)
    held = 0
    for place, key in enumerate(keys):
        if key > values[count - 1]:
            slot = held
            while slot > 0 and values[slot - 1] < key:
                best[slot], values[slot] = best[slot - 1], values[slot - 1]
                slot -= 1
            best[slot], values[slot] = place, key
            held = min(held + 1, count)
    return best[:held]


@njit(cache=True, nogil=True)
def _ranks(starts: Integers, values: Reals, count: int) -> NDArray[np.int16]:
    places = np.full(len(values), count, np.int16)
    for row in range(len(starts) - 1):
        for rank, place in enumerate(highest(values[starts[row] : starts[row + 1]], count)):
            places[starts[row] + place] = rank
    return places


def pair_products(
    vectors: Matrix, rows: Integers, others: Integers, other_vectors: Matrix | None = None
) -> Reals:
    """The dot product of each pair of rows. It is quickest when `rows` is sorted."""
    second = vectors if other_vectors is None else other_vectors
    pairs = rows.astype(np.int64, copy=False), others.astype(np.int64, copy=False)
    return _products(*as_arrays(vectors), *as_arrays(second), vectors.shape[1], *pairs)


def looked_up(table: Matrix, row_of: Integers, cells: Matrix) -> Matrix:
    """The same cells, with the values that each row's own row of `table` must have for them."""
    order = np.argsort(row_of, kind="stable")
    arrays = *as_arrays(table), table.shape[1], *as_arrays(cells)[:2]
    return with_values(cells, _looked_up(*arrays, row_of.astype(np.int64), order))


def group_products(
    vectors: Matrix, members: tuple[Integers, Integers], groups: Integers, others: Integers
) -> Reals:
    """The same for the sums of the rows of groups, whose `members` are those of `members_of`."""
    return _group_products(*as_arrays(vectors), vectors.shape[1], *members, groups, others)


def word_overlaps(
    words: Matrix, marked: NDArray[np.bool_], shares: Matrix, rows: Integers, others: Integers
) -> NDArray[np.float32]:
    """Four sums over the terms of each pair, made in one pass since these rows are long.

    They are the dot product, its part from the `marked` terms, how many terms both have, and the
    first row's `shares` of the terms that the other has.
    """
    sums = _overlaps(*as_arrays(words), *as_arrays(shares), marked, rows, others)
    return sums.astype(np.float32).T


@njit(cache=True, nogil=True)
def _overlaps(
    starts: Indices,
    terms: Indices,
    weights: Values,
    share_starts: Indices,
    share_terms: Indices,
    shares: Values,
    marked: NDArray[np.bool_],
    rows: Integers,
    others: Integers,
) -> Reals:
    sums = np.zeros((len(rows), 4))
    slot_of = np.zeros(len(marked), np.uint32)  # 0 for a term that the loaded row lacks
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
    starts: Indices,
    terms: Indices,
    weights: Values,
    other_starts: Indices,
    other_terms: Indices,
    other_weights: Values,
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


@njit(cache=True, nogil=True)
def _group_products(
    starts: Indices,
    terms: Indices,
    weights: Values,
    width: int,
    member_starts: Integers,
    members: Integers,
    groups: Integers,
    others: Integers,
) -> Reals:
    products = np.zeros(len(groups))
    dense = np.zeros(width, np.float32)
    for pair, group in enumerate(groups):
        own = range(member_starts[group], member_starts[group + 1])
        if pair == 0 or groups[pair - 1] != group:
            for member in own:
                for cell in range(starts[members[member]], starts[members[member] + 1]):
                    dense[terms[cell]] += weights[cell]
        total = 0.0
        for member in range(member_starts[others[pair]], member_starts[others[pair] + 1]):
            for cell in range(starts[members[member]], starts[members[member] + 1]):
                total += dense[terms[cell]] * weights[cell]
        products[pair] = total
        if pair + 1 < len(groups) and groups[pair + 1] != group:
            for member in own:
                for cell in range(starts[members[member]], starts[members[member] + 1]):
                    dense[terms[cell]] = 0
    return products


@njit(cache=True, nogil=True)
def _looked_up(
    table_starts: Indices,
    table_terms: Indices,
    table_values: Values,
    width: int,
    starts: Indices,
    terms: Indices,
    row_of: Integers,
    order: Integers,
) -> Values:
    values, dense = np.zeros(len(terms), np.float32), np.zeros(width, np.float32)
    loaded = -1
    for row in order:
        if row_of[row] != loaded:
            loaded = row_of[row]
            for cell in range(table_starts[loaded], table_starts[loaded + 1]):
                dense[table_terms[cell]] = table_values[cell]
        for cell in range(starts[row], starts[row + 1]):
            values[cell] = dense[terms[cell]]
    return values
