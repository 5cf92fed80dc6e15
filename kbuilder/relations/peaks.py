"""Peaks: the windows in which an entity appears far more than usual (DROP, section 3.1).

With m and s the mean and standard deviation of the entity's rate in the k windows that it is
compared with, a window is a peak if its rate is above m + l·s. Rapid Rising compares with the
leading windows; Rise and Fall must pass against the leading and the trailing ones.

A flat history has s = 0, which would make any rise a peak, so s is at least the noise of a
Poisson count and at least a tenth of m. A single appearance is never a peak.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers, Reals
from kbuilder.options import PeakFinder
from kbuilder.relations.profiles import Profiles

NEIGHBOURS = 8  # k
DEVIATIONS = 1.5  # l
_LEAST_DEVIATION = 0.1  # as a share of the mean
_REACH_DAYS = 182  # what lies beyond so long a gap in the data says nothing about the present


def find_peaks(profiles: Profiles, finder: PeakFinder) -> pl.DataFrame:
    """The profiles' cells with two more columns: `usual`, the count expected, and `peak`.

    At either end of the data, the side that exists stands in for the one that does not.
    """
    counts = profiles.cells["count"].to_numpy()
    usual_before, bar_before = _baseline(profiles, -1)
    usual_after, bar_after = _baseline(profiles, +1)
    no_history = np.isnan(bar_before)
    if finder == "rise-and-fall":
        bar = np.fmax(bar_before, bar_after)
    else:
        bar = np.where(no_history, bar_after, bar_before)
    usual = np.where(no_history, usual_after, usual_before)
    return profiles.cells.with_columns(
        usual=np.where(np.isnan(usual), counts, usual), peak=(counts > bar) & (counts > 1)
    )


def combined_peaks(
    articles: Profiles, attention: Sequence[Profiles], finder: PeakFinder
) -> pl.DataFrame:
    """Frame[entity, window, peak, excess], judged by attention where it has the entity.

    `excess` is the volume above the usual, in articles: a tenth of a window's attention counts
    as a tenth of its articles, so that periods with and without attention data compare.
    """
    excess = (pl.col("count") - pl.col("usual")).clip(0)
    columns = ("entity", "window", "peak", "excess")
    judged = find_peaks(articles, finder).with_columns(excess=excess).select(columns)
    if not attention:
        return judged
    published = pl.DataFrame({"window": articles.observed, "articles": articles.exposure})
    watched = (
        pl.concat(
            find_peaks(series, finder)
            .join(pl.DataFrame({"window": series.observed, "volume": series.volume}), on="window")
            .join(published, on="window")
            .with_columns(excess=excess / pl.col("volume") * pl.col("articles"))
            .select(columns)
            for series in attention
        )
        .group_by("entity", "window")
        .agg(pl.col("peak").any(), pl.col("excess").max())
    )
    unwatched = judged.join(watched, on=("entity", "window"), how="anti")
    return pl.concat([watched, unwatched]).sort("entity", "window")


def _baseline(profiles: Profiles, side: int) -> tuple[Reals, Reals]:
    """By cell: the count that one side predicts, and the bar for a peak; NaN if it has no data."""
    entity, counts = profiles.cells["entity"].to_numpy(), profiles.cells["count"].to_numpy()
    column = np.searchsorted(profiles.observed, profiles.cells["window"].to_numpy())
    exposure = profiles.exposure[column]
    reach, side_exposure = _neighbourhoods(profiles, side)
    reach, side_exposure = reach[column], side_exposure[column]
    total, squares = np.zeros(len(counts)), np.zeros(len(counts))
    weighted_squares = counts**2 / exposure
    # Cells are sorted and zeros add nothing, so the next k cells hold all that matters.
    for step in range(1, NEIGHBOURS + 1):
        early, late = slice(None, -step), slice(step, None)
        here, there = (early, late) if side > 0 else (late, early)
        near = (entity[early] == entity[late]) & (column[late] - column[early] <= reach[here])
        total[here] += near * counts[there]
        squares[here] += near * weighted_squares[there]
    # Weighting by exposure keeps a window with a handful of articles from setting the bar.
    side_exposure = np.where(side_exposure > 0, side_exposure, np.nan)
    rate = total / side_exposure
    deviation = np.sqrt(np.maximum(squares / side_exposure - rate**2, 0)) * exposure
    usual = rate * exposure
    deviation = np.maximum.reduce([deviation, np.sqrt(usual), _LEAST_DEVIATION * usual])
    return usual, usual + DEVIATIONS * deviation


def _neighbourhoods(profiles: Profiles, side: int) -> tuple[Integers, Reals]:
    """By observed window: how many on one side it is compared with, and their exposure."""
    observed = profiles.observed
    own = np.arange(len(observed))
    furthest = observed + side * max(_REACH_DAYS // profiles.windows.days, NEIGHBOURS)
    before = np.concatenate([[0], np.cumsum(profiles.exposure)])
    if side < 0:
        reach = np.minimum(own - np.searchsorted(observed, furthest), NEIGHBOURS)
        return reach, before[own] - before[own - reach]
    reach = np.minimum(np.searchsorted(observed, furthest, "right") - 1 - own, NEIGHBOURS)
    return reach, before[own + 1 + reach] - before[own + 1]
