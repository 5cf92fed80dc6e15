import numpy as np
import pytest
from scipy.sparse import random_array

from kbuilder.core.products import dense_product


@pytest.mark.parametrize(("rows", "density"), [(300, 0.2), (5, 0), (0, 0.2)])
def test_it_is_the_sparse_product(rows, density):
    left = random_array((rows, 40), density=density, format="csr", dtype=np.float32, rng=1)
    right = random_array((40, 9), density=0.3, format="csr", dtype=np.float32, rng=2)
    np.testing.assert_allclose(dense_product(left, right), (left @ right).toarray(), rtol=1e-6)
