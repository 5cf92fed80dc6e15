"""What is public of a knowledge base at one moment, and when that goes out of date."""

from hashlib import sha256

import polars as pl

from kbuilder.export.pruning import Structure, prune
from kbuilder.pipeline.hiding import hidden_articles, hidden_entities, without
from kbuilder.records import Version
from kbuilder.store import Store
from kbuilder.store.memory import MemoryStore
from kbuilder.store.schema import (
    ARTICLE,
    ATTENTION,
    BUILD,
    EDIT,
    ENTITY,
    EVENT,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    NOTE,
    PENDING,
    REPORTS,
    RETRACTED,
    SUB_EVENT_OF,
    TABLES,
    TRAINED_CATEGORY,
)
from kbuilder.store.table import Table

_INTERNAL = (ATTENTION, EDIT, NOTE, PENDING, RETRACTED, TRAINED_CATEGORY)
_HELD = (*(table for table in TABLES if not table.internal), *_INTERNAL)
_LOCATION = "This knowledge base"  # an explorer's visitors need not know the server's folders


def version_of(store: Store) -> Version:
    first_build = store.read(BUILD, ["finished_at"], {"id": ["1"]})  # tells of a reset
    marks = (store.read(EDIT), store.read(RETRACTED, ["id"]), first_build)
    text = "".join(rows.write_ndjson() for rows in marks) + str(store.count(ARTICLE) > 0)
    return Version(store.revision(), sha256(text.encode()).hexdigest())


def take_snapshot(store: Store) -> MemoryStore:
    """It lacks articles' text and all that is hidden, so nothing built on it can show them."""
    tables = {t: store.read(t, [name for name in t.columns if name != "text"]) for t in _HELD}
    if tables[EVENT]["hidden"].any():
        gone = {ARTICLE: hidden_articles(store), ENTITY: hidden_entities(store)}
        tables = {t: _without_nodes(t, rows, gone) for t, rows in _without_hidden(tables).items()}
    snapshot = MemoryStore(_LOCATION, store.revision(), tables)
    if store.count(BUILD):
        from kbuilder.pipeline.search.indexing import open_index  # late, as it loads the engine

        snapshot.search_index = open_index(store)
    return snapshot


def _without_nodes(table: Table, rows: pl.DataFrame, gone: dict[Table, set[str]]) -> pl.DataFrame:
    for column, nodes in (table.ends or {"id": table}).items():
        rows = without(rows, column, gone.get(nodes, set()))
    return rows


def _without_hidden(tables: dict[Table, pl.DataFrame]) -> dict[Table, pl.DataFrame]:
    """Chains and nesting close over the gaps, as in an export."""
    events = tables[EVENT]
    ids = events["id"].to_list()
    full = Structure(ids, tables[SUB_EVENT_OF], tables[REPORTS], tables[HAPPENED_BEFORE])
    kept = prune(full, ids, events.filter("hidden")["id"].to_list())
    shown = pl.Series(kept.events, dtype=pl.String).implode()
    # Only the ids of hidden events remain, as of events that are gone.
    former = pl.concat(
        [tables[FORMER_EVENT], events.select("id").filter(~pl.col("id").is_in(shown))],
        how="diagonal",
    )
    successor = pl.when(pl.col("successor").is_in(shown)).then("successor")
    pruned = {
        table: rows.filter(pl.col("event").is_in(shown)) if "event" in table.ends else rows
        for table, rows in tables.items()
    }
    return pruned | {
        EVENT: events.filter(pl.col("id").is_in(shown)),
        SUB_EVENT_OF: kept.nesting,
        REPORTS: kept.reports,
        HAPPENED_BEFORE: kept.chains,
        FORMER_EVENT: former.with_columns(successor=successor).sort("id"),
    }
