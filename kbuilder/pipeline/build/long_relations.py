"""Relations that last longer than an update reads, and that it must not cut short."""

from datetime import timedelta

import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.periods import Period
from kbuilder.relations.profiles import Windows, day_numbers
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, DYNAMIC_RELATION

_LONG = timedelta(days=28)  # an update reads enough before a shorter one to find its peak again
_PAIR = ("first", "second")


def ongoing_edges(store: Store, corpus: Corpus, windows: Windows) -> pl.DataFrame:
    """Frame[first, second, window] of the long relations, as rows of the corpus."""
    stored = store.read(DYNAMIC_RELATION, (*_PAIR, "start_date", "end_date"))
    long = stored.filter(pl.col("end_date") - pl.col("start_date") >= _LONG)
    ids = corpus.entities["id"]
    ends = pl.col(_PAIR).replace_strict(ids, range(len(ids)), default=None, return_dtype=pl.Int64)
    first, last = (pl.Series(windows.of(day_numbers(long[day]))) for day in long.columns[2:])
    edges = long.select(ends, window=pl.int_ranges(first, last + 1)).drop_nulls().explode("window")
    return edges.select(
        first=pl.min_horizontal(_PAIR), second=pl.max_horizontal(_PAIR), window="window"
    )


def with_far_ends(
    store: Store, corpus: Corpus, old: pl.DataFrame, new: pl.DataFrame, period: Period
) -> pl.DataFrame:
    """New rows, lengthened by the ends of their stored versions that lie outside the corpus."""
    long = old.filter(pl.col("end_date") - pl.col("start_date") >= _LONG)
    if long.is_empty():
        return new
    unread = set(long["articles"].explode()) - set(corpus.articles["id"])
    published = dict(store.read(ARTICLE, ("id", "published"), {"id": unread}).rows())
    stored = long.rows_by_key(_PAIR, named=True)
    since, until = period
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
