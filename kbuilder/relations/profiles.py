"""Time cut into equal windows, and how often each entity appears in each (DROP, Definition 3.1).

A window without any data is left out, so it is never mistaken for a zero. Counts are compared
per unit of exposure: per article published, or per day that the attention data covers.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers, Reals

SHORT_CORPUS_DAYS = 120
_MONDAY = 4  # 1970-01-05


@dataclass(frozen=True)
class Windows:
    """Windows of `days` days, numbered from a Monday, so that weeks are ISO weeks."""

    days: int

    def of(self, days: Integers) -> Integers:
        """The window of each day; days are counted from 1970-01-01."""
        return (days - _MONDAY) // self.days

    def start(self, window: pl.Expr) -> pl.Expr:
        return (window * self.days + _MONDAY).cast(pl.Date)

    def end(self, window: pl.Expr) -> pl.Expr:
        return (window * self.days + _MONDAY + self.days - 1).cast(pl.Date)


def day_numbers(dates: pl.Series) -> Integers:
    return dates.to_physical().to_numpy().astype(np.int64)


def default_windows(span: int) -> Windows:
    """Daily for a corpus that spans few days, else weekly."""
    return Windows(1 if span < SHORT_CORPUS_DAYS else 7)


@dataclass(frozen=True)
class Profiles:
    windows: Windows
    observed: Integers  # the windows that have data, ascending
    exposure: Reals  # by observed window
    volume: Reals  # by observed window: all its articles or attention, whatever they are about
    cells: pl.DataFrame  # entity, window, count (above zero); sorted


def article_profiles(
    windows: Windows, article_days: Integers, entities: Integers, mention_days: Integers
) -> Profiles:
    """`entities` and `mention_days` have an item for each article that mentions an entity."""
    mentions = pl.DataFrame({"entity": entities, "day": mention_days}).with_columns(count=1)
    return make_profiles(windows, article_days, np.ones(len(article_days)), mentions)


def make_profiles(
    windows: Windows, days: Integers, volumes: Reals, counts: pl.DataFrame
) -> Profiles:
    """`days` and `volumes` go by unit of exposure; `counts` is a frame[entity, day, count]."""
    observed, column, exposure = np.unique(
        windows.of(days), return_inverse=True, return_counts=True
    )
    cells = (
        counts.with_columns(window=windows.of(day_numbers(counts["day"])))
        .cast({"entity": pl.Int64, "count": pl.Float64})
        .group_by("entity", "window")
        .agg(pl.col("count").sum())
        .filter(pl.col("count") > 0)
        .sort("entity", "window")
    )
    volume = np.bincount(column, volumes).astype(np.float64)
    return Profiles(windows, observed, exposure.astype(np.float64), volume, cells)
