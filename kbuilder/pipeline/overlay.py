"""A store as it would be with some rows changed. It costs those rows, and only reads."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.event_graph import OWNERS
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import AsLongAs, Bound, Where
from kbuilder.store.table import Table

_READ_ONLY = "This view of the knowledge base only reads."


class Patch(NamedTuple):
    gone: pl.DataFrame | None  # the keys of the rows that are taken away; None for all rows
    rows: pl.DataFrame  # those that are put in. No row that stays has one of their keys


class Overlay(Store):
    def __init__(self, base: Store, patches: Mapping[Table, Patch]) -> None:
        self.base, self.patches, self.location = base, patches, base.location

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> Iterator[pl.DataFrame]:
        if table not in self.patches:
            yield from self.base.scan(table, columns, where)
            return
        (gone, rows), wanted = self.patches[table], list(columns or table.columns)
        needed = list(dict.fromkeys([*table.key, *wanted]))
        own = _matching(rows, where).select(needed)
        if gone is not None:
            stored = self.base.read(table, needed, where).join(gone, table.key, "anti")
            own = pl.concat([own, stored])
        yield own.sort(table.key).select(wanted)

    def count(self, table: Table, where: Where | None = None) -> int:
        if table not in self.patches:
            return self.base.count(table, where)
        gone, rows = self.patches[table]
        own = _matching(rows, where).height
        if gone is None:
            return own
        return own + self.base.count(table, where) - self._taken(table, gone, where).height

    def tally(
        self, table: Table, column: str, where: Where | None = None, least: int = 1
    ) -> pl.DataFrame:
        if table not in self.patches:
            return self.base.tally(table, column, where, least)
        gone, rows = self.patches[table]
        own = _matching(rows, where).select(column, count=pl.lit(1, pl.Int64))
        terms = [own]
        if gone is not None:
            terms += [
                self.base.tally(table, column, where, least - own.height),
                self._taken(table, gone, where).select(column, count=pl.lit(-1, pl.Int64)),
            ]
        return pl.concat(terms).group_by(column).sum().filter(pl.col("count") >= least)

    def rough_tally(self, table: Table, end: str, least: int) -> pl.DataFrame:
        patch = self.patches.get(table)
        if patch is None or patch.rows.is_empty():
            return self.base.rough_tally(table, end, least)
        return self.tally(table, end, least=least)

    def cross_tally(self, table: Table, column: str, where: Where) -> pl.DataFrame:
        """The base's counts, mended for the starts that a patch touches."""
        (start, nodes), (end, _) = table.ends.items()
        patches = {
            key: self.patches[t] for key, t in ((start, table), ("id", nodes)) if t in self.patches
        }
        if start in where or any(gone is None for gone, _ in patches.values()):
            return super().cross_tally(table, column, where)
        frames = ((key, rows) for key, own in patches.items() for rows in own if rows is not None)
        touched = {**where, start: {id_ for key, rows in frames for id_ in rows[key]}}
        terms = [
            self.base.cross_tally(table, column, where),
            self.base.cross_tally(table, column, touched).with_columns(-pl.col("count")),
            super().cross_tally(table, column, touched),
        ]
        return pl.concat(terms).group_by(end, column).sum().filter(pl.col("count") > 0)

    def extremes(
        self, table: Table, column: str, count: int, where: Where, *, highest: bool
    ) -> list[Any]:
        if table not in self.patches:
            return self.base.extremes(table, column, count, where, highest=highest)
        gone, rows = self.patches[table]
        values = []
        if gone is not None:
            taken = self._taken(table, gone, where)[column]
            values = self.base.extremes(table, column, count + len(taken), where, highest=highest)
            for value in taken:
                if value in values:
                    values.remove(value)
        values += _matching(rows, where)[column].drop_nulls().to_list()
        return sorted(values, reverse=highest)[:count]

    def narrowed(self, table: Table, columns: Sequence[str], text: str, where: Where) -> Where:
        stored = self.base.narrowed(table, columns, text, where)
        if table in self.patches and not isinstance(ids := stored.get("id"), Bound | None):
            return {**where, "id": {*ids, *_matching(self.patches[table].rows, where)["id"]}}
        return stored

    def revision(self) -> str:
        return self.base.revision()

    def reading(self) -> AbstractContextManager[None]:
        return self.base.reading()

    def writing(self) -> AbstractContextManager[None]:
        raise KBuilderError(_READ_ONLY)

    def commit(self, changes: Changes) -> None:
        raise KBuilderError(_READ_ONLY)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool = False
    ) -> list[dict[str, Any]]:
        raise KBuilderError("This view of the knowledge base runs no Cypher.")

    def close(self) -> None:
        pass

    def _taken(self, table: Table, gone: pl.DataFrame, where: Where | None) -> pl.DataFrame:
        """The stored rows that meet `where`, and are taken away."""
        owner = OWNERS.get(table, table.key[0])
        columns = [name for name in table.columns if name != "text"]
        stored = self.base.read(table, columns, {owner: set(gone[owner])})
        return _matching(stored.join(gone, table.key, "semi"), where)


def _matching(rows: pl.DataFrame, where: Where | None) -> pl.DataFrame:
    if rows.is_empty() or not where:
        return rows
    return rows.filter(_test(rows, name, allowed) for name, allowed in where.items())


def _test(rows: pl.DataFrame, column: str, allowed: Collection[Any] | Bound) -> pl.Expr:
    if isinstance(allowed, Bound):
        value = pl.col(column).list.len() if isinstance(allowed, AsLongAs) else pl.col(column)
        tests = {">=": value.ge, "<=": value.le}
        return pl.all_horizontal(tests[sign](limit) for sign, limit in allowed.limits().items())
    return pl.col(column).is_in(pl.Series(list(allowed), dtype=rows.schema[column]).implode())
