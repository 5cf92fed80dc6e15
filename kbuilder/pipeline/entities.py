"""Entities as records."""

import polars as pl

from kbuilder.pipeline.hiding import hidden_entities, public_mentions, without
from kbuilder.pipeline.lookup import containing, require_articles
from kbuilder.records import Entity, Listing
from kbuilder.store import Store
from kbuilder.store.schema import ENTITY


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
    wanted = {"kind": [kind]} if kind else None
    if text:
        named = containing(store, ENTITY, ("name", "variants"), text, wanted)
        wanted = {"id": named["id"].to_list()}
    entities = without(store.read(ENTITY, where=wanted), "id", hidden_entities(store))
    if listed:
        entities = entities.filter(pl.col("listed"))
    where = {"entity": entities["id"].to_list()} if text or listed else None
    counts = public_mentions(store, where).group_by(id="entity").len("articles")
    ranked = entities.join(counts, on="id").sort(
        -pl.col("articles").cast(pl.Int64), "name", "identity"
    )
    return Listing.of(Entity, ranked.slice(0, limit or None))
