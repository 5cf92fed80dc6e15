"""Temporal profiles: how often each entity appears in each window (DROP, Definition 3.1).

A window without any data is left out, so it is never mistaken for a zero. Counts are compared
per unit of exposure: per article published, or per day that the attention data covers.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kbuilder.corpus import Integers, Reals
from kbuilder.relations.windows import Windows


@dataclass(frozen=True)
class Profiles:
    windows: Windows
    observed: Integers  # the windows that have data, ascending
    exposure: Reals  # by observed window
    cells: pl.DataFrame  # entity, window, count (above zero); sorted


def article_profiles(
    windows: Windows, article_days: Integers, entities: Integers, mention_days: Integers
) -> Profiles:
    """`entities` and `mention_days` have an item for each article that mentions an entity."""
    return _profiles(windows, article_days, entities, mention_days, np.ones(len(entities)))


def attention_profiles(
    windows: Windows, covered_days: Integers, entities: Integers, days: Integers, counts: Reals
) -> Profiles:
    """Entity `entities[i]` had `counts[i]` on `days[i]`."""
    return _profiles(windows, np.unique(covered_days), entities, days, counts)


def _profiles(
    windows: Windows, exposed_days: Integers, entities: Integers, days: Integers, counts: Reals
) -> Profiles:
    observed, exposure = np.unique(windows.of(exposed_days), return_counts=True)
    cells = (
        pl.DataFrame({"entity": entities, "window": windows.of(days), "count": counts})
        .cast({"entity": pl.Int64, "count": pl.Float64})
        .group_by("entity", "window")
        .sum()
        .filter(pl.col("count") > 0)
        .sort("entity", "window")
    )
    return Profiles(windows, observed, exposure.astype(np.float64), cells)
