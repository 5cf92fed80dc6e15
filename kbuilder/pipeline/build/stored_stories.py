"""Stored stories in the forms that the stages of a build work with."""

from collections.abc import Collection

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Integers
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.pipeline.event_graph import EventGraph, events_of
from kbuilder.relations.support import mean_buzz
from kbuilder.store import Store
from kbuilder.store.schema import EVENT, REPORTS, SUB_EVENT_OF


def stored_hierarchy(store: Store, articles: set[str], corpus: Corpus) -> Hierarchy:
    """The stories of these articles as they are stored. Each other report stands alone."""
    ids = corpus.articles["id"]
    stories = events_of(store, articles.intersection(ids))
    graph = EventGraph.read(store, stories, (EVENT, REPORTS, SUB_EVENT_OF))
    reports = ids.to_frame("article").join(graph[REPORTS], "article", "left", maintain_order="left")
    alone = reports.filter(pl.col("event").is_null()).select(id=pl.format("alone {}", "article"))
    reports = reports.with_columns(event=pl.coalesce("event", pl.format("alone {}", "article")))
    events = pl.concat([graph[EVENT], alone], how="diagonal").join(
        graph[SUB_EVENT_OF], left_on="id", right_on="part", how="left", maintain_order="left"
    )

    def places(ids: pl.Series, among: pl.Series) -> Integers:
        numbers = ids.replace_strict(among, np.arange(len(among)), default=NO_PARENT)
        return numbers.to_numpy().astype(np.int64)

    return Hierarchy(
        event_of=places(reports["event"], events["id"]),
        original=places(reports["copy_of"].fill_null(ids), ids),
        centrality=reports["centrality"].fill_null(1).to_numpy(),
        parent=places(events["whole"], events["id"]),
        bits=events["bits"].fill_null(0).to_numpy(),
        confidence=events["estimate"].fill_null(events["confidence"]).fill_null(0).to_numpy(),
        grounds={event: text for event, text in enumerate(events["grounds"]) if text},
    )


def stored_buzz(store: Store, articles: Collection[str]) -> dict[str, float]:
    """Of those that are public, as far as their events' popularity tells."""
    public = {"id": events_of(store, articles), "hidden": [False]}
    events = store.read(EVENT, ["id", "popularity", "reports"], public).rename({"id": "event"})
    reports = store.read(REPORTS, where={"event": events["event"].to_list()}).join(events, "event")
    copies = pl.col("copy_of").is_not_null().sum().over("event")
    buzz = mean_buzz(pl.col("popularity"), pl.col("reports"), copies)
    wanted = pl.col("article").is_in(list(articles))
    return dict(reports.select("article", buzz).filter(wanted).rows())
