"""Periods as users give them, from a year, month or day to another."""

import re
from calendar import monthrange
from datetime import date, datetime
from typing import NamedTuple, Self

import polars as pl

from kbuilder.errors import KBuilderError

Day = date | str | None  # text is 2010, 2010-01 or 2010-01-12

_WRITTEN = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", re.ASCII)


class Period(NamedTuple):
    """It may be open at either end."""

    since: date | None = None
    until: date | None = None

    @classmethod
    def of(cls, since: Day, until: Day) -> Self:
        """From the first day of `since` to the last day of `until`.

        >>> str(Period.of("2010", "2012-02").until)
        '2012-02-29'
        """
        first = read_day(since, last=False) if since else None
        final = read_day(until, last=True) if until else None
        if first and final and first > final:
            raise KBuilderError(f"The period from {since} to {until} ends before it begins.")
        return cls(first, final)

    def includes(self, day: pl.Expr) -> pl.Expr:
        return day.is_between(self.since or date.min, self.until or date.max)

    def meets(self) -> pl.Expr:
        """Whether a row's `start_date` to `end_date` overlaps it."""
        since, until = self.since or date.min, self.until or date.max
        return (pl.col("end_date") >= since) & (pl.col("start_date") <= until)

    def holds(self) -> pl.Expr:
        """Whether an event happened in it. One that `has_parts` must begin or half lie in it."""
        start, end = pl.col("start_date"), pl.col("end_date")
        since, until = self.since or date.min, self.until or date.max
        inside = pl.min_horizontal(end, until) - pl.max_horizontal(start, since)
        return self.meets() & (
            ~pl.col("has_parts") | (start >= since) | (2 * inside >= end - start)
        )


ALL_TIME = Period()


def read_day(given: date | str, *, last: bool) -> date:
    """The first or last day of a year, month or day."""
    if isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    try:
        if written := _WRITTEN.fullmatch(str(given).strip()):
            year, month = int(written[1]), int(written[2] or (12 if last else 1))
            return date(year, month, int(written[3] or (monthrange(year, month)[1] if last else 1)))
    except ValueError:
        pass
    raise KBuilderError(f"“{given}” is not a date. Write 2010, 2010-01 or 2010-01-12.")
