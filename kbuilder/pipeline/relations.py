"""Stored relations and clusters as records, with the events behind them."""

from collections import Counter
from collections.abc import Collection, Sequence

import polars as pl

from kbuilder.periods import Period
from kbuilder.pipeline.events.listing import grouped, summaries
from kbuilder.pipeline.lookup import find_entity, require_build
from kbuilder.records import Cluster, EntitySummary, Listing, Relation
from kbuilder.store import Store
from kbuilder.store.schema import CLUSTER, DYNAMIC_RELATION, ENTITY, MEMBER_OF, REPORTS, SUPPORTS


def list_relations(
    store: Store,
    entities: Sequence[str],
    period: Period,
    limit: int,
    among: Collection[str] | None = None,
) -> Listing[Relation]:
    """The best supported first, and those of a pair in the order of time.

    `entities` are up to two names or ids. The one asked for comes first in each relation.
    """
    require_build(store)
    ids = [find_entity(store, name)["id"] for name in entities]
    weight = pl.col("strength") * pl.col("articles").list.len()
    rows = (
        _relations_of(store, ids, among)
        .filter(period.meets())
        .sort(-weight, "start_date", "first", "second")
        .slice(0, limit or None)
    )
    if len(ids) == 2:
        rows = rows.sort("start_date")
    named = _entities(store, {*rows["first"], *rows["second"]})
    supporting = set(rows["articles"].explode())
    reported = dict(store.read(REPORTS, ("article", "event"), {"article": supporting}).rows())
    events = summaries(store, set(reported.values()))
    relations = Listing.of(Relation, rows.with_columns(events=None))
    for relation, (first, second) in zip(relations, rows["first", "second"].rows(), strict=True):
        counts = Counter(reported.get(article) for article in relation["articles"])
        relation["first"], relation["second"] = named[first], named[second]
        relation["events"] = [events[id] for id, _ in counts.most_common() if id in events]
    return relations


def list_clusters(store: Store, entity: str | None, period: Period, limit: int) -> Listing[Cluster]:
    """The most popular first."""
    require_build(store)
    where = None
    if entity:
        held = store.read(MEMBER_OF, ("cluster",), {"entity": [find_entity(store, entity)["id"]]})
        where = {"id": held["cluster"].to_list()}
    rows = (
        store.read(CLUSTER, where=where)
        .filter(period.meets())
        .sort(-pl.col("popularity"), "start_date", "id")
        .slice(0, limit or None)
    )
    chosen = {"cluster": rows["id"].to_list()}
    members, supports = store.read(MEMBER_OF, where=chosen), store.read(SUPPORTS, where=chosen)
    entities = store.read(ENTITY, ("id", "name", "kind"), {"id": set(members["entity"])})
    members = entities.join(members, left_on="id", right_on="entity")
    members_of = grouped(members.sort(-pl.col("involvement"), "id"), "cluster")
    events, supported = summaries(store, set(supports["event"])), grouped(supports, "cluster")
    clusters = Listing.of(Cluster, rows.with_columns(entities=None, events=None))
    for cluster in clusters:
        shown = (events[row["event"]] for row in supported[cluster["id"]] if row["event"] in events)
        cluster["entities"] = members_of[cluster["id"]]
        cluster["events"] = sorted(shown, key=lambda event: -event["popularity"])
    return clusters


def _relations_of(store: Store, ids: list[str], among: Collection[str] | None) -> pl.DataFrame:
    where = {} if among is None else {"first": among, "second": among}
    if not ids:
        return store.read(DYNAMIC_RELATION, where=where)
    forward = store.read(DYNAMIC_RELATION, where=where | {"first": ids[:1]})
    backward = store.read(DYNAMIC_RELATION, where=where | {"second": ids[:1]})
    rows = pl.concat([forward, backward.with_columns(first="second", second="first")])
    return rows.filter(pl.col("second") == ids[1]) if ids[1:] else rows


def _entities(store: Store, ids: Collection[str]) -> dict[str, EntitySummary]:
    rows = store.read(ENTITY, ("id", "name", "kind"), {"id": ids})
    return {entity["id"]: entity for entity in Listing.of(EntitySummary, rows)}
