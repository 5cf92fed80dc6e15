"""How one kind of node or relationship is declared."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

TEXT = pl.String()
INTEGER = pl.Int64()
REAL = pl.Float64()
BOOLEAN = pl.Boolean()
DATE = pl.Date()
TEXTS = pl.List(TEXT)
INTEGERS = pl.List(INTEGER)


@dataclass(frozen=True, eq=False)
class Table:
    """The nodes of one label, or the relationships of one type, seen as rows."""

    name: str
    columns: Mapping[str, pl.DataType]
    key: tuple[str, ...] = ("id",)
    # For a relationship: the column that holds its start's id, then its end's, with their tables.
    ends: Mapping[str, "Table"] = field(default_factory=dict)
    # Internal tables are kbuilder's working data: stored and copied, but not for users' queries.
    internal: bool = False
    # Columns that rows are looked up by, besides the key. Neo4j indexes no value over 8 kB.
    indexed: tuple[str, ...] = ()
    # Columns that listings read of many rows. SQLite keeps each group in an index of its own.
    covered: tuple[tuple[str, ...], ...] = ()

    def frame(self, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
        """These rows as a frame of this table; a missing value is null."""
        if not (listed := list(rows)):
            return self._empty.clone()
        return frame_of(
            {name: [row.get(name) for row in listed] for name in self.columns}, self.columns
        )

    @cached_property
    def _empty(self) -> pl.DataFrame:
        """Kept, since making it takes longer than a small read."""
        return pl.DataFrame(schema=dict(self.columns))

    def conform(self, rows: pl.DataFrame) -> pl.DataFrame:
        """This table's columns from a frame, in the declared order and types."""
        return rows.select(pl.col(name).cast(kind) for name, kind in self.columns.items())

    def covering(self, *groups: tuple[str, ...]) -> "Table":
        return replace(self, covered=groups)

    def counted(self, *columns: str) -> "Table":
        """The shape of a count of its rows, by the values of these columns."""
        return Table(self.name, {name: self.columns[name] for name in columns} | {"count": INTEGER})

    def crossed(self, column: str) -> "Table":
        """The shape of a count of relationships, by their end and a column of their start."""
        (_, nodes), (end, _) = self.ends.items()
        return Table(self.name, {end: TEXT, **nodes.counted(column).columns})

    def __repr__(self) -> str:
        return self.name


def frame_of(
    columns: Mapping[str, Sequence[Any]], kinds: Mapping[str, pl.DataType]
) -> pl.DataFrame:
    """Polars builds a column of lists ten times faster from JSON than from Python's lists."""
    return pl.DataFrame(
        [
            pl.Series([json.dumps(values)]).str.json_decode(pl.List(kinds[name]))[0].alias(name)
            if isinstance(kinds[name], pl.List)
            else pl.Series(name, values, kinds[name])
            for name, values in columns.items()
        ]
    )


def node(
    label: str,
    /,
    *,
    internal: bool = False,
    indexed: tuple[str, ...] = (),
    **properties: pl.DataType,
) -> Table:
    """Nodes keyed by a text `id`."""
    return Table(label, {"id": TEXT, **properties}, internal=internal, indexed=indexed)


def relationship(
    name: str,
    ends: Mapping[str, Table],
    /,
    *,
    one_per: tuple[str, ...] = (),
    indexed: tuple[str, ...] = (),
    **properties: pl.DataType,
) -> Table:
    """Relationships keyed by their two ends and the properties in `one_per`."""
    columns = {**dict.fromkeys(ends, TEXT), **properties}
    return Table(name, columns, (*ends, *one_per), ends, indexed=indexed)
