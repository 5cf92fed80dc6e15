from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.evaluation.measures import Found, score_chaining, score_grouping, score_typing


def test_grouping_on_a_worked_example():
    scores = score_grouping("event", np.array([0, 0, 0, 7]), np.array([0, 0, 1, 1]))
    assert scores == pytest.approx(
        {
            "event.bcubed.precision": (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4,
            "event.bcubed.recall": (1 + 1 + 1 / 2 + 1 / 2) / 4,
            "event.bcubed.f1": 12 / 17,
            "event.pairwise.precision": 1 / 3,
            "event.pairwise.recall": 1 / 2,
            "event.pairwise.f1": 2 / 5,
        }
    )


def test_claiming_no_pair_earns_no_pairwise_precision():
    scores = score_grouping("event", np.arange(3), np.zeros(3, int))
    assert (scores["event.pairwise.precision"], scores["event.bcubed.precision"]) == (0, 1)


def test_a_link_between_super_events_orders_their_parts():
    found = Found(np.arange(4), np.array([4, 4, 5, 5, -1, -1]), [(4, 5)])
    scores = score_chaining(found, np.arange(4), np.zeros(4, int), np.array([0, 10, 20, 30]))
    assert (scores["chain.precision"], scores["chain.recall"]) == (1, 4 / 6)


@given(st.integers(0, 10_000))
def test_chaining_agrees_with_a_count_of_all_pairs(seed):
    chance = np.random.default_rng(seed)
    event_of, stories, days = (chance.integers(0, top, 20) for top in (6, 3, 12))
    direct = np.triu(chance.random((6, 6)) < 0.3, 1)
    leads_to = np.linalg.matrix_power(direct + np.eye(6), 6) * (1 - np.eye(6)) > 0
    pairs = [
        (leads_to[event_of[a], event_of[b]], stories[a] == stories[b] and days[b] > days[a])
        for a, b in permutations(range(20), 2)
        if stories[a] != stories[b] or abs(days[a] - days[b]) > 3
    ]
    claimed, true = np.array(pairs).T
    found = Found(event_of, np.full(6, -1), np.argwhere(direct).tolist())
    scores = score_chaining(found, np.arange(20), stories, days)
    assert scores["chain.precision"] == (claimed & true).sum() / max(claimed.sum(), 1)
    assert scores["chain.recall"] == (claimed & true).sum() / max(true.sum(), 1)


def test_types_at_k():
    ranked = [[{"flood"}, {"storm", "disaster"}], [{"vote", "election"}]]
    scores = score_typing(ranked, [{"storm", "death"}, {"election"}])
    assert [scores[f"type.at1.{name}"] for name in ("hit", "precision", "recall")] == [0.5] * 3
    assert scores["type.at3.hit"] == 1
    assert scores["type.at3.precision"] == pytest.approx(1 / 3)
    assert scores["type.at3.recall"] == 0.75
