"""Choosing events by text, period, type, entity, place and confidence."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from kbuilder.periods import Day, Period
from kbuilder.pipeline.events.places import events_in
from kbuilder.pipeline.hiding import without
from kbuilder.pipeline.lookup import find_entity, require_build
from kbuilder.pipeline.public import Public
from kbuilder.pipeline.type_names import types_under
from kbuilder.records import CONFIDENT, Sort
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, AtMost, Where
from kbuilder.store.schema import EVENT, HAS_TYPE, PARTICIPATED_IN, SUB_EVENT_OF
from kbuilder.types.wordnet import ROOT

if TYPE_CHECKING:
    from kbuilder.pipeline.search.finding import Search

AnyOrder = Sort | Literal["involvement"]

_KEYS = ("id", "start_date", "popularity", "confidence")
_WORTH_CUTTING = 10_000  # ids; fewer are looked up faster than the first of them are found
_GROWTH = 8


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
    return Search(store.base if isinstance(store, Public) else store, text)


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
        types = types_under(store, wanted.type)
        if ROOT not in types:  # which every event is, whatever is asserted
            typed = store.read(HAS_TYPE, ["event"], {"type": types, "asserted": [True]})
            chosen.append(set(typed["event"]))
    if search := search_for(store, wanted.text):
        chosen.append(set(search.about()))
    return where | {"id": set.intersection(*chosen)} if chosen else where


def listed_events(
    store: Store,
    wanted: EventFilter,
    first: tuple[Sort, int] | None = None,
    search: "Search | None" = None,
) -> pl.DataFrame:
    """What the events that pass are ordered by, without the stories that merely span the period.

    With `first`, those may be left out that are not among that many in that order. A `search` takes
    the place of the filter's text, and gives each event its `relevance`.
    """
    where = conditions(store, replace(wanted, text=None) if search else wanted)
    spanning = _merely_spanning(store, wanted.period)
    if search:
        ranked = without(search.ranked(), "id", spanning)
        if "id" in where:
            ranked = ranked.filter(pl.col("id").is_in(list(where["id"])))
        if first and first[0] == "relevance":
            return _most_relevant(store, where, ranked, first[1])
        where["id"] = ranked["id"].to_list()
    events = _passing(store, where, first and (first[0], first[1] + len(spanning)))
    return events.join(ranked, "id") if search else without(events, "id", spanning)


def most_involving(store: Store, entity_id: str, period: Period, count: int) -> pl.DataFrame:
    """`listed_events` of an entity, with its involvement, among which the first `count` are."""
    roles = _involvements(store, entity_id)
    where = conditions(store, EventFilter(None, *period), roles["id"].to_list())
    spanning, most = _merely_spanning(store, period), count * _GROWTH
    while True:
        most *= _GROWTH
        popular = _passing(store, where, ("popularity", most) if count else None)
        events = without(popular, "id", spanning).join(roles, "id")
        if not count or popular.height < most or len(where["id"]) <= _WORTH_CUTTING:
            return events
        # One that has not been read is less popular than all these.
        bound = min(popular["popularity"]) * max(roles["involvement"].to_list())
        if events.filter(pl.col("popularity") * pl.col("involvement") > bound).height >= count:
            return events


def in_order(events: pl.DataFrame, order: Sort) -> pl.DataFrame:
    return events.sort(*_sorted_by(order), "name", "id")


def rows_in_order(
    store: Store, events: pl.DataFrame, order: AnyOrder, offset: int, limit: int | None
) -> pl.DataFrame:
    """A slice of `listed_events`, as rows of EVENT. Only these and their equals are read."""
    keys = _sorted_by(order)
    places = events.sort(keys).with_columns(place=pl.struct(keys).rle_id())
    inside = pl.col("place").is_in(places["place"].slice(offset, limit or None).implode())
    chosen, skipped = places.filter(inside), places.select(inside.arg_max()).item() or 0
    rows = store.read(EVENT, where={"id": chosen["id"].to_list()})
    rows = rows.join(chosen.drop(_KEYS[1:]), "id").sort("place", "name", "id")
    return rows.slice(offset - skipped, limit or None)


def with_involvement(store: Store, events: pl.DataFrame, entity_id: str) -> pl.DataFrame:
    return events.join(_involvements(store, entity_id), "id")


def best_first(types: pl.DataFrame) -> pl.DataFrame:
    """Rows of HAS_TYPE with each event's first type ahead of its others."""
    return types.sort("score", "type", descending=[True, False])


def _sorted_by(order: AnyOrder) -> list[pl.Expr]:
    by_date, by_popularity = pl.col("start_date"), -pl.col("popularity")
    return {
        "date": [by_date, by_popularity],
        "popularity": [by_popularity, by_date],
        "relevance": [-pl.col("relevance"), by_popularity, by_date],
        "involvement": [by_popularity * pl.col("involvement")],
    }[order]


def _involvements(store: Store, entity_id: str) -> pl.DataFrame:
    roles = store.read(PARTICIPATED_IN, ("event", "involvement"), {"entity": [entity_id]})
    return roles.rename({"event": "id"})


def _passing(store: Store, where: dict[str, Any], first: tuple[Sort, int] | None) -> pl.DataFrame:
    if not first or ("id" in where and len(where["id"]) <= _WORTH_CUTTING):
        return store.read(EVENT, _KEYS, where)
    where = {**where, **_cut_off(store, where, *first)}
    ids, events = where.pop("id", None), store.read(EVENT, _KEYS, where)
    return events if ids is None else events.filter(pl.col("id").is_in(list(ids)))


def _most_relevant(store: Store, where: Where, ranked: pl.DataFrame, count: int) -> pl.DataFrame:
    ranks, most = ranked["relevance"].rank("min", descending=True), count
    while True:
        best = ranked.filter(ranks <= (most := most * _GROWTH))
        events = store.read(EVENT, _KEYS, {**where, "id": best["id"].to_list()}).join(best, "id")
        if events.height >= count or best.height == ranked.height:
            return events


def _cut_off(store: Store, where: Where, order: Sort, count: int) -> Where:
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
