"""Events as plain data, for listings and pages."""

from collections import defaultdict
from typing import Any

import polars as pl

from kbuilder.core.graphs import reconnect
from kbuilder.pipeline.events.graph import EventGraph
from kbuilder.pipeline.events.selection import (
    EventFilter,
    Order,
    best_first,
    in_order,
    select_events,
)
from kbuilder.pipeline.lookup import find_event
from kbuilder.store import Store
from kbuilder.store.schema import (
    ARTICLE,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
)

Event = dict[str, Any]

_EVENTS_A_STORY = 100
_OUTLINE = (EVENT, SUB_EVENT_OF, HAPPENED_BEFORE)
_ARTICLE_COLUMNS = ("id", "title", "published", "published_at", "source", "url")


def list_events(
    store: Store, wanted: EventFilter, order: Order = "popularity", limit: int | None = None
) -> list[Event]:
    with store.reading():
        events = in_order(select_events(store, wanted, (order, limit) if limit else None), order)
        return describe(store, events.head(limit) if limit else events)


def top_stories(store: Store, stories: int, parts: int) -> list[Event]:
    """The most popular events that are part of no other, each with its main `parts` by date.

    A part says whether it `follows` the one listed before it.
    """
    with store.reading():
        # A whole is at least as popular as its parts, so it is among these if one of them is.
        leading = select_events(store, EventFilter(), ("popularity", stories * _EVENTS_A_STORY))
        events = in_order(leading, "popularity")
        nested = store.read(SUB_EVENT_OF, where={"part": events["id"].to_list()})
        nested = nested.join(events, left_on="whole", right_on="id", how="semi")
        top = events.join(nested, left_on="id", right_on="part", how="anti", maintain_order="left")
        found = describe(store, top.head(stories))
        for story in found:
            graph = EventGraph.read(store, [story["id"]], _OUTLINE)
            own = graph[SUB_EVENT_OF].filter(whole=story["id"])["part"]
            main = in_order(_visible(graph, own), "popularity").head(parts)
            links = set(reconnect(graph[HAPPENED_BEFORE], set(main["id"])).rows())
            story["parts"] = describe(store, in_order(main, "date"))
            story["more_parts"] = len(_visible(graph, own)) - len(main)
            previous = None
            for part in story["parts"]:
                part["follows"], previous = (previous, part["id"]) in links, part["id"]
        return found


def event_details(store: Store, event_id: str) -> Event:
    """An event with its `whole`, `parts`, direct neighbours `earlier` and `later`, and `articles`.

    The articles include those of its parts. `chain` has the links among its parts or siblings.
    """
    with store.reading():
        event_id = find_event(store, event_id)["id"]
        graph = EventGraph.read(store, [event_id], (*_OUTLINE, REPORTS))
        shown = {event_id, *graph[EVENT].filter(~pl.col("hidden"))["id"]}
        chain, nesting = reconnect(graph[HAPPENED_BEFORE], shown), graph[SUB_EVENT_OF]
        related = {
            "whole": nesting.filter(part=event_id)["whole"],
            "parts": nesting.filter(whole=event_id)["part"],
            "earlier": chain.filter(later=event_id)["earlier"],
            "later": chain.filter(earlier=event_id)["later"],
        }
        [event] = describe(store, graph[EVENT].filter(id=event_id))
        for name, ids in related.items():
            event[name] = describe(store, in_order(_visible(graph, ids), "date"))
        members = graph.shown_members.filter(event=event_id)
        reports = graph[REPORTS].join(members, "article", how="semi")
        articles = store.read(ARTICLE, _ARTICLE_COLUMNS, {"id": reports["article"].to_list()})
        articles = articles.join(reports, left_on="id", right_on="article")
        return event | {
            "whole": next(iter(event["whole"]), None),
            "chain": chain.rows(),
            "articles": articles.sort("published", "published_at", "id").to_dicts(),
        }


def describe(store: Store, events: pl.DataFrame) -> list[Event]:
    """Rows of EVENT with their `parent`, `types` and `participants`, named as in JSON Lines."""
    ids = events["id"].to_list()
    parents = dict(store.read(SUB_EVENT_OF, where={"part": ids}).iter_rows())
    types = store.read(HAS_TYPE, where={"event": ids})
    synsets = store.read(EVENT_TYPE, ["id", "name"], {"id": set(types["type"])})
    types = best_first(types.join(synsets, left_on="type", right_on="id"))
    roles = store.read(PARTICIPATED_IN, where={"event": ids}).rename({"entity": "id"})
    entities = store.read(ENTITY, ["id", "name", "kind"], {"id": set(roles["id"])})
    roles = entities.join(roles, on="id").sort(-pl.col("involvement"), "name", "id")
    types_of, roles_in = _by_event(types.rename({"type": "wordnet"})), _by_event(roles)
    return [
        event
        | {
            "parent": parents.get(event["id"]),
            "types": types_of[event["id"]],
            "participants": roles_in[event["id"]],
        }
        for event in events.rename({"start_date": "start", "end_date": "end"}).to_dicts()
    ]


def _visible(graph: EventGraph, ids: pl.Series) -> pl.DataFrame:
    return graph[EVENT].filter(pl.col("id").is_in(ids.implode()), ~pl.col("hidden"))


def _by_event(rows: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in rows.to_dicts():
        grouped[row.pop("event")].append(row)
    return grouped
