"""The search over a graph, against sums that are worked out pair by pair."""

from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, logit

from kbuilder.grouping.coarsening import LINKED, WORTH_WEIGHING, Graph
from kbuilder.grouping.levels import Reports
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.annotations import load_corpus


@pytest.fixture(scope="module")
def pairs(built_example):
    with KnowledgeBase(built_example) as kb:
        corpus = load_corpus(kb.store)
    return Reports(corpus, csr_array((len(corpus), 1), dtype=np.float32)).pairs


def average_linkage(edges, features, groups):
    return logit(features["links: mean"])


def coarsened(pairs, chances):
    """`chances` is a dense matrix. Returns the groups, and the links that the graph kept."""
    kept = np.zeros_like(chances)
    kept[pairs.rows, pairs.others] = chances[pairs.rows, pairs.others]
    graph = Graph(pairs, logit(kept[pairs.rows, pairs.others]))
    [groups] = graph.coarsen(average_linkage, [0])
    return graph, groups, (kept + kept.T) * (kept + kept.T > LINKED)


@pytest.mark.parametrize("seed", range(5))
def test_no_merge_that_saves_bits_is_left(pairs, seed):
    random = np.random.default_rng(seed)
    planted = random.integers(12, size=len(pairs.views))
    same = planted[:, None] == planted
    graph, groups, links = coarsened(pairs, expit(random.normal(np.where(same, 2, -5), 1.5)))
    sizes = np.bincount(groups.of)
    assert sizes.max() > 3
    assert ((groups.saved > 0) == (sizes > 1)).all()
    edges = graph.between(groups.of)
    totals = dict(zip(zip(edges.one, edges.other, strict=True), edges.total, strict=True))
    for one, other in combinations(range(len(sizes)), 2):
        across = links[np.ix_(groups.of == one, groups.of == other)]
        assert totals.get((one, other), 0) == pytest.approx(across.sum())
        ends = across.any(axis=1), across.any(axis=0)
        is_bridge = any(end.sum() == 1 < len(end) for end in ends)
        assert is_bridge or across.mean() <= 0.5 or across.max() <= WORTH_WEIGHING


def test_a_merge_saves_its_log_odds(pairs):
    chances = np.zeros((len(pairs.views),) * 2)
    chances[pairs.rows[0], pairs.others[0]] = 0.8
    _, groups, _ = coarsened(pairs, chances)
    assert groups.saved.sum() == pytest.approx(np.log(4))


def test_one_member_never_ties_two_groups(pairs):
    round_up = pairs.rows[0]
    told = pairs.others[pairs.rows == round_up][:2]
    log_odds = np.where((pairs.rows == round_up) & np.isin(pairs.others, told), 9.0, -9.0)
    [groups] = Graph(pairs, log_odds).coarsen(lambda edges, *_: np.ones(len(edges.one)), [0])
    assert groups.of[round_up] in groups.of[told]
    assert groups.of[told[0]] != groups.of[told[1]]
