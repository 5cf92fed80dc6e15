"""One moment of a knowledge base, held in memory, which any number of threads may read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.export.pruning import Structure, prune
from kbuilder.pipeline.hiding import hidden_articles, hidden_entities, without
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import AtLeast, AtMost, Where
from kbuilder.store.schema import (
    ARTICLE,
    ATTENTION,
    EDIT,
    ENTITY,
    EVENT,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    NOTE,
    PENDING,
    REPORTS,
    SUB_EVENT_OF,
    TABLES,
    TRAINED_CATEGORY,
)
from kbuilder.store.table import Table

_INTERNAL = (ATTENTION, EDIT, NOTE, PENDING, TRAINED_CATEGORY)
_HELD = (*(table for table in TABLES if not table.internal), *_INTERNAL)
_READ_ONLY = "The explorer only reads."


class Snapshot(Store):
    """It lacks articles' text and all that is hidden, so nothing built on it can show them."""

    def __init__(self, store: Store) -> None:
        self.location = "This knowledge base"  # visitors need not know the server's folders
        with store.reading():
            self._revision = store.revision()
            tables = {
                table: store.read(table, [name for name in table.columns if name != "text"])
                for table in _HELD
            }
        self._tables = tables
        if tables[EVENT]["hidden"].any():
            gone = {ARTICLE: hidden_articles(self), ENTITY: hidden_entities(self)}
            self._tables = {
                table: _without_nodes(table, rows, gone)
                for table, rows in _without_hidden(tables).items()
            }

    def read(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> pl.DataFrame:
        rows = self._tables[table]
        chosen = rows.select(columns or rows.columns)
        tests = [_test(table, name, allowed) for name, allowed in (where or {}).items()]
        return chosen.filter(rows.select(pl.all_horizontal(tests)).to_series()) if tests else chosen

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> Iterator[pl.DataFrame]:
        yield self.read(table, columns, where)

    def count(self, table: Table) -> int:
        return self._tables[table].height

    def revision(self) -> str:
        return self._revision

    def reading(self) -> AbstractContextManager[None]:
        return nullcontext()

    def writing(self) -> AbstractContextManager[None]:
        raise KBuilderError(_READ_ONLY)

    def commit(self, changes: Changes) -> None:
        raise KBuilderError(_READ_ONLY)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool = False
    ) -> list[dict[str, Any]]:
        raise KBuilderError("The explorer runs no Cypher.")

    def close(self) -> None:
        pass


def _test(table: Table, column: str, allowed: Collection[Any] | AtLeast | AtMost) -> pl.Expr:
    if isinstance(allowed, AtLeast):
        return pl.col(column) >= allowed.value
    if isinstance(allowed, AtMost):
        return pl.col(column) <= allowed.value
    return pl.col(column).is_in(pl.Series(list(allowed), dtype=table.columns[column]).implode())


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
    successor = pl.col("successor")
    pruned = {
        table: rows.filter(pl.col("event").is_in(shown)) if "event" in table.ends else rows
        for table, rows in tables.items()
    }
    return pruned | {
        EVENT: events.filter(pl.col("id").is_in(shown)),
        SUB_EVENT_OF: kept.nesting,
        REPORTS: kept.reports,
        HAPPENED_BEFORE: kept.chains,
        FORMER_EVENT: tables[FORMER_EVENT].filter(successor.is_null() | successor.is_in(shown)),
    }
