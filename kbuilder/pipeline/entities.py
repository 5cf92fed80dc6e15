"""Entities as records."""

from typing import Any

import polars as pl

from kbuilder.pipeline.hiding import hidden_articles, hidden_entities, without
from kbuilder.pipeline.lookup import containing, require_articles
from kbuilder.records import Entity, Listing
from kbuilder.store import Store
from kbuilder.store.protocol import Where
from kbuilder.store.schema import ARTICLE, ENTITY, MENTIONS

# A first guess: the nth entity is named by at least one in this many times n articles.
_RARITY = 20


def list_entities(
    store: Store,
    text: str | None = None,
    kind: str | None = None,
    *,
    listed: bool = False,
    limit: int | None = None,
) -> Listing[Entity]:
    """Those with `text` in a name, of this kind, and with `listed` only those from lists."""
    require_articles(store)
    wanted: dict[str, Any] = {"kind": [kind]} if kind else {}
    if listed:
        wanted["listed"] = [True]
    named: Where = {}
    if text:
        found = containing(store, ENTITY, ("name", "variants"), text, wanted)
        named = {"entity": found["id"].to_list()}
    elif listed:
        named = {"entity": store.read(ENTITY, ["id"], wanted)["id"].to_list()}
    unseen = store.tally(MENTIONS, "entity", {"article": hidden_articles(store)})
    hidden = hidden_entities(store)

    def shown(tallied: pl.DataFrame, least: int = 1) -> pl.DataFrame:
        counts = pl.concat([tallied, unseen.with_columns(-pl.col("count"))])
        counts = counts.group_by(id="entity").agg(articles=pl.col("count").sum())
        counts = without(counts.filter(pl.col("articles") >= least), "id", hidden)
        passing = store.read(ENTITY, ["id"], wanted | {"id": counts["id"].to_list()})
        return counts.join(passing, "id")

    def counted(entities: pl.DataFrame) -> pl.DataFrame:
        return shown(store.tally(MENTIONS, "entity", {"entity": entities["id"].to_list()}))

    def leading(count: int, least: int) -> pl.DataFrame:
        """Only those that may be among the first are counted exactly."""
        rough = shown(store.rough_tally(MENTIONS, "entity", least), least)
        rough = rough.sort("articles", descending=True)
        first = counted(rough.head(count))
        lowest = min(first["articles"]) if first.height == count else least
        others = counted(rough.slice(count).filter(pl.col("articles") >= lowest))
        return pl.concat([first, others]).filter(pl.col("articles") >= least)

    if limit and not named:
        least = 1 + store.count(ARTICLE) // (_RARITY * limit)
        while (counts := leading(limit, least)).height < limit and least > 1:
            least = 1 + (least - 1) // _RARITY
    else:
        counts = shown(store.tally(MENTIONS, "entity", named))
    if limit:
        counts = counts.filter(pl.col("articles").rank("min", descending=True) <= limit)
    entities = store.read(ENTITY, where={"id": counts["id"].to_list()}).join(counts, "id")
    ranked = entities.sort(-pl.col("articles"), "name", "identity")
    return Listing.of(Entity, ranked.slice(0, limit or None))
