"""Choosing events by text, period, type, entity, place and confidence."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from kbuilder.periods import Day, Period
from kbuilder.pipeline.events.places import events_in
from kbuilder.pipeline.hiding import without
from kbuilder.pipeline.lookup import find_entity, require_build
from kbuilder.records import CONFIDENT, Order, Sort
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, AtMost, Where
from kbuilder.store.schema import EVENT, HAS_TYPE, PARTICIPATED_IN, SUB_EVENT_OF

if TYPE_CHECKING:
    from kbuilder.pipeline.search.finding import Search


@dataclass(frozen=True)
class EventFilter:
    """An event has to meet all that are given."""

    text: str | None = None  # each word is in the event's name, keywords or main participants
    since: Day = None
    until: Day = None
    type: str | None = None  # its asserted type is this one, or a narrower one
    entity: str | None = None
    min_confidence: float = CONFIDENT
    place: str | None = None  # its asserted place is this one, or lies in it

    @property
    def has_subject(self) -> bool:
        return bool(self.text or self.type or self.entity or self.place)

    @property
    def period(self) -> Period:
        return Period.of(self.since, self.until)


def search_for(store: Store, text: str | None) -> "Search | None":
    if not (text and text.strip()):
        return None
    from kbuilder.pipeline.search.finding import Search  # late, as it loads the engine

    require_build(store)
    return Search(store, text)


def conditions(
    store: Store, wanted: EventFilter, within: Collection[str] | None = None
) -> dict[str, Any]:
    """The filter for the events that pass, and are not hidden. Any `id` in it is a set."""
    require_build(store)
    where: dict[str, Any] = {"hidden": [False], "confidence": AtLeast(wanted.min_confidence)}
    since, until = wanted.period
    if since:
        where["end_date"] = AtLeast(since)
    if until:
        where["start_date"] = AtMost(until)
    chosen = [] if within is None else [set(within)]
    if wanted.entity:
        entity = find_entity(store, wanted.entity)["id"]
        chosen.append(set(store.read(PARTICIPATED_IN, ["event"], {"entity": [entity]})["event"]))
    if wanted.place:
        chosen.append(events_in(store, wanted.place))
    if wanted.type:
        from kbuilder.pipeline.types import types_under  # late, as it loads scipy
        from kbuilder.types.wordnet import ROOT

        types = types_under(store, wanted.type)
        if ROOT not in types:  # which every event is, whatever is asserted
            typed = store.read(HAS_TYPE, ["event"], {"type": types, "asserted": [True]})
            chosen.append(set(typed["event"]))
    if search := search_for(store, wanted.text):
        chosen.append(set(search.about()))
    return where | {"id": set.intersection(*chosen)} if chosen else where


def select_events(
    store: Store,
    wanted: EventFilter,
    first: tuple[Order, int] | None = None,
    among: pl.Series | None = None,
    *,
    listed: bool = False,
) -> pl.DataFrame:
    where = conditions(
        store,
        wanted if among is None else replace(wanted, text=None),
        None if among is None else among.to_list(),
    )
    spanning = _merely_spanning(store, wanted.period) if listed else set()
    if first and "id" not in where:
        where |= _cut_off(store, where, first[0], first[1] + len(spanning))
    return without(store.read(EVENT, where=where), "id", spanning)


def in_order(events: pl.DataFrame, order: Sort) -> pl.DataFrame:
    by_date, by_popularity = pl.col("start_date"), -pl.col("popularity")
    keys = (by_date, by_popularity) if order == "date" else (by_popularity, by_date)
    if order == "relevance":
        return events.sort(-pl.col("relevance"), *keys, "name", "id")
    return events.sort(*keys, "name", "id")


def by_involvement(store: Store, events: pl.DataFrame, entity_id: str) -> pl.DataFrame:
    """An entity's events with its `involvement` in each, by that times their popularity."""
    roles = store.read(PARTICIPATED_IN, ("event", "involvement"), {"entity": [entity_id]})
    involving = events.join(roles, left_on="id", right_on="event")
    return involving.sort(-pl.col("popularity") * pl.col("involvement"), "name", "id")


def best_first(types: pl.DataFrame) -> pl.DataFrame:
    """Rows of HAS_TYPE with each event's first type ahead of its others."""
    return types.sort("score", "type", descending=[True, False])


def _cut_off(store: Store, where: Where, order: Order, count: int) -> Where:
    """A filter that the first `count` events meet, and besides them only their equals."""
    if order == "date":
        return {"start_date": set(store.extremes(EVENT, "start_date", count, where, highest=False))}
    highest = store.extremes(EVENT, "popularity", count, where, highest=True)
    return {"popularity": AtLeast(highest[-1]) if highest else []}


def _merely_spanning(store: Store, period: Period) -> set[str]:
    """The stories that reach into it, and yet did not happen in it."""
    if not period.since:
        return set()
    across: Where = {"start_date": AtMost(period.since), "end_date": AtLeast(period.since)}
    events = store.read(EVENT, ("id", "start_date", "end_date"), across)
    wholes = store.read(SUB_EVENT_OF, ["whole"], {"whole": events["id"].to_list()})["whole"]
    marked = events.with_columns(has_parts=pl.col("id").is_in(wholes.implode()))
    return set(marked.filter(~period.holds())["id"])
