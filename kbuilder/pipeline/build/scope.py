"""What an incremental build reads, and which of its results it keeps."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kbuilder.core.corpus import Corpus, Integers
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.periods import Period
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, EVENT, REPORTS, SUB_EVENT_OF

# Word rates and peaks need context on each side: this many articles, and at least this long.
_CONTEXT_ARTICLES = 2_000
_CONTEXT_TIME = timedelta(days=90)
# A large batch can afford more, which keeps its stories closer to those of a full build.
_CONTEXT_PER_ARTICLE = 12


class Scope(NamedTuple):
    corpus: Corpus
    old: EventGraph  # the stored stories of the corpus's articles
    period: Period  # of the update's articles


def read_scope(store: Store, update: Update) -> Scope:
    articles = store.read(ARTICLE, ["id", "published"])
    is_touched = pl.col("id").is_in(list(update.articles))
    # A corrected article may have left an event on other days.
    reported = _events_of(store, update.articles)
    left = store.read(EVENT, ["first_report", "last_report"], {"id": reported})
    days = [*articles.filter(is_touched)["published"], *left.unpivot()["value"]]
    period = (min(days), max(days))
    gone = update.articles if update.retracting else set()
    reach = max(_CONTEXT_ARTICLES, _CONTEXT_PER_ARTICLE * len(update.articles) * update.regroup)
    context = _in_and_around(articles.filter(~pl.col("id").is_in(list(gone))), period, reach)
    old = EventGraph.read(store, reported | _events_of(store, context))
    built = set(old[REPORTS]["article"])
    return Scope(
        load_corpus(store, (built | context) - gone if update.regroup else built),
        old,
        Period(*period),
    )


def stored_hierarchy(graph: EventGraph, corpus: Corpus) -> Hierarchy:
    """The stored grouping of a corpus that holds exactly the graph's reports."""
    events = graph[EVENT].join(
        graph[SUB_EVENT_OF], left_on="id", right_on="part", how="left", maintain_order="left"
    )
    reports = corpus.articles.select(article="id").join(
        graph[REPORTS], on="article", maintain_order="left"
    )

    def places(ids: pl.Series, among: pl.Series) -> Integers:
        numbers = ids.replace_strict(among, np.arange(len(among)), default=NO_PARENT)
        return numbers.to_numpy().astype(np.int64)

    originals = reports["copy_of"].fill_null(reports["article"])
    return Hierarchy(
        event_of=places(reports["event"], events["id"]),
        original=places(originals, reports["article"]),
        centrality=reports["centrality"].to_numpy(),
        parent=places(events["whole"], events["id"]),
        bits=events["bits"].to_numpy(),
        confidence=events["estimate"].fill_null(events["confidence"]).to_numpy(),
        grounds={event: text for event, text in enumerate(events["grounds"]) if text},
    )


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


def _events_of(store: Store, articles: Collection[str]) -> set[str]:
    return set(store.read(REPORTS, ["event"], {"article": articles})["event"])


def _in_and_around(articles: pl.DataFrame, period: tuple[date, date], count: int) -> set[str]:
    def is_near(gap: pl.Expr) -> pl.Expr:
        reach = gap.filter(gap > timedelta()).bottom_k(count).max()
        return gap <= pl.max_horizontal(reach, _CONTEXT_TIME)

    day = pl.col("published")
    return set(articles.filter(is_near(period[0] - day), is_near(day - period[1]))["id"])
