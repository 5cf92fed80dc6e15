"""The articles and entities that are kept from view because their events are hidden."""

from collections.abc import Collection

import polars as pl

from kbuilder.store import Store
from kbuilder.store.protocol import Where
from kbuilder.store.schema import EDIT, EVENT, MENTIONS, PENDING, REPORTS


def hidden_events(store: Store) -> set[str]:
    return set(store.read(EVENT, ["id"], {"hidden": [True]})["id"] if store.count(EDIT) else ())


def hidden_articles(store: Store) -> set[str]:
    events = hidden_events(store)
    return set(store.read(REPORTS, ["article"], {"event": events})["article"] if events else ())


def unbuilt_articles(store: Store) -> set[str]:
    """Those that are in no event yet."""
    pending = set(store.read(PENDING)["id"])
    return pending - set(store.read(REPORTS, ["article"], {"article": pending})["article"])


def hidden_entities(store: Store) -> set[str]:
    """Those that hidden articles mention, and no public one. An unbuilt one may yet be hidden."""
    if not (articles := hidden_articles(store)):
        return set()
    entities = set(store.read(MENTIONS, ["entity"], {"article": articles})["entity"])
    unseen = store.tally(MENTIONS, "entity", {"article": articles | unbuilt_articles(store)})
    every = store.tally(MENTIONS, "entity", {"entity": entities})
    return set(every.join(unseen, ("entity", "count"))["entity"])


def public_mentions_by_day(store: Store, entities: Collection[str]) -> pl.DataFrame:
    """Frame[entity, published, count]."""
    every = store.cross_tally(MENTIONS, "published", {"entity": entities})
    hidden: Where = {"entity": entities, "article": hidden_articles(store)}
    unseen = store.cross_tally(MENTIONS, "published", hidden).with_columns(-pl.col("count"))
    counts = pl.concat([every, unseen]).group_by("entity", "published").sum()
    return counts.filter(pl.col("count") > 0)


def without(rows: pl.DataFrame, column: str, ids: set[str]) -> pl.DataFrame:
    return rows.filter(~pl.col(column).is_in(list(ids))) if ids else rows
