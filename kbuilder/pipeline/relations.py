"""Stored relations and clusters as plain data, with the events behind them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

import polars as pl

from kbuilder.pipeline.lookup import find_entity, require_build
from kbuilder.store import Store
from kbuilder.store.schema import (
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    MEMBER_OF,
    REPORTS,
    SUPPORTS,
)

Record = dict[str, Any]

_EVENT_COLUMNS = ("id", "name", "start_date", "end_date", "confidence", "popularity")


def list_relations(
    store: Store,
    entity: str | None = None,
    other: str | None = None,
    since: date | None = None,
    until: date | None = None,
    limit: int = 0,
) -> list[Record]:
    """Relations, the best supported first; those of a pair in the order of time.

    `entity` and `other` are names or ids. The one asked for comes first in each relation.
    """
    require_build(store)
    ids = [find_entity(store, name)["id"] for name in (entity, other) if name]
    weight = pl.col("strength") * pl.col("articles").list.len()
    rows = (
        _relations_of(store, ids)
        .filter(overlapping(since, until))
        .sort(-weight, "start_date", "first", "second")
        .slice(0, limit or None)
    )
    if len(ids) == 2:
        rows = rows.sort("start_date")
    entities = _entities(store, {*rows["first"], *rows["second"]})
    supporting = set(rows["articles"].explode())
    reported = dict(store.read(REPORTS, ("article", "event"), {"article": supporting}).rows())
    events = visible_events(store, set(reported.values()))
    relations = rows.to_dicts()
    for relation in relations:
        counts = Counter(reported.get(article) for article in relation["articles"])
        relation["first"] = entities[relation["first"]]
        relation["second"] = entities[relation["second"]]
        relation["events"] = [events[id] for id, _ in counts.most_common() if id in events]
    return relations


def list_clusters(
    store: Store,
    entity: str | None = None,
    since: date | None = None,
    until: date | None = None,
    limit: int = 0,
) -> list[Record]:
    """Clusters, the most popular first, each with its entities and the events that it supports."""
    require_build(store)
    where = None
    if entity:
        held = store.read(MEMBER_OF, ("cluster",), {"entity": [find_entity(store, entity)["id"]]})
        where = {"id": held["cluster"].to_list()}
    rows = (
        store.read(CLUSTER, where=where)
        .filter(overlapping(since, until))
        .sort(-pl.col("popularity"), "start_date", "id")
        .slice(0, limit or None)
    )
    chosen = {"cluster": rows["id"].to_list()}
    members, supports = store.read(MEMBER_OF, where=chosen), store.read(SUPPORTS, where=chosen)
    entities = _entities(store, set(members["entity"]))
    members_of, supported = defaultdict(list), defaultdict(list)
    for id, cluster, involvement in members.sort(-pl.col("involvement"), "entity").rows():
        members_of[cluster].append(entities[id] | {"involvement": involvement})
    events = visible_events(store, set(supports["event"]))
    for cluster, id in supports.rows():
        if id in events:
            supported[cluster].append(events[id])
    return [
        cluster
        | {
            "entities": members_of[cluster["id"]],
            "events": sorted(supported[cluster["id"]], key=lambda event: -event["popularity"]),
        }
        for cluster in rows.to_dicts()
    ]


def visible_events(store: Store, ids: Collection[str]) -> dict[str, Record]:
    """A summary of each of these events that the user has not hidden."""
    rows = store.read(EVENT, (*_EVENT_COLUMNS, "hidden"), {"id": ids})
    return {row["id"]: row for row in rows.filter(~pl.col("hidden")).drop("hidden").to_dicts()}


def overlapping(since: date | None, until: date | None) -> pl.Expr:
    """Whether a row's period meets this one, which may be open at either end."""
    return (pl.col("end_date") >= (since or date.min)) & (
        pl.col("start_date") <= (until or date.max)
    )


def _relations_of(store: Store, ids: list[str]) -> pl.DataFrame:
    if not ids:
        return store.read(DYNAMIC_RELATION)
    forward = store.read(DYNAMIC_RELATION, where={"first": ids[:1]})
    backward = store.read(DYNAMIC_RELATION, where={"second": ids[:1]})
    rows = pl.concat([forward, backward.with_columns(first="second", second="first")])
    return rows.filter(pl.col("second") == ids[1]) if ids[1:] else rows


def _entities(store: Store, ids: Collection[str]) -> dict[str, Record]:
    rows = store.read(ENTITY, ("id", "name", "kind"), {"id": ids})
    return {row["id"]: row for row in rows.to_dicts()}
