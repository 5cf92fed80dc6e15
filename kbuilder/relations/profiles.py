"""Temporal profiles: how often each entity appears in each window (DROP, Definition 3.1).

A window without any data is left out, so it is never mistaken for a zero. Counts are compared
per unit of exposure: per article published, or per day that the attention data covers.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kbuilder.corpus import Integers, Reals
from kbuilder.relations.windows import Windows, day_numbers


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
