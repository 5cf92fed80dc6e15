"""The exported part of a knowledge base, as streams of records that every format shares.

Events and the ids that join things are held in memory; everything else is read in batches. Each
stream is sorted here, so that its order does not depend on the store.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from kbuilder.core.graphs import reachable
from kbuilder.export.content import ExportedEvent, Row
from kbuilder.export.pruning import Structure
from kbuilder.pipeline.events.listing import describe, grouped
from kbuilder.store.protocol import Store
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT_TYPE,
    FORMER_EVENT,
    HAS_TYPE,
    MEMBER_OF,
    MENTIONS,
    PARTICIPATED_IN,
    SUBCLASS_OF,
    SUPPORTS,
)
from kbuilder.store.table import Table

BATCH = 2_000


@dataclass(frozen=True)
class Extract:
    """Read it inside `store.reading()`."""

    store: Store
    rows: pl.DataFrame  # the events to describe: rows of EVENT
    structure: Structure
    relation_filter: pl.Expr
    cluster_filter: pl.Expr
    tombstones: bool  # whether to list the ids of events that are gone
    text: bool
    evidence: bool  # whether events keep the sentences that support their facts
    mentions: bool

    @property
    def event_ids(self) -> list[str]:
        return self.rows["id"].to_list()

    def events(self) -> Iterator[ExportedEvent]:
        """In order of time."""
        for batch in self._events.iter_slices(BATCH):
            for event in describe(self.store, batch, ExportedEvent):
                for fact in () if self.evidence else (*event["types"], *event["participants"]):
                    fact["sentence"] = None
                yield event

    def articles(self) -> Iterator[Row]:
        """Each with its `event`, and with `mentions`, which is empty unless they were asked for."""
        columns = [name for name in ARTICLE.columns if self.text or name != "text"]
        for batch in self._batches(ARTICLE, self.article_ids, columns):
            asked = batch["id"].to_list() if self.mentions else []
            mentions = grouped(
                self.store.read(MENTIONS, ("article", "entity"), {"article": asked}), "article"
            )
            rows = batch.join(
                self._reports, left_on="id", right_on="article", maintain_order="left"
            )
            for article in rows.iter_rows(named=True):
                article["mentions"] = [row["entity"] for row in mentions[article["id"]]]
                yield article

    def entities(self) -> Iterator[Row]:
        """Those that any other record refers to."""
        ids = self._linked(PARTICIPATED_IN, "event", self.rows["id"], "entity")
        ids |= self._linked(MEMBER_OF, "cluster", self._clusters["id"], "entity")
        ids.update(self._relations["first"], self._relations["second"])
        if self.mentions:
            ids |= self._linked(MENTIONS, "article", self.article_ids, "entity")
        for batch in self._batches(ENTITY, ids):
            yield from batch.iter_rows(named=True)

    def types(self) -> Iterator[Row]:
        """The events' types and all their ancestors, each with its `parents`."""
        parents = grouped(self.store.read(SUBCLASS_OF), "type")
        used = self._linked(HAS_TYPE, "event", self.rows["id"], "type")
        ids = reachable(
            used, lambda kinds: (row["parent"] for kind in kinds for row in parents[kind])
        )
        for batch in self._batches(EVENT_TYPE, ids):
            for kind in batch.iter_rows(named=True):
                yield kind | {"parents": [row["parent"] for row in parents[kind["id"]]]}

    def relations(self) -> Iterator[Row]:
        """`reports` counts all the supporting articles, and `articles` lists the exported ones."""
        exported = set(self.article_ids)
        for batch in self._relations.iter_slices(BATCH):
            rows = self.store.read(
                DYNAMIC_RELATION, where={"first": batch["first"].unique().to_list()}
            )
            rows = rows.join(batch, on=DYNAMIC_RELATION.key, how="semi")
            for relation in rows.sort(DYNAMIC_RELATION.key).iter_rows(named=True):
                support = relation["articles"] or []
                articles = sorted(exported.intersection(support))
                yield relation | {"reports": len(support), "articles": articles}

    def clusters(self) -> Iterator[Row]:
        """Each with its `members` and the `events` that it supports."""
        exported = set(self.structure.events)
        for batch in self._clusters.iter_slices(BATCH):
            own = {"cluster": batch["id"].to_list()}
            members = grouped(self.store.read(MEMBER_OF, where=own), "cluster")
            supported = grouped(self.store.read(SUPPORTS, where=own), "cluster")
            for cluster in batch.iter_rows(named=True):
                events = sorted(exported & {row["event"] for row in supported[cluster["id"]]})
                yield cluster | {"members": members[cluster["id"]], "events": events}

    def builds(self) -> Iterator[Row]:
        for batch in self._batches(BUILD, set(self.rows["build"].drop_nulls())):
            yield from batch.iter_rows(named=True)

    def withdrawn(self) -> list[str]:
        """Ids that events once had, and that no event inherited."""
        if not self.tombstones:
            return []
        return sorted(self._former.filter(pl.col("successor").is_null())["id"])

    def dissolutions(self) -> list[tuple[str, str]]:
        """Each id whose event has dissolved, with each exported event that took reports of it."""
        ids = self.rows["id"].implode()
        former = self._former.filter(pl.col("successor").is_in(ids)).select("id", "dissolved_into")
        return sorted(
            former.explode("dissolved_into").filter(pl.col("dissolved_into").is_in(ids)).rows()
        )

    @cached_property
    def article_ids(self) -> list[str]:
        return self._reports["article"].to_list()

    @cached_property
    def _reports(self) -> pl.DataFrame:
        own = self.structure.reports.filter(pl.col("event").is_in(self.rows["id"].implode()))
        original = pl.col("copy_of")
        return own.with_columns(
            pl.when(original.is_in(pl.col("article").implode())).then(original).alias("copy_of")
        )

    @cached_property
    def _former(self) -> pl.DataFrame:
        return self.store.read(FORMER_EVENT)

    @cached_property
    def _events(self) -> pl.DataFrame:
        lists = {
            "before": self.structure.chains.select(id="earlier", before="later"),
            "after": self.structure.chains.select(id="later", after="earlier"),
            "parts": self.structure.nesting.select(id="whole", parts="part"),
            "articles": self._reports.select(id="event", articles="article"),
            "former_ids": self._former.select(id="successor", former_ids="id"),
        }
        events = self.rows.join(
            self.structure.nesting.select(id="part", parent="whole"), on="id", how="left"
        ).join(self._languages(), on="id", how="left")
        for name, pairs in lists.items():
            events = events.join(pairs.group_by("id").agg(pl.col(name).sort()), "id", "left")
        return events.with_columns(
            pl.col(*lists, "keywords").fill_null([]),
            date_sentence=pl.col("date_sentence") if self.evidence else pl.lit(None, pl.String),
        ).sort("start_date", "end_date", "name", "id")

    def _languages(self) -> pl.DataFrame:
        """The language of each event's name: that of its most central report."""
        central = (
            self._reports.sort(-pl.col("centrality"), "article", nulls_last=True)
            .unique("event", keep="first")
            .select("event", id="article")
        )
        languages = pl.concat(
            [
                ARTICLE.frame().select("id", "language"),
                *self._batches(ARTICLE, central["id"].to_list(), ("id", "language")),
            ]
        )
        return central.join(languages, on="id").select("language", id="event")

    @cached_property
    def _relations(self) -> pl.DataFrame:
        """The keys of the exported relations."""
        key = DYNAMIC_RELATION.key
        batches = (rows.filter(self.relation_filter) for rows in self.store.scan(DYNAMIC_RELATION))
        keys = [DYNAMIC_RELATION.frame().select(key), *(rows.select(key) for rows in batches)]
        return pl.concat(keys).sort(key)

    @cached_property
    def _clusters(self) -> pl.DataFrame:
        return self.store.read(CLUSTER).filter(self.cluster_filter).sort("start_date", "id")

    def _batches(
        self, table: Table, ids: Collection[str], columns: Sequence[str] | None = None
    ) -> Iterator[pl.DataFrame]:
        ordered = sorted(ids)
        for start in range(0, len(ordered), BATCH):
            yield self.store.read(table, columns, {"id": ordered[start : start + BATCH]}).sort("id")

    def _linked(self, table: Table, end: str, ids: pl.Series | list[str], other: str) -> set[str]:
        """The ids at the `other` end of the relationships that have one of `ids` at `end`."""
        batches = self.store.scan(table, (other,), {end: list(ids)})
        return {found for batch in batches for found in batch[other].unique()}
