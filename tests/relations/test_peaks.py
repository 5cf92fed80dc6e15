from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.relations.peaks import DEVIATIONS, NEIGHBOURS, combined_peaks, find_peaks
from kbuilder.relations.profiles import (
    Windows,
    article_profiles,
    day_numbers,
    make_profiles,
)

MONDAY = 4
DAILY = Windows(1)


def watched(*series, windows=DAILY):
    """Attention profiles from each entity's daily counts; None is a day without data."""
    rows = [
        (entity, MONDAY + day, count)
        for entity, counts in enumerate(series)
        for day, count in enumerate(counts)
        if count is not None
    ]
    counts = pl.DataFrame(rows, ["entity", "day", "count"], orient="row")
    days, volumes = counts.group_by("day").agg(pl.col("count").sum()).to_numpy().T
    return make_profiles(windows, days, volumes, counts)


def reported(published, *series):
    days = MONDAY + np.arange(len(published))
    mention_days = [np.repeat(days, counts) for counts in series]
    entities = np.repeat(np.arange(len(series)), list(map(len, mention_days)))
    return article_profiles(DAILY, np.repeat(days, published), entities, np.hstack(mention_days))


def peaks(profiles, finder="rapid-rising"):
    return find_peaks(profiles, finder).filter("peak")["window"].to_list()


def test_both_finders_see_a_spike_and_only_rapid_rising_a_lasting_rise():
    spike, step = [10] * 9 + [60] + [10] * 9, [10] * 9 + [60] * 10
    assert peaks(watched(spike)) == peaks(watched(spike), "rise-and-fall") == [9]
    assert peaks(watched(step))[0] == 9
    assert peaks(watched(step), "rise-and-fall") == []


@pytest.mark.parametrize(
    "counts",
    [[5] * 9 + [6], [100_000] * 9 + [103_000], [50] * 9 + [2], [0] * 9 + [1], [40]],
    ids=["noise", "slight rise", "fall", "one appearance", "nothing to compare with"],
)
def test_what_is_no_peak(counts):
    assert peaks(watched(counts)) == []


def test_a_day_without_data_is_not_a_zero():
    assert peaks(watched([50] * 9 + [None] * 12 + [50])) == []
    assert peaks(watched([50] * 9 + [0] * 12 + [50])) == [21]
    weeks_of_one_day = [50, *[None] * 6] * 9
    assert peaks(watched(weeks_of_one_day + [50] * 7, windows=Windows(7))) == []


def test_more_articles_on_everything_are_no_peak():
    assert peaks(reported([100] * 9 + [500], [10] * 9 + [50])) == []
    assert peaks(reported([100] * 10, [10] * 9 + [50])) == [9]


def test_the_first_window_is_compared_with_those_after_it():
    assert peaks(watched([60] + [10] * 9)) == [0]


@given(st.lists(st.lists(st.sampled_from([0, 0, 2, 5, 30]), min_size=14, max_size=14), min_size=1))
def test_rise_and_fall_matches_its_definition(series):
    def above(count, others):
        mean = np.mean(others)
        return count > mean + DEVIATIONS * max(np.std(others), np.sqrt(mean), mean / 10)

    expected = []
    for entity, counts in enumerate(series):
        for day, count in enumerate(counts):
            sides = counts[:day][-NEIGHBOURS:], counts[day + 1 :][:NEIGHBOURS]
            if count > 1 and all(above(count, side) for side in sides if side):
                expected.append((entity, day))
    found = find_peaks(watched(*series), "rise-and-fall").filter("peak")
    assert found["entity", "window"].rows() == expected


def test_attention_decides_where_it_has_the_entity_and_articles_elsewhere():
    bursts = [0] * 4 + [9] + [0] * 9 + [9]
    articles = reported([20] * 15, bursts, bursts)
    attention = watched([100] * 7 + [900] + [100] * 2)
    found = combined_peaks(articles, [attention], "rapid-rising").filter("peak")
    assert found["entity", "window"].rows() == [(0, 7), (0, 14), (1, 4), (1, 14)]
    assert found["excess"][0] == pytest.approx(20 * (900 - 100) / 900)


def test_weeks_run_from_monday_to_sunday_also_before_1970():
    weeks = Windows(7)
    numbers = weeks.of(day_numbers(pl.Series([date(2022, 2, 24), date(1969, 7, 20)])))
    bounds = pl.DataFrame({"w": numbers}).select(a=weeks.start(pl.col.w), b=weeks.end(pl.col.w))
    assert bounds.rows() == [
        (date(2022, 2, 21), date(2022, 2, 27)),
        (date(1969, 7, 14), date(1969, 7, 20)),
    ]
