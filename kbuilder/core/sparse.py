"""Cell-by-cell arithmetic on sparse matrices that keeps them in rows and in single precision."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, get_index_dtype
from scipy.sparse.csgraph import connected_components

from kbuilder.core.corpus import Integers, Matrix, Reals

Indices = NDArray[np.int32]
Values = NDArray[np.float32]
Arrays = tuple[Integers, Indices, Values]  # of a sparse matrix


def as_arrays(matrix: Matrix) -> Arrays:
    """For compiled loops: always of the same types, so that each compiles once."""
    return (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )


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
    count = len(groups)
    cells = (groups.astype(np.int32), np.arange(count, dtype=np.int32))
    shape = (int(groups.max(initial=at_least - 1)) + 1, count)
    sums = csr_array(csr_array((np.ones(count, np.float32), cells), shape=shape) @ matrix)
    sums.sort_indices()
    return sums


def edge_components(first: Integers, second: Integers, layer: Integers | None = None) -> Integers:
    """The component of each edge. Edges of different layers never connect."""
    if not len(first):
        return first
    ends = np.stack([first, second])
    if layer is not None:
        ends = ends + (layer - layer.min()) * (ends.max() + 1)
    nodes, numbered = np.unique(ends.ravel(), return_inverse=True)
    left, right = numbered.reshape(2, -1)
    graph = coo_array((np.ones(len(left)), (left, right)), shape=(len(nodes),) * 2)
    return connected_components(graph, directed=False)[1][left].astype(np.int64)
