"""Articles' entities and mentions, whether they are stored or only staged."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from kbuilder.core.frames import among, rows_with
from kbuilder.core.spill import Spill
from kbuilder.store import Store
from kbuilder.store.schema import ENTITY, MENTIONS


class Linked(Protocol):
    def of(self, articles: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """These articles' rows of ENTITY and of MENTIONS, in no particular order."""


@dataclass(frozen=True)
class StoredLinks:
    store: Store

    def of(self, articles: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        mentions = self.store.read(MENTIONS, where={"article": articles})
        ids = mentions["entity"].unique().to_list()
        return self.store.read(ENTITY, where={"id": ids}), mentions


class StagedLinks:
    """Batches that wait on disk. Each should be a run of days, so that a period reads only few."""

    def __init__(self) -> None:
        self._batches: Spill[tuple[pl.DataFrame, pl.DataFrame]] = Spill()
        self._articles = [pl.DataFrame(schema={"article": pl.String, "batch": pl.Int32})]

    def add(self, entities: pl.DataFrame, mentions: pl.DataFrame) -> None:
        """All mentions in some articles, and their entities."""
        number = pl.lit(len(self._batches), pl.Int32)
        self._articles.append(mentions.select(pl.col("article").unique(), batch=number))
        self._batches.append((entities, mentions))

    def of(self, articles: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        if len(self._articles) > 1:
            self._articles = [pl.concat(self._articles).sort("article").rechunk()]
        wanted = rows_with(pl.Series(list(articles), dtype=pl.String), self._articles[0])
        entities, mentions = [ENTITY.frame()], [MENTIONS.frame()]
        for number in wanted["batch"].unique():
            named, naming = self._batches[number]
            mentions.append(naming.filter(among(pl.col("article"), wanted["article"])))
            entities.append(named.filter(among(pl.col("id"), mentions[-1]["entity"])))
        return pl.concat(entities).filter(pl.col("id").is_first_distinct()), pl.concat(mentions)
