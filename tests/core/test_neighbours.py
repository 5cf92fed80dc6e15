"""The index and the window counts, against all pairs."""

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from kbuilder.core import neighbours
from kbuilder.core.kernels import group_products, looked_up, pair_products, ranks, word_overlaps
from kbuilder.core.neighbours import HALVING_DAYS, find_neighbours
from kbuilder.core.sparse import distinct, members_of, summed_rows
from kbuilder.grouping.bursts import burst_strengths, uses_within

DAYS = np.sort(np.random.default_rng(0).integers(400, size=60))
VECTORS = csr_array(random_array((60, 90), density=0.1, rng=0, dtype=np.float32))


def test_the_index_finds_the_best_of_all_pairs():
    products = (VECTORS @ VECTORS.T).toarray() * (1 - np.eye(60))
    scores = products / (1 + np.abs(DAYS[:, None] - DAYS) / HALVING_DAYS)
    rows, others = find_neighbours(VECTORS, DAYS, 5)
    assert others.tolist() == np.argsort(-scores, axis=1)[:, :5].ravel().tolist()
    assert pair_products(VECTORS, rows, others) == pytest.approx(products[rows, others], rel=1e-5)


def test_runs_of_rows_find_what_the_whole_index_does(monkeypatch):
    vectors = csr_array(random_array((900, 12), density=0.5, rng=1, dtype=np.float32))
    days = np.arange(900) // 5
    whole = find_neighbours(vectors, days, 7)
    monkeypatch.setattr(neighbours, "ROWS_AT_ONCE", 70)
    assert np.array_equal(find_neighbours(vectors, days, 7), whole)


def test_word_overlaps_are_four_dense_products():
    dense, marked = VECTORS.toarray(), np.arange(90) % 3 == 0
    shares, used = dense * (dense > 0.5), (dense > 0).astype(float)
    expected = [dense @ dense.T, dense * marked @ dense.T, used @ used.T, shares @ used.T]
    rows, others = np.divmod(np.arange(60 * 60), 60)
    found = word_overlaps(VECTORS, marked, csr_array(shares), rows, others)
    assert found == pytest.approx(np.reshape(expected, (4, -1)), rel=1e-5)


def test_groups_sum_and_multiply_as_dense_rows_do():
    groups = np.random.default_rng(0).choice([0, 1, 3, 4], 60)
    sums = np.eye(6)[groups].T @ VECTORS.toarray()
    assert summed_rows(VECTORS, groups, 6).toarray() == pytest.approx(sums, rel=1e-5)
    pairs = np.divmod(np.random.default_rng(0).permutation(36), 6)
    found = group_products(VECTORS, members_of(groups, 6), *pairs)
    assert found == pytest.approx((sums @ sums.T)[pairs], rel=1e-5)


def test_each_row_looks_up_its_own_row_of_a_table():
    row_of = np.arange(60) % 7
    table = summed_rows(VECTORS, row_of)
    expected = table.toarray()[row_of] * (VECTORS.toarray() > 0)
    assert np.array_equal(looked_up(table, row_of, VECTORS).toarray(), expected)


@pytest.mark.parametrize("keys", [[], [0], [5, -1, 5, 0, -1]])
def test_distinct_keys(keys):
    assert distinct(np.array(keys, np.int64)).tolist() == sorted(set(keys))


def test_a_term_in_every_row_reaches_only_rows_nearby():
    everywhere = csr_array(np.ones((3000, 1), np.float32))
    rows, others = find_neighbours(everywhere, np.zeros(3000, np.int64), 10)
    assert len(rows) == 30_000
    assert np.abs(rows - others).max() < 200


def test_ranks_count_within_rows_and_leave_out_zeros():
    rows, values = np.array([0, 0, 0, 0, 2, 2]), np.array([1, 3, 3, 0.5, 0, 2])
    assert ranks(rows, values, 3).tolist() == [2, 0, 1, 3, 3, 0]


def test_uses_within_a_window():
    near = (np.abs(DAYS[:, None] - DAYS) <= 30) - np.eye(60)
    expected = (near @ (VECTORS.toarray() > 0))[VECTORS.nonzero()]
    assert uses_within(VECTORS, VECTORS, DAYS, 30).tolist() == expected.tolist()


def test_a_term_of_one_week_bursts_and_a_steady_one_does_not():
    days = np.repeat(np.arange(200), 3)
    uses = csr_array(np.stack([abs(days - 100) < 3, days % 4 == 0], axis=1).astype(np.float32))
    strengths = burst_strengths(uses, uses, days)
    assert strengths[uses.indices == 0].min() > 0.8
    assert strengths[uses.indices == 1].max() < 0.05
