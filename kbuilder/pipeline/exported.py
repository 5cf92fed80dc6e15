"""Which things an export has: all of them, or which of some, by reading only around those."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import polars as pl

from kbuilder.core.graphs import reachable
from kbuilder.export.pruning import Structure, prune, top_tenth
from kbuilder.pipeline.approved import accepted_nesting, approved_only
from kbuilder.pipeline.event_graph import OWNERS, events_of, with_parts, with_wholes
from kbuilder.pipeline.events.selection import EventFilter, conditions
from kbuilder.store.protocol import Store, Where
from kbuilder.store.schema import (
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    MEMBER_OF,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
    SUBCLASS_OF,
    SUPPORTS,
)
from kbuilder.store.table import Table

Ids = Collection[str]

_GROWTH = 8  # of the number of references that are followed in each round


@dataclass(frozen=True)
class Part:
    """Things to describe. The first five count only if they are exported."""

    events: Ids = ()
    articles: Ids = ()
    relations: Collection[tuple[str, str, date]] = ()
    clusters: Ids = ()
    former: Ids = ()  # ids that events once had
    entities: Ids = field(default=(), kw_only=True)
    types: Ids = field(default=(), kw_only=True)
    builds: Ids = field(default=(), kw_only=True)


class Exported:
    """Use it inside `store.reading()`. Each method that takes ids gives the exported ones."""

    def __init__(
        self, store: Store, wanted: EventFilter, *, tenth: bool, approved: bool, new: bool
    ) -> None:
        """`new` is for an export of what lists lack. The caller `restrict`s its events."""
        accepted = None
        if approved:  # without its links, a known event would pass for a new one
            store, accepted = approved_only(store, keeps_links=new)
        self.store, self._approved, self._period = store, approved, wanted.period
        self._where = conditions(store, wanted, within=accepted)
        # The events that the filters name one by one, if they do
        self.named: set[str] | None = self._where.pop("id", None)
        if tenth:
            self.restrict(top_tenth(store.read(EVENT, ("id", "bits"), {"hidden": [False]}))["id"])
        # Relations and clusters stand without events, so a low confidence does not remove them.
        self._by_subject = wanted.has_subject or tenth or new
        self.has_tombstones = not (self._by_subject or wanted.since or wanted.until)
        self._held: _Stories | None = None

    def restrict(self, events: Iterable[str]) -> None:
        """Leave out all others. Call it before any question."""
        self.named = set(events) if self.named is None else self.named.intersection(events)

    def hold(self, events: Ids | None) -> Structure:
        """Keep the stories of these events, or all, so that no later question reads them again."""
        self._held = self._stories(events)
        return self._held.structure

    def structure(self, events: Ids, articles: Ids) -> Structure:
        """That of the stories of these events and articles, and perhaps of others."""
        return self._stories({*events, *self._homes(articles)}).structure

    def events(self, ids: Ids) -> set[str]:
        return self._stories(ids).events.intersection(ids)

    def articles(self, ids: Ids) -> set[str]:
        return self._stories(self._homes(ids)).articles.intersection(ids)

    def relations(self, where: Where | None) -> Iterator[pl.DataFrame]:
        """Rows in which `reports` counts the supporting articles, and `articles` are exported."""
        for batch in self.store.scan(DYNAMIC_RELATION, where=where):
            rows = batch.filter(self._period.meets()).with_columns(pl.col("articles").fill_null([]))
            shown = list(self.articles(set(rows["articles"].explode().drop_nulls())))
            cited = pl.col("articles").list
            rows = rows.with_columns(
                reports=cited.len(), articles=cited.filter(pl.element().is_in(shown)).list.sort()
            )
            yield rows.filter(cited.len() > 0) if self._by_subject else rows

    def clusters(self, ids: Ids | None) -> pl.DataFrame:
        """Rows, each with the exported `events` that it supports."""
        rows = self.store.read(CLUSTER, where=by("id", ids)).filter(self._period.meets())
        supports = self.store.read(SUPPORTS, where=by("cluster", ids))
        shown = supports.filter(pl.col("event").is_in(list(self.events(set(supports["event"])))))
        events = shown.group_by(id="cluster").agg(events=pl.col("event").sort())
        rows = rows.join(events, "id", "inner" if self._by_subject else "left")
        return rows.with_columns(pl.col("events").fill_null([]))

    def entities(self, ids: Ids) -> set[str]:
        """Those that a cluster, a relation or an event refers to. The cheaper are asked first."""
        members = self.store.read(MEMBER_OF, MEMBER_OF.key, {"entity": ids})
        found = _leading_to(members, lambda clusters: set(self.clusters(clusters)["id"]))
        for end in DYNAMIC_RELATION.ends:
            for rows in self.relations({end: set(ids) - found}):
                found.update(rows[end])
        roles = self.store.read(PARTICIPATED_IN, PARTICIPATED_IN.key, {"entity": set(ids) - found})
        return found | _leading_to(roles, self.events)

    def regions(self, iris: Ids) -> set[str]:
        """Those that lie around an exported place."""
        if not iris:
            return set()
        places = self.store.read(ENTITY, ("region_iris", "id"), {"kind": ["place"]})
        around = places.explode("region_iris").filter(pl.col("region_iris").is_in(list(iris)))
        return _leading_to(around, self.entities)

    def types(self, ids: Ids) -> set[str]:
        """Those that an event has, or that are above one. The narrower are asked only in need."""
        found: set[str] = set()
        asked, next_ = set(), set(ids)
        while next_:
            typed = self.store.read(HAS_TYPE, ("type", "event"), {"type": next_})
            found |= self.with_ancestors(_leading_to(typed, self.events))
            asked |= next_
            below = self.store.read(SUBCLASS_OF, where={"parent": next_ - found})
            next_ = set(below["type"]) - asked
        return found.intersection(ids)

    def builds(self, ids: Ids) -> set[str]:
        def is_named(build: str) -> bool:
            batches = self.store.scan(EVENT, ("build", "id"), {"build": [build]})
            return any(_leading_to(batch, self.events) for batch in batches)

        return set(filter(is_named, ids))

    def with_ancestors(self, types: Ids) -> set[str]:
        return reachable(types, lambda some: (up for one in some for up in self.parents[one]))

    @cached_property
    def parents(self) -> Mapping[str, list[str]]:
        """By type."""
        parents = defaultdict(list)
        for kind, parent in self.store.read(SUBCLASS_OF).iter_rows():
            parents[kind].append(parent)
        return parents

    def _homes(self, articles: Ids) -> set[str]:
        if self._held and self._held.within is None:
            return set()
        return events_of(self.store, articles)

    def _stories(self, events: Ids | None) -> "_Stories":
        if self._held and self._held.covers(events):
            return self._held
        store = self.store
        ids = None if events is None else with_parts(store, with_wholes(store, events))

        def read(table: Table, *columns: str) -> pl.DataFrame:
            return store.read(table, columns or None, by(OWNERS[table], ids))

        every = read(EVENT, "id", "hidden")
        full = Structure(
            every["id"].to_list(), read(SUB_EVENT_OF), read(REPORTS), read(HAPPENED_BEFORE)
        )
        named = ids if self.named is None else self.named if ids is None else ids & self.named
        chosen = store.read(EVENT, ["id"], self._where | by("id", named))["id"]
        kept = prune(full, chosen.to_list(), every.filter("hidden")["id"].to_list())
        if self._approved:
            kept = kept._replace(nesting=accepted_nesting(store, kept.nesting))
        return _Stories(ids, kept)


@dataclass(frozen=True)
class _Stories:
    within: set[str] | None  # their events, exported or not; None for all
    structure: Structure

    def covers(self, events: Ids | None) -> bool:
        return self.within is None or (events is not None and self.within.issuperset(events))

    @cached_property
    def events(self) -> set[str]:
        return set(self.structure.events)

    @cached_property
    def articles(self) -> set[str]:
        return set(self.structure.reports["article"])


def by(column: str, ids: Ids | None) -> dict[str, Ids]:
    """The filter for these ids, or for all."""
    return {} if ids is None else {column: ids}


def _leading_to(pairs: pl.DataFrame, exported: Callable[[Ids], set[str]]) -> set[str]:
    """The first column's values that stand beside something exported. One such is enough."""
    own, other = pairs.columns
    found: set[str] = set()
    most = 1
    while pairs.height:
        is_early = pl.int_range(pl.len()).over(own) < most
        tried = pairs.filter(is_early)
        found.update(tried.filter(pl.col(other).is_in(list(exported(set(tried[other])))))[own])
        pairs, most = pairs.filter(~is_early, ~pl.col(own).is_in(list(found))), most * _GROWTH
    return found
