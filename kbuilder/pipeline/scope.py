"""What an incremental build reads, and which of its results it keeps."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kbuilder.pipeline.event_graph import EventGraph

# Word rates and peaks need context on each side: this many articles, within these bounds.
_CONTEXT_ARTICLES = 4_000
_LEAST_CONTEXT = timedelta(days=90)
_MOST_CONTEXT = timedelta(days=365)


def context_of(articles: pl.DataFrame, period: tuple[date, date]) -> set[str]:
    """The ids, from a frame of `id` and `published`, in and around a period."""
    first, last = period
    day = pl.col("published")

    def beside(gap: pl.Expr) -> pl.Expr:
        is_near = gap.filter(gap > timedelta()).bottom_k(_CONTEXT_ARTICLES).max()
        return gap <= is_near.clip(_LEAST_CONTEXT, _MOST_CONTEXT).fill_null(_LEAST_CONTEXT)

    return set(articles.filter(beside(first - day), beside(day - last))["id"])


def affected(old: EventGraph, new: EventGraph, articles: Collection[str]) -> set[str]:
    """The old and new events that these articles reach through shared reports.

    All others stay as they are stored, even if this build would have grouped them otherwise.
    """
    links = pl.concat([old.members, new.members])
    event, article = (links[side].rank("dense").to_numpy() for side in ("event", "article"))
    article = article + len(links)
    graph = coo_array((np.ones(len(links)), (event, article)), shape=(2 * len(links) + 1,) * 2)
    component = pl.Series(connected_components(graph, directed=False)[1][event])
    reached = component.filter(links["article"].is_in(list(articles)))
    return set(links["event"].filter(component.is_in(reached.implode())))
