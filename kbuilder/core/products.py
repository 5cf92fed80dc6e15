"""The product of two sparse matrices, where few of its cells are zero."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.core.corpus import Matrix

_ROWS = 128  # whose terms then fit in the processor's cache


def dense_product(left: Matrix, right: Matrix) -> NDArray[np.float32]:
    """`(left @ right).toarray()`, without the two passes that find which cells it has."""
    product = np.empty((left.shape[0], right.shape[1]), np.float32)
    for first in range(0, len(product), _ROWS):
        starts, rows = left.indptr[first : first + _ROWS + 1], product[first : first + _ROWS]
        cells = slice(starts[0], starts[-1])
        terms = right[left.indices[cells]]
        terms.data *= np.repeat(left.data[cells], np.diff(terms.indptr))
        # Cells that repeat are added up, in their order.
        repeating = (terms.data, terms.indices, terms.indptr[starts - starts[0]])
        csr_array(repeating, shape=rows.shape).toarray(out=rows)
    return product
