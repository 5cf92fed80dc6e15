"""The articles behind a count, a peak or a fact."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from kbuilder.periods import Day, Period
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.lookup import find_entity, find_event
from kbuilder.records import Headline, Listing
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, EVENT, MENTIONS, REPORTS, SUB_EVENT_OF


@dataclass(frozen=True)
class ArticleFilter:
    """An article has to meet all that are given."""

    entities: Sequence[str] = ()  # it names each of these
    event: str | None = None  # it reports this event, or a part of it
    source: str | None = None
    since: Day = None
    until: Day = None
    ids: Collection[str] | None = None


def list_headlines(
    store: Store, wanted: ArticleFilter, limit: int | None, offset: int
) -> Listing[Headline]:
    """Of the reports of events that are not hidden, the earliest first."""
    rows = _reports(store, wanted).slice(offset, limit or None)
    return Listing.of(Headline, rows)


def count_headlines(store: Store, wanted: ArticleFilter) -> int:
    return _reports(store, wanted).height


def _reports(store: Store, wanted: ArticleFilter) -> pl.DataFrame:
    chosen = [] if wanted.ids is None else [set(wanted.ids)]
    for name in wanted.entities:
        named = {"entity": [find_entity(store, name)["id"]]}
        chosen.append(set(store.read(MENTIONS, ["article"], named)["article"]))
    if wanted.event:
        event = find_event(store, wanted.event)["id"]
        graph = EventGraph.read(store, [event], (EVENT, SUB_EVENT_OF, REPORTS))
        chosen.append(set(graph.shown_members.filter(event=event)["article"]))
    ids = set.intersection(*chosen) if chosen else None
    where: dict[str, Any] = {} if ids is None else {"id": ids}
    if wanted.source is not None:
        where["source"] = [wanted.source]
    since, until = Period.of(wanted.since, wanted.until)
    columns = ("id", "title", "published", "published_at", "source", "url")
    articles = store.read(ARTICLE, columns, where)
    reports = store.read(REPORTS, ("article", "event"), None if ids is None else {"article": ids})
    events = store.read(EVENT, ("id", "name"), {"hidden": [False]})
    return (
        articles.filter(pl.col("published").is_between(since or date.min, until or date.max))
        .join(reports, left_on="id", right_on="article")
        .join(events.select(event="id", event_name="name"), "event")
        .sort("published", "published_at", "title", "id")
    )
