"""Stored events as records."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar, cast

import polars as pl

from kbuilder.core.graphs import reconnect
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.events.selection import (
    AnyOrder,
    EventFilter,
    best_first,
    in_order,
    listed_events,
    rows_in_order,
    search_for,
    with_involvement,
)
from kbuilder.pipeline.lookup import dissolved_into, find_entity, find_event, if_few
from kbuilder.records import (
    Candidate,
    Event,
    EventDetails,
    EventPage,
    EventPlace,
    EventSummary,
    FoundEvent,
    Grounds,
    Listing,
    NestedEvent,
    Report,
    Sort,
    Story,
)
from kbuilder.store import Store
from kbuilder.store.protocol import Where
from kbuilder.store.schema import (
    ARTICLE,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.store.table import Table

if TYPE_CHECKING:
    from kbuilder.pipeline.search.finding import Search

E = TypeVar("E", bound=Event)

_EVENTS_A_STORY = 100
_MOST_PERIODS = 24
_OUTLINE = (EVENT, SUB_EVENT_OF, HAPPENED_BEFORE)
_ARTICLE_COLUMNS = ("id", "title", "published", "published_at", "source", "url")
_FIELD_NAMES = {"start_date": "start", "end_date": "end"}

# A story lasts until a late part, such as a telethon after an earthquake, and no report gives that
# as its end.
_END_STATED = pl.col("date_asserted").fill_null(False) & ~(
    pl.col("has_parts") & (pl.col("start") < pl.col("end"))
)


def list_events(
    store: Store, wanted: EventFilter, order: Sort, limit: int | None, offset: int
) -> Listing[Event]:
    search = search_for(store, wanted.text)
    order = "popularity" if order == "relevance" and not search else order
    events = listed_events(store, wanted, (order, offset + limit) if limit else None, search)
    return _listed(store, rows_in_order(store, events, order, offset, limit), search)


def page_of_events(
    store: Store, wanted: EventFilter, order: AnyOrder, page: int, size: int
) -> EventPage:
    """Unless something is searched for, a story stands for its parts. Past the end is the end."""
    search = search_for(store, wanted.text)
    every = listed_events(store, replace(wanted, min_confidence=0), search=search)
    order = "popularity" if order == "relevance" and not search else order
    matches = events = every.filter(pl.col("confidence") >= wanted.min_confidence)
    if not wanted.has_subject:
        events = _topmost(store, events)
    if order == "involvement":
        events = with_involvement(store, events, find_entity(store, wanted.entity or "")["id"])
    start = min(page - 1, max(events.height - 1, 0) // size) * size
    return {
        "events": _listed(store, rows_in_order(store, events, order, start, size), search),
        "total": events.height,
        "doubtful": every.height - matches.height,
        "periods": _periods(matches["start_date"], wanted.period.since),
    }


def places_of_events(store: Store, wanted: EventFilter) -> Listing[EventPlace]:
    events = listed_events(store, wanted, search=search_for(store, wanted.text)).select(event="id")
    asserted: Where = {
        "asserted": [True],
        "role": ["place"],
        **if_few(store, EVENT, "event", events["event"]),
    }
    roles = store.read(PARTICIPATED_IN, ("entity", "event"), asserted)
    counts = roles.join(events, "event").group_by(id="entity").len("events")
    columns = [name for name in EventPlace.__annotations__ if name in ENTITY.columns]
    places = store.read(ENTITY, columns, {"id": counts["id"].to_list()}).drop_nulls("latitude")
    ranked = places.join(counts, "id").sort("events", "name", "id", descending=[True, False, False])
    return Listing.of(EventPlace, ranked)


def outline(store: Store, event_id: str) -> Listing[NestedEvent]:
    graph = EventGraph.read(store, [find_event(store, event_id)["id"]], (EVENT, SUB_EVENT_OF))
    events = _visible(graph, graph[EVENT]["id"])
    nesting = graph[SUB_EVENT_OF].filter(pl.col("whole").is_in(events["id"].implode()))
    events = events.join(nesting.select(id="part", parent="whole"), "id", "left")
    return Listing.of(NestedEvent, in_order(events, "date").rename(_FIELD_NAMES))


def is_withdrawn(store: Store, event_id: str) -> bool:
    former = store.read(FORMER_EVENT, ["successor"], {"id": [event_id]})["successor"].to_list()
    return (
        former == [None]
        or store.read(EVENT, ["hidden"], {"id": former or [event_id]})["hidden"].any()
    )


def top_stories(store: Store, count: int, parts: int) -> Listing[Story]:
    # A whole is at least as popular as its parts, so it is among these if one of them is.
    leading = listed_events(store, EventFilter(), ("popularity", count * _EVENTS_A_STORY))
    top = rows_in_order(store, _topmost(store, leading), "popularity", 0, count).head(count)
    return Listing(Story, (story(store, event_id, parts) for event_id in top["id"]))


def story(store: Store, event_id: str, parts: int | None) -> Story:
    event_id = find_event(store, event_id)["id"]
    graph = EventGraph.read(store, [event_id], _OUTLINE)
    own = _visible(graph, graph[SUB_EVENT_OF].filter(whole=event_id)["part"])
    main = in_order(own, "popularity").slice(0, parts)
    [event] = describe(store, graph[EVENT].filter(id=event_id), Event)
    return {
        **event,
        "parts": describe(store, in_order(main, "date"), Event),
        "more_parts": own.height - main.height,
        "chain": reconnect(graph[HAPPENED_BEFORE], set(main["id"])).rows(),
    }


def event_details(store: Store, event_id: str) -> EventDetails:
    """`articles` include those of its parts. `chain` has the links among its parts or siblings."""
    successors, event_id = dissolved_into(store, event_id), find_event(store, event_id)["id"]
    graph = EventGraph.read(store, [event_id], (*_OUTLINE, REPORTS))
    shown = {event_id, *graph[EVENT].filter(~pl.col("hidden"))["id"]}
    chain, nesting = reconnect(graph[HAPPENED_BEFORE], shown), graph[SUB_EVENT_OF]

    def related(ids: pl.Series) -> Listing[Event]:
        return describe(store, in_order(_visible(graph, ids), "date"), Event)

    [event] = describe(store, graph[EVENT].filter(id=event_id), Event)
    members = graph.shown_members.filter(event=event_id)
    reports = graph[REPORTS].join(members, "article", how="semi")
    articles = with_articles(store, reports)
    return {
        **event,
        "grounds": grounds_of(store, event_id),
        "dissolved_into": list(map(summaries(store, successors).__getitem__, successors)),
        "whole": next(iter(related(nesting.filter(part=event_id)["whole"])), None),
        "parts": related(nesting.filter(whole=event_id)["part"]),
        "earlier": related(chain.filter(later=event_id)["earlier"]),
        "later": related(chain.filter(earlier=event_id)["later"]),
        "chain": chain.rows(),
        "articles": Listing.of(Report, articles.sort("published", "published_at", "id")),
    }


def with_articles(store: Store, reports: pl.DataFrame) -> pl.DataFrame:
    """Rows of REPORTS, with the other fields of a `Report`."""
    articles = store.read(ARTICLE, _ARTICLE_COLUMNS, {"id": set(reports["article"])})
    return articles.join(reports, left_on="id", right_on="article")


def grounds_of(store: Store, event_id: str) -> Grounds:
    [stored] = store.read(EVENT, ["grounds"], {"id": [event_id]})["grounds"]
    claims = json.loads(stored or "{}").items()
    return {claim: {k: bits for k, bits in terms.items() if bits} for claim, terms in claims}


def summaries(
    store: Store, ids: Collection[str], *, hidden: bool = False
) -> dict[str, EventSummary]:
    """By id. Hidden events are left out unless asked for."""
    fields = {*EventSummary.__annotations__, "hidden"}
    columns = [name for name in EVENT.columns if _FIELD_NAMES.get(name, name) in fields]
    events = store.read(EVENT, columns, {"id": ids}).filter(hidden | ~pl.col("hidden"))
    return {event["id"]: event for event in Listing.of(EventSummary, events.rename(_FIELD_NAMES))}


def describe(
    store: Store, events: pl.DataFrame, kind: type[E], *, sentences: bool = True
) -> Listing[E]:
    """Rows of EVENT as records. What `kind` has beyond an `Event` comes from further columns."""
    ids = events["id"].to_list()

    def candidates(table: Table) -> pl.DataFrame:
        columns = [name for name in table.columns if sentences or name != "sentence"]
        rows = store.read(table, columns, {"event": ids})
        return rows if sentences else table.conform(rows.with_columns(sentence=None))

    types = candidates(HAS_TYPE)
    synsets = store.read(EVENT_TYPE, ["id", "name"], {"id": set(types["type"])})
    types = best_first(types.join(synsets, left_on="type", right_on="id"))
    roles = candidates(PARTICIPATED_IN).rename({"entity": "id"})
    entities = store.read(ENTITY, ["id", "name", "kind"], {"id": set(roles["id"])})
    roles = entities.join(roles, on="id").sort(-pl.col("involvement"), "name", "id")
    types_of = grouped(
        types.rename({"type": "wordnet"}).select(
            "event", "wordnet", "name", "score", *Candidate.__annotations__
        ),
        "event",
    )
    roles_in = grouped(roles, "event")

    if "parent" not in events.columns:
        parents = store.read(SUB_EVENT_OF, where={"part": ids}).select(id="part", parent="whole")
        events = events.join(parents.unique("id"), on="id", how="left", maintain_order="left")
    wholes = store.read(SUB_EVENT_OF, ["whole"], {"whole": ids})["whole"]
    events = events.rename(_FIELD_NAMES).with_columns(
        has_parts=pl.col("id").is_in(wholes.implode())
    )
    events = events.with_columns(
        end_stated=_END_STATED,
        date_certain=_END_STATED & pl.col("date_precision").eq_missing("day"),
        types=None,
        participants=None,
    )
    records = Listing.of(kind, events)
    for event in records:
        event["types"], event["participants"] = types_of[event["id"]], roles_in[event["id"]]
    return records


def grouped(rows: pl.DataFrame, key: str) -> defaultdict[str, list[Any]]:
    """The rows, in order, by the value of one column, which they lose."""
    groups = defaultdict(list)
    for row in rows.iter_rows(named=True):
        groups[row.pop(key)].append(row)
    return groups


def _listed(store: Store, events: pl.DataFrame, search: "Search | None") -> Listing[Event]:
    if not search:
        return describe(store, events, Event)
    found = describe(store, events.with_columns(match=None), FoundEvent)
    for event, match in zip(found, search.matches(events), strict=True):
        event["match"] = match
    return cast(Listing[Event], found)


def _topmost(store: Store, events: pl.DataFrame) -> pl.DataFrame:
    nested = store.read(SUB_EVENT_OF, where=if_few(store, EVENT, "whole", events["id"]))
    nested = nested.join(events, left_on="whole", right_on="id", how="semi")
    return events.join(nested, left_on="id", right_on="part", how="anti")


def _periods(starts: pl.Series, since: date | None) -> list[str]:
    starts = starts.filter(starts >= (since or date.min))
    for unit, length in (("1y", 4), ("1mo", 7)):
        counts = dict(starts.dt.truncate(unit).value_counts().rows())
        if len(counts) > 1:
            fullest = sorted(counts, key=lambda day: (-counts[day], day))[:_MOST_PERIODS]
            return [str(day)[:length] for day in sorted(fullest)]
    return []


def _visible(graph: EventGraph, ids: pl.Series) -> pl.DataFrame:
    return graph[EVENT].filter(pl.col("id").is_in(ids.implode()), ~pl.col("hidden"))
