"""Relations that last longer than an update reads, and that it must not cut short."""

from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.pipeline.build.eras import WINDOWS_AFTER
from kbuilder.pipeline.build.scope import Stretch
from kbuilder.relations.profiles import Windows, day_numbers
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, AtMost, Between, Where
from kbuilder.store.schema import ARTICLE, DYNAMIC_RELATION

PAIR = ("first", "second")


def meeting(days: Between) -> Where:
    return {"end_date": AtLeast(days.low), "start_date": AtMost(days.high)}


def long_relations(store: Store, days: Sequence[date], windows: Windows) -> pl.DataFrame:
    """The stored ones. An update reads enough before a shorter one to find its peak again."""
    stored = store.read(DYNAMIC_RELATION, where=meeting(Between(days[0], days[-1])))
    lasted = pl.col("end_date") - pl.col("start_date")
    return stored.filter(lasted >= timedelta(WINDOWS_AFTER * windows.days))


def as_edges(relations: pl.DataFrame, corpus: Corpus, windows: Windows) -> pl.DataFrame:
    """Frame[first, second, window], with entities as rows of the corpus."""
    ids = corpus.entities["id"]
    ends = pl.col(PAIR).replace_strict(ids, range(len(ids)), default=None, return_dtype=pl.Int64)
    first, last = (
        pl.Series(windows.of(day_numbers(relations[day]))) for day in ("start_date", "end_date")
    )
    edges = relations.select(ends, window=pl.int_ranges(first, last + 1)).drop_nulls()
    return edges.explode("window").select(
        first=pl.min_horizontal(PAIR), second=pl.max_horizontal(PAIR), window="window"
    )


def with_far_ends(
    store: Store, old: pl.DataFrame, new: pl.DataFrame, stretch: Stretch
) -> pl.DataFrame:
    """New rows, lengthened by the ends of their stored versions that were not read."""
    read = stretch.read
    long = old.filter((pl.col("start_date") < read.low) | (pl.col("end_date") > read.high))
    if long.is_empty():
        return new
    cited = store.read(ARTICLE, ("id", "published"), {"id": set(long["articles"].explode())})
    published = dict(cited.filter(~pl.col("published").is_between(read.low, read.high)).rows())
    stored = long.rows_by_key(PAIR, named=True)
    since, until = stretch.touched
    rows = new.to_dicts()
    for row in rows:
        start, end = row["start_date"], row["end_date"]
        for was in stored.get((row["first"], row["second"]), ()):
            days = {one: published[one] for one in was["articles"] if one in published}
            if since and was["start_date"] < start <= min(since, was["end_date"]):
                before = [one for one, day in days.items() if day < start]
                if before:
                    row |= {"start_date": was["start_date"], "articles": before + row["articles"]}
            if until and max(until, was["start_date"]) <= end < was["end_date"]:
                after = [one for one, day in days.items() if day > end]
                if after:
                    row |= {"end_date": was["end_date"], "articles": row["articles"] + after}
    return DYNAMIC_RELATION.frame(rows)
