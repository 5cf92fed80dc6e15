from itertools import combinations
from math import sqrt

import numpy as np
import polars as pl
import pytest

from kbuilder.relations.corroboration import (
    LEAST_ARTICLES,
    LEAST_STRENGTH,
    SEGMENT_CHARACTERS,
    merge_periods,
    temporal_graph,
)


def graph(mentions, windows, peaks, strength="normalised"):
    return temporal_graph(
        pl.DataFrame(mentions, ["article", "entity", "positions"], orient="row"),
        np.array(windows),
        pl.DataFrame(peaks, ["entity", "window"], orient="row"),
        strength,
    )


def together(articles, distance=20):
    return [
        (article, entity, [entity * distance]) for article in range(articles) for entity in (0, 1)
    ]


BOTH_PEAK = [(0, 0), (1, 0)]


def test_the_papers_strength_loses_a_large_story_and_the_normalised_one_keeps_it():
    assert graph(together(10), [0] * 10, BOTH_PEAK, "paper")["strength"].to_list() == [0.1]
    assert graph(together(100), [0] * 100, BOTH_PEAK, "paper").is_empty()
    assert graph(together(100), [0] * 100, BOTH_PEAK)["strength"][0] == pytest.approx(100 / 101)


def test_a_relation_needs_two_peaks_one_segment_and_two_articles():
    assert graph(together(2), [0, 0], BOTH_PEAK).height == 1
    assert graph(together(2), [0, 0], [(0, 0), (1, 1)]).is_empty()
    assert graph(together(2, SEGMENT_CHARACTERS), [0, 0], BOTH_PEAK).is_empty()
    one_long_article = [(0, 0, [0, 5000]), (0, 1, [9, 5009]), (1, 0, [0]), (2, 1, [0])]
    assert graph(one_long_article, [0, 0, 0], BOTH_PEAK).is_empty()


def test_consecutive_windows_of_a_pair_are_one_period():
    peaks = [(entity, window) for entity in (0, 1) for window in (0, 1, 3)]
    periods = merge_periods(graph(together(6), [0, 0, 1, 1, 3, 3], peaks))
    assert periods.drop("strength").rows() == [(0, 1, 0, 1, [0, 1, 2, 3]), (0, 1, 3, 3, [4, 5])]


@pytest.mark.parametrize("strength", ["normalised", "paper"])
@pytest.mark.parametrize("seed", range(4))
def test_the_graph_is_what_trying_all_pairs_gives(seed, strength):
    random = np.random.default_rng(seed)
    windows = sorted(random.integers(3, size=24).tolist())
    peaks = [(e, w) for e in range(6) for w in range(3) if random.random() < 0.8]
    mentions = [
        (article, entity, sorted(random.integers(2 * SEGMENT_CHARACTERS, size=2).tolist()))
        for article in range(24)
        for entity in range(6)
        if random.random() < 0.4
    ]
    segments = {peak: set() for peak in peaks}
    for article, entity, positions in mentions:
        found = {(article, position // SEGMENT_CHARACTERS) for position in positions}
        segments.get((entity, windows[article]), set()).update(found)
    expected = []
    for (a, window), (b, other_window) in combinations(peaks, 2):
        one, other = segments[a, window], segments[b, other_window]
        articles = sorted({article for article, _ in one & other})
        if len(articles) >= LEAST_ARTICLES[strength]:
            f1, f2 = len(one), len(other)
            value = len(one & other) / (
                f1 * f2 if strength == "paper" else sqrt((f1 + 1) * (f2 + 1))
            )
            if value >= LEAST_STRENGTH[strength]:
                expected.append((a, b, window, value, articles))
    assert expected
    assert graph(mentions, windows, peaks, strength).rows() == sorted(expected)
