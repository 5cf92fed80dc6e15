from itertools import combinations, product
from math import prod, sqrt

import networkx as nx
import numpy as np
import polars as pl
import pytest

from kbuilder.relations.clusters import involvement
from kbuilder.relations.confidence import (
    SAMPLES,
    connectedness,
    exact_connectedness,
    sampled_connectedness,
)


def random_edges(nodes, extra, seed):
    random = np.random.default_rng(seed)
    graph = nx.random_labeled_tree(nodes, seed=seed)
    graph.add_edges_from(random.permutation(list(combinations(range(nodes), 2)))[:extra].tolist())
    return [(a * 7, b * 7, float(random.choice([0.3, 0.5, 0.8, 1.0]))) for a, b in graph.edges]


def the_papers_sum(edges):
    total = 0
    for chosen in product((True, False), repeat=len(edges)):
        graph = nx.empty_graph({node for edge in edges for node in edge[:2]})
        graph.add_edges_from(edge[:2] for edge, on in zip(edges, chosen, strict=True) if on)
        if nx.is_connected(graph):
            total += prod(p if on else 1 - p for (*_, p), on in zip(edges, chosen, strict=True))
    return total


def sampling_error(chance):
    return 4 * sqrt(chance * (1 - chance) / SAMPLES) + 1e-9


@pytest.mark.parametrize("seed", range(18))
def test_confidence_is_the_sum_over_all_subsets_of_edges(seed):
    edges = random_edges(2 + seed % 6, seed // 4, seed)
    assert connectedness(edges) == pytest.approx(the_papers_sum(edges))
    assert exact_connectedness(edges) == pytest.approx(the_papers_sum(edges))


@pytest.mark.parametrize("seed", range(12))
def test_sampled_and_exact_confidence_agree(seed):
    edges = random_edges(9, 3 * seed, seed)
    exact = exact_connectedness(edges)
    assert sampled_connectedness(edges, seed) == pytest.approx(exact, abs=sampling_error(exact))


def test_a_ring_of_200_entities_survives_the_loss_of_one_edge():
    ring, p = [(n, (n + 1) % 200, 0.995) for n in range(200)], 0.995
    exact = p**200 + 200 * p**199 * (1 - p)
    assert connectedness(ring) == pytest.approx(exact, abs=sampling_error(exact))
    assert connectedness(ring) == connectedness(ring[::-1]) != connectedness(ring, seed=1)


def test_involvement_is_the_mean_strength_to_the_other_entities():
    pairs = pl.DataFrame(
        {"cluster": [0, 0, 1], "first": [0, 0, 0], "second": [1, 2, 3], "strength": [1, 0.5, 0.4]},
        strict=False,
    )
    assert involvement(pairs).rows() == [
        (0, 0, 0.75),
        (0, 1, 0.5),
        (0, 2, 0.25),
        (1, 0, 0.4),
        (1, 3, 0.4),
    ]
