"""The articles and entities that are kept from view because their events are hidden."""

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


def public_mentions(store: Store, where: Where | None) -> pl.DataFrame:
    """Frame[article, entity]."""
    mentions = store.read(MENTIONS, ["article", "entity"], where)
    return without(mentions, "article", hidden_articles(store))


def without(rows: pl.DataFrame, column: str, ids: set[str]) -> pl.DataFrame:
    return rows.filter(~pl.col(column).is_in(list(ids))) if ids else rows
