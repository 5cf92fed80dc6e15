"""The exported part of a knowledge base, as streams of records that every format shares.

Events and the ids that join things are held in memory; everything else is read in batches. Each
stream is sorted here, so that its order does not depend on the store.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from kbuilder.export.pruning import Structure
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

Record = dict[str, Any]
BATCH = 2_000


@dataclass(frozen=True)
class Extract:
    """Read it inside `store.reading()`."""

    store: Store
    rows: pl.DataFrame  # the events to describe: rows of EVENT, through `with_certainty`
    structure: Structure
    relation_filter: pl.Expr
    cluster_filter: pl.Expr
    tombstones: bool  # whether to list the ids of events that are gone
    text: bool
    mentions: bool

    def events(self) -> Iterator[Record]:
        """In order of time. Types and participants come best first."""
        kinds = self.store.read(EVENT_TYPE, ("id", "name"))
        for batch in self._events.iter_slices(BATCH):
            ids = batch["id"].to_list()
            types = _grouped(
                self.store.read(HAS_TYPE, where={"event": ids})
                .join(kinds, left_on="type", right_on="id")
                .sort(-pl.col("score"), "type", nulls_last=True)
                .select("event", pl.col("type").alias("wordnet"), "name", "score")
            )
            parts = self.store.read(PARTICIPATED_IN, where={"event": ids})
            entities = self.store.read(
                ENTITY, ("id", "name", "kind"), {"id": parts["entity"].unique().to_list()}
            )
            participants = _grouped(
                parts.join(entities, left_on="entity", right_on="id")
                .sort(-pl.col("involvement"), "name", "entity", nulls_last=True)
                .select("event", pl.col("entity").alias("id"), "name", "kind", "involvement")
            )
            for event in batch.iter_rows(named=True):
                event["types"] = types[event["id"]]
                event["participants"] = participants[event["id"]]
                yield event

    def articles(self) -> Iterator[Record]:
        """Each with its `event`, and with `mentions`, which is empty unless they were asked for."""
        columns = [name for name in ARTICLE.columns if self.text or name != "text"]
        for batch in self._batches(ARTICLE, self.article_ids, columns):
            asked = batch["id"].to_list() if self.mentions else []
            mentions = _grouped(
                self.store.read(MENTIONS, ("article", "entity"), {"article": asked}).sort("entity")
            )
            rows = batch.join(
                self._reports, left_on="id", right_on="article", maintain_order="left"
            )
            for article in rows.iter_rows(named=True):
                article["mentions"] = [row["entity"] for row in mentions[article["id"]]]
                yield article

    def entities(self) -> Iterator[Record]:
        """Those that any other record refers to."""
        ids = self._linked(PARTICIPATED_IN, "event", self.rows["id"], "entity")
        ids |= self._linked(MEMBER_OF, "cluster", self._clusters["id"], "entity")
        ids.update(self._relations["first"], self._relations["second"])
        if self.mentions:
            ids |= self._linked(MENTIONS, "article", self.article_ids, "entity")
        for batch in self._batches(ENTITY, ids):
            yield from batch.iter_rows(named=True)

    def types(self) -> Iterator[Record]:
        """The events' types and all their ancestors, each with its `parents`."""
        parents = _grouped(self.store.read(SUBCLASS_OF).sort("parent"))
        ids: set[str] = set()
        found = self._linked(HAS_TYPE, "event", self.rows["id"], "type")
        while found:
            ids |= found
            found = {row["parent"] for kind in found for row in parents[kind]} - ids
        for batch in self._batches(EVENT_TYPE, ids):
            for kind in batch.iter_rows(named=True):
                yield kind | {"parents": [row["parent"] for row in parents[kind["id"]]]}

    def relations(self) -> Iterator[Record]:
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

    def clusters(self) -> Iterator[Record]:
        """Each with its `members` and the `events` that it supports."""
        exported = set(self.structure.events)
        for batch in self._clusters.iter_slices(BATCH):
            own = {"cluster": batch["id"].to_list()}
            members = _grouped(
                self.store.read(MEMBER_OF, ("cluster", "entity", "involvement"), own).sort("entity")
            )
            supported = _grouped(self.store.read(SUPPORTS, ("cluster", "event"), own))
            for cluster in batch.iter_rows(named=True):
                events = sorted(exported & {row["event"] for row in supported[cluster["id"]]})
                yield cluster | {"members": members[cluster["id"]], "events": events}

    def builds(self) -> Iterator[Record]:
        for batch in self._batches(BUILD, set(self.rows["build"].drop_nulls())):
            yield from batch.iter_rows(named=True)

    def withdrawn(self) -> list[str]:
        """Ids that events once had, and that no event inherited."""
        if not self.tombstones:
            return []
        return sorted(self._former.filter(pl.col("successor").is_null())["id"])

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
            date_sentence=pl.col("date_sentence") if self.text else pl.lit(None, pl.String),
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


def _grouped(rows: pl.DataFrame) -> defaultdict[str, list[Record]]:
    """The rows, in order, by the value of their first column, which they lose."""
    groups = defaultdict(list)
    for row in rows.iter_rows(named=True):
        groups[row.pop(rows.columns[0])].append(row)
    return groups


def with_certainty(events: pl.DataFrame, wholes: pl.Series) -> pl.DataFrame:
    """Rows of EVENT with `start_stated`, `end_stated` and `date_certain`.

    A date is stated if a report gives it and it is no mere plan. A whole lasts until a late
    part, such as a telethon after an earthquake, and no report gives that as its end.
    """
    stated = ((pl.col("date_basis") == "text") & ~pl.col("planned")).fill_null(False)
    is_story = pl.col("id").is_in(wholes.implode()) & (pl.col("start_date") < pl.col("end_date"))
    return events.with_columns(
        start_stated=stated,
        end_stated=stated & ~is_story,
        date_certain=stated & ~is_story & pl.col("date_precision").eq_missing("day"),
    )
