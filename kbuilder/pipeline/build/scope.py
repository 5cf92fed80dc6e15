"""The days that a build reads: all of them, or those around an update's articles."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

import polars as pl

from kbuilder.periods import Period
from kbuilder.pipeline.build.eras import (
    CONTEXT_ARTICLES,
    CONTEXT_DAYS,
    CONTEXT_WINDOWS,
    WINDOWS_AFTER,
)
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.event_graph import events_of
from kbuilder.relations.profiles import Windows
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, AtMost, Between, Where
from kbuilder.store.schema import ARTICLE, EVENT

# A large batch can afford more context, which keeps its stories closer to those of a full build.
_CONTEXT_PER_ARTICLE = 12
_SAMPLE = 100  # articles on each side of an edit: it groups nothing, but needs the rates of words


class Stretch(NamedTuple):
    since: date
    first: date  # of the update's days in it
    last: date
    until: date

    @property
    def read(self) -> Between:
        return Between(self.since, self.until)

    @property
    def touched(self) -> Period:
        return Period(self.first, self.last)


def count_by_day(store: Store, wheres: Iterable[Where]) -> pl.DataFrame:
    """Frame[published, len] of the articles that meet any of these filters, which are disjoint."""
    batches = (rows for where in wheres for rows in store.scan(ARTICLE, ["published"], where))
    counts = pl.concat(one.group_by("published").len() for one in chain([ARTICLE.frame()], batches))
    return counts.group_by("published").sum()


def find_stretches(store: Store, update: Update, windows: Windows) -> list[Stretch]:
    """In order of time. The days between them are not read."""
    least = timedelta(max(CONTEXT_WINDOWS * windows.days, CONTEXT_DAYS * update.regroup))
    ahead = least if update.regroup else timedelta((WINDOWS_AFTER + 1) * windows.days)
    stretches: list[Stretch] = []
    days = _days_of(store, update.articles if update.regroup else update.turning)
    for first, last, count in _runs(days, least):
        reach = max(CONTEXT_ARTICLES, _CONTEXT_PER_ARTICLE * count) if update.regroup else 1
        before, after = AtMost(first - timedelta(1)), AtLeast(last + timedelta(1))
        since = min([first - least, *_nearest(store, before, reach)])
        until = max([last + ahead, *_nearest(store, after, reach)])
        while stretches and stretches[-1].until >= since:
            met = stretches.pop()
            since, first, until = min(since, met.since), met.first, max(until, met.until)
        stretches.append(Stretch(since, first, last, until))
    return stretches


def sample_around(store: Store, articles: Collection[str]) -> set[str]:
    """A few articles of the days around the middle one of these."""
    days = _days_of(store, articles)
    middle = days[len(days) // 2]
    sides = (AtMost(middle), AtLeast(middle + timedelta(1)))
    near = {day for side in sides for day in _nearest(store, side, _SAMPLE)}
    rows = store.read(ARTICLE, ["id", "digest"], {"published": near})
    return set(rows.sort("digest")["id"].head(2 * _SAMPLE))


def _days_of(store: Store, articles: Collection[str]) -> pl.Series:
    published = store.read(ARTICLE, ["published"], {"id": articles})["published"]
    # A corrected article may have left an event on other days.
    reported = {"id": events_of(store, articles)}
    left = store.read(EVENT, ["first_report", "last_report"], reported)
    return pl.concat([published, left.unpivot()["value"].unique()]).sort()


def _runs(days: pl.Series, gap: timedelta) -> Iterator[tuple[date, date, int]]:
    """The first, the last and the number of each run of days without so long a gap."""
    day = pl.col(days.name)
    runs = days.to_frame().group_by(run=(day.diff() > gap).fill_null(False).cum_sum())
    return runs.agg(day.min(), last=day.max(), len=pl.len()).sort("run").drop("run").iter_rows()


def _nearest(store: Store, side: AtLeast | AtMost, count: int) -> list[date]:
    where = {"published": side}
    return store.extremes(ARTICLE, "published", count, where, highest=isinstance(side, AtMost))
