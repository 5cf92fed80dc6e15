"""The articles and entities that are kept from view because their events are hidden."""

import polars as pl

from kbuilder.store import Store
from kbuilder.store.protocol import Where
from kbuilder.store.schema import EDIT, EVENT, MENTIONS, PENDING, REPORTS


def hidden_articles(store: Store) -> set[str]:
    if not store.count(EDIT):
        return set()
    events = store.read(EVENT, ["id"], {"hidden": [True]})["id"].to_list()
    return set(store.read(REPORTS, ["article"], {"event": events})["article"])


def unbuilt_articles(store: Store) -> set[str]:
    """Those that are in no event yet."""
    pending = set(store.read(PENDING)["id"])
    return pending - set(store.read(REPORTS, ["article"], {"article": pending})["article"])


def hidden_entities(store: Store) -> set[str]:
    """Those that hidden articles mention, and no public one. An unbuilt one may yet be hidden."""
    if not (articles := hidden_articles(store)):
        return set()
    entities = set(store.read(MENTIONS, ["entity"], {"article": articles})["entity"])
    mentions = store.read(MENTIONS, ["article", "entity"], {"entity": entities})
    public = without(mentions, "article", articles | unbuilt_articles(store))
    return entities - set(public["entity"])


def public_mentions(store: Store, where: Where | None) -> pl.DataFrame:
    """Frame[article, entity]."""
    mentions = store.read(MENTIONS, ["article", "entity"], where)
    return without(mentions, "article", hidden_articles(store))


def without(rows: pl.DataFrame, column: str, ids: set[str]) -> pl.DataFrame:
    return rows.filter(~pl.col(column).is_in(list(ids))) if ids else rows
