"""Cutting the days that a build reads into eras, of which memory holds one at a time.

Each era reads the end of the one before again. The cuts depend only on how many articles each day
has, and those before the last era stay where they are when later days arrive.
"""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.periods import Period
from kbuilder.relations.peaks import NEIGHBOURS
from kbuilder.relations.profiles import Windows, day_numbers

ERA_ARTICLES = 20_000
# Word rates and stories need context on each side: this many articles, and at least this long.
CONTEXT_ARTICLES = 2_000
CONTEXT_DAYS = 90
# Peaks need the windows before them. Clusters need some after, to be seen to their end.
WINDOWS_AFTER = 4
CONTEXT_WINDOWS = NEIGHBOURS + 1 + WINDOWS_AFTER


class Era(NamedTuple):
    days: list[date]
    owned: Period  # it finds the relations and clusters of these days, and no other era does
    open_from: date | None  # the next era's first day. A story that reaches it is found there


def cut_into_eras(counts: pl.DataFrame, windows: Windows) -> list[Era]:
    """`counts` has a row for each day that is `published`, with the `len` of its articles."""
    if counts.is_empty():
        return [Era([], Period(), None)]
    counts = counts.sort("published")
    days, numbers = counts["published"].to_list(), day_numbers(counts["published"])
    before = np.concatenate([[0], np.cumsum(counts["len"].to_numpy(), dtype=np.int64)])
    overlap = max(CONTEXT_DAYS, CONTEXT_WINDOWS * windows.days)
    eras: list[Era] = []
    first, fresh, since = 0, 0, None
    while True:
        # At least twice as long as the overlap, which is done twice.
        end = max(
            np.searchsorted(before, before[fresh] + ERA_ARTICLES),
            np.searchsorted(numbers, numbers[fresh] + 2 * overlap),
        )
        if end >= len(days) or 2 * (before[-1] - before[end]) <= ERA_ARTICLES:
            return [*eras, Era(days[first:], Period(since), None)]
        again = min(
            np.searchsorted(before, before[end] - CONTEXT_ARTICLES, "right") - 1,
            np.searchsorted(numbers, numbers[end] - overlap, "right") - 1,
        )
        until = days[end] - timedelta(WINDOWS_AFTER * windows.days)
        eras.append(Era(days[first:end], Period(since, until), days[again]))
        first, fresh, since = int(again), int(end), until + timedelta(1)
