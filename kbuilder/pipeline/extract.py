"""An export, or a part of it, as streams of records that every format shares.

The ids that join things are held in memory, and everything else is read in batches. No stream's
order depends on the store.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from kbuilder.export.content import ExportedEvent, Row
from kbuilder.export.pruning import Structure
from kbuilder.pipeline.events.listing import describe, grouped
from kbuilder.pipeline.exported import Exported, Ids, Part, by
from kbuilder.store.protocol import Store
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    FORMER_EVENT,
    HAS_TYPE,
    MEMBER_OF,
    MENTIONS,
    PARTICIPATED_IN,
)
from kbuilder.store.table import Table

BATCH = 2_000

_ORDER = ("start_date", "end_date", "name", "id")


@dataclass(frozen=True)
class Extract:
    """Read it inside `store.reading()`. A part has its records as the whole has them."""

    exported: Exported
    part: Part | None
    text: bool
    evidence: bool  # whether events keep the sentences that support their facts
    mentions: bool

    def __post_init__(self) -> None:
        if not self.part:
            self.exported.hold(None)

    @property
    def store(self) -> Store:
        return self.exported.store

    def events(self) -> Iterator[ExportedEvent]:
        """In order of time."""
        columns = [name for name in EVENT.columns if name != "grounds"]
        for batch in self._events.iter_slices(BATCH):
            rows = self.store.read(EVENT, columns, {"id": batch["id"].to_list()})
            central = {"id": batch["central"].drop_nulls().to_list()}
            languages = self.store.read(ARTICLE, ("id", "language"), central)
            rows = batch.join(rows, "id", maintain_order="left").join(
                languages.rename({"id": "central"}), "central", "left", maintain_order="left"
            )
            rows = rows.with_columns(
                pl.col("keywords").fill_null([]),
                date_sentence=pl.when(self.evidence).then("date_sentence"),
            )
            yield from describe(self.store, rows, ExportedEvent, sentences=self.evidence)

    def articles(self) -> Iterator[Row]:
        """Each with its `event`, and with `mentions`, which is empty unless they were asked for."""
        columns = [name for name in ARTICLE.columns if self.text or name != "text"]
        for batch in self._reports.rename({"article": "id"}).iter_slices(BATCH):
            ids = batch["id"].to_list()
            asked = {"article": ids if self.mentions else []}
            mentions = grouped(self.store.read(MENTIONS, ("article", "entity"), asked), "article")
            originals = self.exported.articles(set(batch["copy_of"].drop_nulls()))
            rows = self.store.read(ARTICLE, columns, {"id": ids})
            for article in rows.join(batch, "id", maintain_order="left").iter_rows(named=True):
                article["mentions"] = [row["entity"] for row in mentions[article["id"]]]
                if article["copy_of"] not in originals:
                    article["copy_of"] = None
                yield article

    def entities(self) -> Iterator[Row]:
        return self._rows(ENTITY, self.part.entities if self.part else self.entities_in_use())

    def types(self) -> Iterator[Row]:
        """Each with its `parents`."""
        for kind in self._rows(EVENT_TYPE, self.part.types if self.part else self.types_in_use()):
            yield kind | {"parents": self.exported.parents[kind["id"]]}

    def lemmas(self) -> Mapping[str, str]:
        rows = self.store.read(EVENT_TYPE).select("id", pl.col("lemmas").list.first())
        return dict(rows.iter_rows())

    def relations(self) -> Iterator[Row]:
        """`reports` counts all the supporting articles, and `articles` lists the exported ones."""
        for batch in self._relations():
            yield from batch.iter_rows(named=True)

    def clusters(self) -> Iterator[Row]:
        """Each with its `members` and the `events` that it supports."""
        for batch in self._clusters.iter_slices(BATCH):
            own = {"cluster": batch["id"].to_list()}
            members = grouped(self.store.read(MEMBER_OF, where=own), "cluster")
            for cluster in batch.iter_rows(named=True):
                yield cluster | {"members": members[cluster["id"]]}

    def builds(self) -> Iterator[Row]:
        return self._rows(BUILD, self.part.builds if self.part else self.builds_in_use())

    def withdrawn(self) -> list[str]:
        """Ids that events once had, and that no event inherited."""
        gone = self._former.filter(pl.col("successor").is_null(), self.exported.has_tombstones)
        return gone["id"].to_list()

    def dissolutions(self) -> list[tuple[str, str]]:
        """Each id whose event has dissolved, with each exported event that took reports of it."""
        rows = self._former.explode("dissolved_into").drop_nulls()
        shown = list(self.exported.events({*rows["successor"], *rows["dissolved_into"]}))
        rows = rows.filter(pl.all_horizontal(pl.col("successor", "dissolved_into").is_in(shown)))
        return sorted(rows["id", "dissolved_into"].rows())

    @cached_property
    def event_ids(self) -> list[str]:
        return sorted(self.exported.events(self.part.events)) if self.part else self._stories.events

    def entities_in_use(self) -> set[str]:
        """Those that its other records refer to."""
        ids = self._values(PARTICIPATED_IN, "entity", "event", self.event_ids)
        ids |= self._values(MEMBER_OF, "entity", "cluster", self._clusters["id"].to_list())
        for batch in self._relations():
            ids.update(batch["first"], batch["second"])
        if self.mentions:
            ids |= self._values(MENTIONS, "entity", "article", self._reports["article"].to_list())
        return ids

    def types_in_use(self) -> set[str]:
        """Its events' types, and all their ancestors."""
        return self.exported.with_ancestors(self._values(HAS_TYPE, "type", "event", self.event_ids))

    def builds_in_use(self) -> set[str]:
        return self._values(EVENT, "build", "id", self.event_ids)

    @cached_property
    def _stories(self) -> Structure:
        part = self.part or Part()
        return self.exported.structure(part.events, part.articles)

    @cached_property
    def _reports(self) -> pl.DataFrame:
        reports = self._stories.reports.sort("article")
        return (
            reports.filter(pl.col("article").is_in(list(self.part.articles)))
            if self.part
            else reports
        )

    @cached_property
    def _former(self) -> pl.DataFrame:
        return self.store.read(
            FORMER_EVENT, where=by("id", self.part.former if self.part else None)
        )

    @cached_property
    def _events(self) -> pl.DataFrame:
        """The ids in order, with the ids that each refers to."""
        _, nesting, reports, chains = self._stories
        events = self.store.read(EVENT, _ORDER, {"id": self.event_ids}).sort(_ORDER).select("id")
        former = self.store.read(
            FORMER_EVENT, where=by("successor", self.event_ids if self.part else None)
        )
        lists = {
            "before": chains.select(id="earlier", before="later"),
            "after": chains.select(id="later", after="earlier"),
            "parts": nesting.select(id="whole", parts="part"),
            "articles": reports.select(id="event", articles="article"),
            "former_ids": former.select(id="successor", former_ids="id"),
        }
        # An event's name is in the language of its most central report.
        central = reports.sort(-pl.col("centrality"), "article", nulls_last=True)
        columns = (
            nesting.select(id="part", parent="whole"),
            central.unique("event", keep="first").select(id="event", central="article"),
            *(pairs.group_by("id").agg(pl.col(name).sort()) for name, pairs in lists.items()),
        )
        for column in columns:
            events = events.join(column, "id", "left", maintain_order="left")
        return events.with_columns(pl.col(*lists).fill_null([]))

    def _relations(self) -> Iterator[pl.DataFrame]:
        if not self.part:
            return self.exported.relations(None)
        key = DYNAMIC_RELATION.key
        kinds = {name: DYNAMIC_RELATION.columns[name] for name in key}
        keys = pl.DataFrame(list(self.part.relations), kinds, orient="row")
        batches = self.exported.relations({name: set(keys[name]) for name in key})
        return (rows.join(keys, key, "semi", maintain_order="left") for rows in batches)

    @cached_property
    def _clusters(self) -> pl.DataFrame:
        return self.exported.clusters(self.part.clusters if self.part else None).sort(
            "start_date", "id"
        )

    def _rows(self, table: Table, ids: Ids) -> Iterator[Row]:
        for some in _batches(sorted(ids)):
            yield from self.store.read(table, where={"id": some}).iter_rows(named=True)

    def _values(self, table: Table, column: str, key: str, ids: Sequence[str]) -> set[str]:
        """Those of a column, in the rows whose `key` is one of the ids."""
        found: set[str] = set()
        for some in _batches(ids):
            found.update(self.store.read(table, [column], {key: some})[column].drop_nulls())
        return found


def _batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
