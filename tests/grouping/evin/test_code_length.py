"""Incremental gains against the code length worked out from scratch, pair by pair."""

from itertools import combinations, permutations, product
from math import comb, log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from kbuilder.grouping.evin.article_graph import ArticleGraph
from kbuilder.grouping.evin.coarse_graph import CoarseGraph, Merge
from kbuilder.grouping.evin.grouping import nest
from kbuilder.grouping.evin.search import greedy, look_ahead, randomized

R = log2(100)
seeds = st.integers(0, 10_000)


def random_graph(seed):
    chance = np.random.default_rng(seed)
    size = int(chance.integers(1, 15))
    attributes = [frozenset(np.flatnonzero(chance.random(9) < 0.5).tolist()) for _ in range(size)]
    upper = np.triu(chance.random((size, size)) < chance.random(), 1)
    days = sorted(chance.integers(0, 5, size).tolist())
    return ArticleGraph(attributes, days, csr_array((upper | upper.T) * 0.5))


def brute_force(graph, groups):
    """Section 4.3 of the paper, term by term, on explicit sets of pairs."""

    def which(among, chosen):
        return log2(max(among, 1)) + log2(comb(among, chosen))

    n, k = len(graph.days), len(groups)
    own = [set(attributes) for attributes in graph.attributes]
    every = len(set().union(*own))
    of = {article: number for number, group in enumerate(groups) for article in group}
    joined = graph.weights.toarray() > 0
    related = {pair for pair in combinations(range(n), 2) if joined[pair]}
    ordered = {
        (a, b)
        for a, b in permutations(range(n), 2)
        if joined[a, b] and graph.days[a] < graph.days[b]
    }
    coarse_related = {frozenset((of[a], of[b])) for a, b in related if of[a] != of[b]}
    coarse_ordered = {(of[a], of[b]) for a, b in ordered if of[a] != of[b]}
    said_related = {
        (a, b)
        for a, b in combinations(range(n), 2)
        if of[a] == of[b] or frozenset((of[a], of[b])) in coarse_related
    }
    said_ordered = {pair for x, y in coarse_ordered for pair in product(groups[x], groups[y])}

    bits = log2(n) + log2(comb(n - 1, k - 1))
    for group in groups:
        shared = set.intersection(*(own[article] for article in group))
        bits += log2(comb(n, len(group))) + which(every, len(shared)) + len(shared) * R
        for article in group:
            bits += which(every - len(shared), len(own[article] - shared)) + len(own[article]) * R
    bits += which(k * (k - 1), len(coarse_related)) + len(coarse_related) * R
    bits += which(k * (k - 1), len(coarse_ordered)) + len(coarse_ordered) * (R + 1)
    bits += which(n * (n - 1), len(said_related ^ related)) + len(related) * R
    bits += which(n * (n - 1), len(said_ordered ^ ordered)) + len(ordered) * R
    return bits + len(ordered - said_ordered)


def after(groups, parts, number):
    rest = {node: group for node, group in groups.items() if node not in parts}
    return rest | {number: [article for part in parts for article in groups[part]]}


def replay(graph, merges):
    """The true code length before the merges and after each."""
    groups = {article: [article] for article in range(len(graph.days))}
    lengths = [brute_force(graph, list(groups.values()))]
    for number, merge in enumerate(merges, len(graph.days)):
        groups = after(groups, merge.parts, number)
        lengths.append(brute_force(graph, list(groups.values())))
    return np.array(lengths)


@given(seeds)
def test_every_gain_is_the_change_in_the_full_code_length(seed):
    graph, chance = random_graph(seed), np.random.default_rng(seed)
    coarse = CoarseGraph(graph)
    groups = {article: [article] for article in coarse.nodes}
    while len(groups) > 1:
        length = brute_force(graph, list(groups.values()))
        assert coarse.length == pytest.approx(length)
        several = chance.permutation(list(groups))[: chance.integers(2, 5)].tolist()
        for parts in [*combinations(groups, 2), several]:
            shorter = brute_force(graph, list(after(groups, parts, -1).values()))
            assert coarse.gain(parts) == pytest.approx(length - shorter, abs=1e-6)
        groups = after(groups, several, coarse.merge(several))
    assert coarse.length == pytest.approx(brute_force(graph, list(groups.values())))


@given(seeds)
def test_greedy_records_true_gains_and_stops_when_no_match_saves_anything(seed):
    graph = random_graph(seed)
    coarse = CoarseGraph(graph)
    merges = greedy(coarse)
    assert [m.gain for m in merges] == pytest.approx(-np.diff(replay(graph, merges)), abs=1e-6)
    assert all(coarse.gain((a, b)) <= 0 for a in coarse.nodes for b in coarse.matches(a))


@given(seeds)
def test_randomized_returns_the_shortest_code_that_it_saw(seed):
    graph = random_graph(seed)
    coarse = CoarseGraph(graph)
    merges = randomized(coarse, seed)
    assert replay(graph, merges)[-1] == pytest.approx(replay(graph, coarse.merges).min())
    assert merges == randomized(CoarseGraph(graph), seed)


def test_annealing_tries_a_small_loss_but_keeps_none():
    class LosingGraph:
        """One pair, whose merge costs a given number of bits."""

        length = 0

        def __init__(self, loss):
            self.loss, self.nodes, self.merges = loss, {0, 1}, []

        def matches(self, node):
            return sorted(self.nodes - {node})

        def gain(self, parts):
            return -self.loss

        def merge(self, parts):
            self.nodes, self.length = {2}, self.loss
            self.merges.append(Merge(parts, -self.loss))
            return 2

    small, large = LosingGraph(1), LosingGraph(10_000)
    assert randomized(small, 0) == randomized(large, 0) == []
    assert (len(small.merges), len(large.merges)) == (1, 0)


def test_look_ahead_on_the_papers_example():
    assert look_ahead([(1, 2), (2, 5), (4, 6), (3, 1)]) == ({1, 2, 3, 5}, [(4, 6)])


def test_groups_that_formed_alone_become_sub_events():
    merges = [Merge((0, 1), 10), Merge((2, 3), 20), Merge((4, 7), 1), Merge((5, 8, 9), 5)]
    event_of, parent, bits = nest(7, merges)
    first, second, whole, alone = event_of[[0, 2, 5, 6]]
    assert event_of.tolist() == [first, first, second, second, first, whole, alone]
    assert parent[[first, second, whole, alone]].tolist() == [whole, whole, -1, -1]
    assert bits[[first, second, whole, alone]].tolist() == [11, 20, 36, 0]
