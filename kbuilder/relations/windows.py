"""Time cut into equal windows that are aligned to the calendar, not to a corpus."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kbuilder.corpus import Integers

SHORT_CORPUS_DAYS = 120
_MONDAY = 4  # 1970-01-05
_STRAY_SHARE = 0.01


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


def default_windows(days: Integers) -> Windows:
    """Daily for a short corpus, else weekly. A few misdated articles do not make it long."""
    if not len(days):
        return Windows(1)
    first, last = np.quantile(days, [_STRAY_SHARE, 1 - _STRAY_SHARE], method="nearest")
    return Windows(1 if last - first < SHORT_CORPUS_DAYS else 7)
