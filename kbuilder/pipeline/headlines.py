"""The articles behind a count, a peak or a fact."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from kbuilder.periods import Day, Period
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.hiding import hidden_articles, unbuilt_articles, without
from kbuilder.pipeline.lookup import find_entity, find_event
from kbuilder.records import Headline, Listing
from kbuilder.store import Store
from kbuilder.store.protocol import Between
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
    where, unseen = _conditions(store, wanted), _unseen(store)
    if limit:
        most = offset + limit + len(unseen)
        where["published"] = set(store.extremes(ARTICLE, "published", most, where, highest=False))
        if "id" in where:  # those days have far fewer articles than a common name
            early = store.read(ARTICLE, ["id"], {"published": where["published"]})
            where["id"] &= set(early["id"])
    days = without(store.read(ARTICLE, ("id", "published"), where), "id", unseen).sort("published")
    # Only the days that the slice lies in are read in full.
    inside = pl.col("published").is_in(days["published"].slice(offset, limit or None).implode())
    ids, skipped = days.filter(inside)["id"].to_list(), days.select(inside.arg_max()).item() or 0
    columns = ("id", "title", "published", "published_at", "source", "url")
    reports = store.read(REPORTS, ("article", "event"), {"article": ids})
    events = store.read(EVENT, ("id", "name"), {"id": set(reports["event"])})
    rows = (
        store.read(ARTICLE, columns, {"id": ids})
        .join(reports, left_on="id", right_on="article")
        .join(events.select(event="id", event_name="name"), "event")
        .sort("published", "published_at", "title", "id")
    )
    return Listing.of(Headline, rows.slice(offset - skipped, limit or None))


def count_headlines(store: Store, wanted: ArticleFilter) -> int:
    where, unseen = _conditions(store, wanted), _unseen(store)
    if "id" in where:
        return store.count(ARTICLE, where | {"id": where["id"] - unseen})
    return store.count(ARTICLE, where) - store.count(ARTICLE, where | {"id": unseen})


def _unseen(store: Store) -> set[str]:
    return hidden_articles(store) | unbuilt_articles(store)


def _conditions(store: Store, wanted: ArticleFilter) -> dict[str, Any]:
    chosen = [] if wanted.ids is None else [set(wanted.ids)]
    for name in wanted.entities:
        named = {"entity": [find_entity(store, name)["id"]]}
        chosen.append(set(store.read(MENTIONS, ["article"], named)["article"]))
    if wanted.event:
        event = find_event(store, wanted.event)["id"]
        graph = EventGraph.read(store, [event], (EVENT, SUB_EVENT_OF, REPORTS))
        chosen.append(set(graph.shown_members.filter(event=event)["article"]))
    where: dict[str, Any] = {"id": set.intersection(*chosen)} if chosen else {}
    if wanted.source is not None:
        where["source"] = [wanted.source]
    if any(period := Period.of(wanted.since, wanted.until)):
        where["published"] = Between(period.since or date.min, period.until or date.max)
    return where
