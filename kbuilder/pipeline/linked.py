"""Articles' entities and mentions, whether they are stored or only staged."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

import polars as pl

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


@dataclass(frozen=True)
class StagedLinks:
    entities: pl.DataFrame
    mentions: pl.DataFrame

    def of(self, articles: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        mentions = self.mentions.filter(pl.col("article").is_in(list(articles)))
        return self.entities.join(mentions.select(id="entity"), on="id", how="semi"), mentions
