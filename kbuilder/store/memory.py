"""One moment of a knowledge base, held in memory, which any number of threads may read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Bound, Where
from kbuilder.store.table import Table

_READ_ONLY = "A snapshot only reads."


class MemoryStore(Store):
    def __init__(
        self,
        location: str,
        revision: str,
        tables: Mapping[Table, pl.DataFrame],
        rest: Store | None = None,
    ) -> None:
        self.location, self._revision, self._tables, self._rest = location, revision, tables, rest

    @classmethod
    def over(cls, store: Store, tables: Mapping[Table, pl.DataFrame]) -> Self:
        """A store as it would be with these tables in place of its own."""
        in_order = {table: rows.sort(table.key) for table, rows in tables.items()}
        return cls(store.location, store.revision(), in_order, store)

    def read(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> pl.DataFrame:
        if self._rest and table not in self._tables:
            return self._rest.read(table, columns, where)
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

    def extremes(
        self, table: Table, column: str, count: int, where: Where, *, highest: bool
    ) -> list[Any]:
        if self._rest and table not in self._tables:
            return self._rest.extremes(table, column, count, where, highest=highest)
        return super().extremes(table, column, count, where, highest=highest)

    def count(self, table: Table, where: Where | None = None) -> int:
        return self.read(table, where=where).height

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
        raise KBuilderError("A snapshot runs no Cypher.")

    def close(self) -> None:
        pass


def _test(table: Table, column: str, allowed: Collection[Any] | Bound) -> pl.Expr:
    if isinstance(allowed, Bound):
        tests = {">=": pl.col(column).ge, "<=": pl.col(column).le}
        return pl.all_horizontal(tests[sign](limit) for sign, limit in allowed.limits().items())
    return pl.col(column).is_in(pl.Series(list(allowed), dtype=table.columns[column]).implode())
