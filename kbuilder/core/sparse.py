"""Cell-by-cell arithmetic on sparse matrices that keeps them in rows and in single precision."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, get_index_dtype

from kbuilder.core.corpus import Integers, Matrix, Reals

Indices = NDArray[np.uint32]
Values = NDArray[np.float32]
Arrays = tuple[Indices, Indices, Values]  # of a sparse matrix


def as_arrays(matrix: Matrix) -> Arrays:
    """For compiled loops: of fixed types, so that each compiles once, and with no sign to check."""
    starts, columns = (
        part.astype(np.int32, copy=False).view(np.uint32)
        for part in (matrix.indptr, matrix.indices)
    )
    return starts, columns, matrix.data.astype(np.float32, copy=False)


def with_values(matrix: Matrix, values: NDArray[Any]) -> Matrix:
    """The same cells with other values. Cells that become zero are dropped."""
    values = values.astype(np.float32, copy=False)
    index = get_index_dtype(maxval=max(matrix.nnz, *matrix.shape))
    # Cells that nothing will drop or sort in place are shared, which halves the memory.
    changing = not (values.all() and matrix.has_canonical_format)
    places = (part.astype(index, copy=changing) for part in (matrix.indices, matrix.indptr))
    result = csr_array((values.copy() if changing else values, *places), shape=matrix.shape)
    if changing:
        result.eliminate_zeros()
    return result


def present(matrix: Matrix) -> Matrix:
    """1 in every cell that is not zero."""
    return with_values(matrix, matrix.data != 0)


def by_cell(matrix: Matrix, of_row: NDArray[Any]) -> NDArray[Any]:
    """Each row's value, repeated for each of its cells."""
    return np.repeat(of_row, np.diff(matrix.indptr))


def scaled_rows(matrix: Matrix, factors: NDArray[Any]) -> Matrix:
    return with_values(matrix, matrix.data * by_cell(matrix, factors.astype(np.float32)))


def scaled_columns(matrix: Matrix, factors: NDArray[Any]) -> Matrix:
    return with_values(matrix, matrix.data * factors.astype(np.float32)[matrix.indices])


def masked(matrix: Matrix, factors: Matrix) -> Matrix:
    """Each cell times the same cell of `factors`."""
    return csr_array(matrix.multiply(factors))


def row_sums(matrix: Matrix) -> Reals:
    return np.asarray(matrix.sum(axis=1), np.float64)


def column_counts(matrix: Matrix) -> Integers:
    """How many cells each column has."""
    counts = np.zeros(matrix.shape[1], np.int64)
    np.add.at(counts, matrix.indices, 1)  # `bincount` would first copy the indices to 64 bits
    return counts


def squared_lengths(matrix: Matrix, columns: NDArray[np.bool_] | None = None) -> Reals:
    """Of the rows, or of their parts in some columns."""
    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    if columns is None:
        return row_sums(squares)
    return np.asarray(squares @ columns.astype(np.float32), np.float64)


def unit_rows(matrix: Matrix) -> Matrix:
    """Rows of length 1. Empty rows stay empty."""
    return scaled_rows(matrix, 1 / np.sqrt(np.maximum(squared_lengths(matrix), 1e-30)))


def summed_rows(matrix: Matrix, groups: Integers, at_least: int = 0) -> Matrix:
    """One row for each group, and `at_least` so many: the sum of its members' rows."""
    starts, members = members_of(groups, at_least)
    rows = matrix[members].astype(np.result_type(matrix.dtype, np.float32), copy=False)
    shape = (len(starts) - 1, matrix.shape[1])
    sums = csr_array((rows.data, rows.indices, rows.indptr[starts]), shape=shape)
    sums.sum_duplicates()
    sums.eliminate_zeros()
    return sums


def members_of(groups: Integers, at_least: int = 0) -> tuple[Integers, Integers]:
    """Where each group starts among the rows in order of their groups, and those rows."""
    starts = np.append(0, np.cumsum(np.bincount(groups, minlength=at_least)))
    return starts, np.argsort(groups, kind="stable")


def distinct(keys: Integers) -> Integers:
    """As `np.unique`, which hashes them first and takes ten times as long."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=keys[:1] - 1) > 0]


def edge_components(first: Integers, second: Integers, layer: Integers | None = None) -> Integers:
    """The component of each edge. Edges of different layers never connect."""
    if not len(first):
        return first
    from scipy.sparse.csgraph import connected_components  # slow to load, and most edits need none

    ends = np.stack([first, second])
    if layer is not None:
        ends = ends + (layer - layer.min()) * (ends.max() + 1)
    nodes, numbered = np.unique(ends.ravel(), return_inverse=True)
    left, right = numbered.reshape(2, -1)
    graph = coo_array((np.ones(len(left)), (left, right)), shape=(len(nodes),) * 2)
    return connected_components(graph, directed=False)[1][left].astype(np.int64)
