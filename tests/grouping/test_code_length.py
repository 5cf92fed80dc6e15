"""The code length against its definition, and the search against brute force."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array

from kbuilder.grouping.coarsening import coarsen
from kbuilder.grouping.code_length import merge_gain, savings, volumes

HORIZON = 2**10


def random_graph(seed, size=18):
    random = np.random.default_rng(seed)
    planted = random.integers(4, size=size)
    chance = np.where(planted[:, None] == planted, 0.6, 0.1)
    links = np.triu(random.exponential(2, (size, size)) * (random.random((size, size)) < chance), 1)
    return links + links.T


def full_length(links, groups):
    """Write out every link and every member, as docs/grouping.md defines it."""
    volume = 1 + links.sum(axis=1) / 3
    bits = (len(groups) - len(set(groups))) * math.log2(HORIZON)
    for start, end in zip(*np.nonzero(links), strict=True):
        among = volume[groups == groups[end]].sum() if groups[start] == groups[end] else HORIZON
        bits += links[start, end] / 2 * math.log2(among / volume[end])
    return bits


def test_two_reports_merge_only_when_their_links_pay_for_listing_one():
    def grouped(links):
        return coarsen(csr_array([[0, links], [links, 0]]), HORIZON).tolist()

    # 3 links: each has volume 2, so 3 · log2(1024 / 4) − 10 bits are saved.
    assert savings(csr_array([[0, 3.0], [3.0, 0]]), np.array([0, 0]), HORIZON).tolist() == [14]
    assert grouped(3.0) == [0, 0]
    assert grouped(1.0) == [0, 1]


@pytest.mark.parametrize("seed", range(8))
def test_savings_and_each_merge_gain_are_differences_of_the_full_length(seed):
    links = random_graph(seed)
    groups = np.random.default_rng(seed).permutation(np.arange(len(links)) % 6)
    length, volume = full_length(links, groups), volumes(csr_array(links))
    apart = full_length(links, np.arange(len(links)))
    assert savings(csr_array(links), groups, HORIZON).sum() == pytest.approx(apart - length)
    for one, other in combinations(range(6), 2):
        a, b = groups == one, groups == other
        sides = [(volume[side].sum(), links[side][:, side].sum() / 2) for side in (a, b)]
        gain = merge_gain(*sides[0], *sides[1], links[a][:, b].sum(), float(HORIZON))
        assert gain == pytest.approx(length - full_length(links, np.where(a, other, groups)))


@pytest.mark.parametrize("seed", range(8))
def test_no_move_or_merge_shortens_the_code_after_coarsening(seed):
    links = random_graph(seed)
    groups = coarsen(csr_array(links), HORIZON)
    count, nodes = groups.max() + 1, np.arange(len(links))
    merges = [np.where(groups == a, b, groups) for a, b in combinations(range(count), 2)]
    moves = [np.where(nodes == node, to, groups) for node in nodes for to in range(count + 1)]
    assert 1 < count < len(links)
    shortest = min(full_length(links, changed) for changed in merges + moves)
    assert shortest > full_length(links, groups) - 1e-4


def test_what_else_is_in_the_graph_changes_no_group():
    links = random_graph(0)
    larger = np.kron(np.eye(40), links)
    alone = coarsen(csr_array(links), HORIZON)
    assert coarsen(csr_array(larger), HORIZON)[: len(links)].tolist() == alone.tolist()
