"""Stored relations and clusters as records, with the events behind them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import polars as pl

from kbuilder.periods import Period
from kbuilder.pipeline.events.listing import grouped, summaries
from kbuilder.pipeline.lookup import find_entity, require_build
from kbuilder.records import Cluster, EntitySummary, Listing, Relation, RelationPage
from kbuilder.store import Store
from kbuilder.store.protocol import AsLongAs, AtLeast, AtMost, Bound
from kbuilder.store.schema import CLUSTER, DYNAMIC_RELATION, ENTITY, MEMBER_OF, REPORTS, SUPPORTS

_WEIGHT = pl.col("strength") * pl.col("articles").list.len()
_MANY_ARTICLES = 20
_CLOSEST = 12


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
    if limit and not ids and among is None:
        rows = _heaviest(store, period, limit)
    else:
        rows = _relations_of(store, ids, among).filter(period.meets())
    rows = _in_order(rows).slice(0, limit or None)
    return _listed(store, rows.sort("start_date") if len(ids) == 2 else rows)


def page_of_relations(
    store: Store, entity: str, period: Period, page: int, size: int
) -> RelationPage:
    """Past the end is the end."""
    require_build(store)
    rows = _relations_of(store, [find_entity(store, entity)["id"]], None)
    rows = _in_order(rows.filter(period.meets()))
    weights = rows.group_by("second", maintain_order=True).agg(weight=_WEIGHT.sum())
    closest = weights.sort("weight", descending=True, maintain_order=True).head(_CLOSEST)
    named = _entities(store, set(closest["second"]))
    start = min(page - 1, max(rows.height - 1, 0) // size) * size
    return {
        "relations": _listed(store, rows.slice(start, size)),
        "total": rows.height,
        "closest": [(named[other], weight) for other, weight in closest.rows()],
    }


def _in_order(relations: pl.DataFrame) -> pl.DataFrame:
    return relations.sort(-_WEIGHT, "start_date", "first", "second")


def _heaviest(store: Store, period: Period, count: int) -> pl.DataFrame:
    """Rows among which the heaviest are. One with few articles is so only if it is very strong."""
    during, least = _during(period), _MANY_ARTICLES
    while True:
        rows = store.read(DYNAMIC_RELATION, where=during | {"articles": AsLongAs(least)})
        if not least:
            return rows
        if rows.height >= count:
            lightest = rows.select(_WEIGHT.top_k(count).min()).item()
            strong = during | {"strength": AtLeast(lightest / least)}
            rest = store.read(DYNAMIC_RELATION, where=strong)
            return pl.concat([rows, rest]).unique(DYNAMIC_RELATION.key)
        least //= 5


def _during(period: Period) -> dict[str, Bound]:
    since: dict[str, Bound] = {"end_date": AtLeast(period.since)} if period.since else {}
    return since | {"start_date": AtMost(period.until)} if period.until else since


def _listed(store: Store, rows: pl.DataFrame) -> Listing[Relation]:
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
    where: dict[str, Any] = _during(period)
    if entity:
        held = store.read(MEMBER_OF, ("cluster",), {"entity": [find_entity(store, entity)["id"]]})
        where["id"] = held["cluster"].to_list()
    ranked = store.read(CLUSTER, ("id", "popularity", "start_date"), where)
    ids = ranked.sort(-pl.col("popularity"), "start_date", "id").slice(0, limit or None)["id"]
    rows = store.read(CLUSTER, where={"id": ids.to_list()})
    rows = ids.to_frame().join(rows, "id", maintain_order="left")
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
