"""What a back end must do."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.store.attachments import Attachments
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ATTACHMENTS, ENTITY, FORMAT_VERSION
from kbuilder.store.search_files import SearchFiles
from kbuilder.store.table import Table

if TYPE_CHECKING:
    from kbuilder.search.index import SearchIndex
    from kbuilder.store.views import View

T = TypeVar("T")

SCAN_ROWS = 5_000
_READ_ATTEMPTS = 5


@dataclass(frozen=True)
class AtLeast:
    value: float | date

    def limits(self) -> dict[str, float | date]:
        return {">=": self.value}


class AsLongAs(AtLeast):
    """For a list: it has at least so many items."""


@dataclass(frozen=True)
class AtMost:
    value: float | date

    def limits(self) -> dict[str, float | date]:
        return {"<=": self.value}


@dataclass(frozen=True)
class Between:
    """Both ends are included."""

    low: float | date
    high: float | date

    def limits(self) -> dict[str, float | date]:
        return {">=": self.low, "<=": self.high}


Bound = AtLeast | AtMost | Between
# By column: the values that it may have, or a bound on them
Where = Mapping[str, Collection[Any] | Bound]


def entry_column(table: Table, where: Where) -> str | None:
    """The column of `where` whose index should find the rows, if any has one.

    Values find fewer rows than a bound, and any other end fewer than an entity.
    """
    usable = [name for name in (*(table.ends or table.key), *table.indexed) if name in where]
    return min(
        usable,
        key=lambda name: (isinstance(where[name], Bound), table.ends.get(name) is ENTITY),
        default=None,
    )


class Store(Protocol):
    """Tables in, tables out. Rows always come in the order of their table's key."""

    location: str  # safe to print
    views: Path | None = None  # the folder, which is there only if some are
    search_files: SearchFiles | None = None
    search_index: "SearchIndex | None" = None  # the one that was opened last

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> Iterator[pl.DataFrame]:
        """The rows that meet all of `where`, in bounded batches."""

    def read(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> pl.DataFrame:
        """The same rows as `scan`, in one frame."""
        if batches := list(self.scan(table, columns, where)):
            return pl.concat(batches).rechunk()
        return table.frame()[list(columns or table.columns)]

    def read_keys(self, table: Table, keys: pl.DataFrame) -> pl.DataFrame:
        """The rows that have these keys, or these values in some of their key's columns."""
        where = {name: keys[name].unique().to_list() for name in keys.columns}
        return self.read(table, where=where).join(keys, keys.columns, "semi", maintain_order="left")

    def extremes(
        self, table: Table, column: str, count: int, where: Where, *, highest: bool
    ) -> list[Any]:
        """The `count` highest or lowest values of an indexed column of nodes, from the outmost.

        If `where` only bounds that column, it costs no more than those rows.
        """
        values = self.read(table, [column], where)[column].drop_nulls()
        return values.sort(descending=highest).head(count).to_list()

    def narrowed(self, table: Table, columns: Sequence[str], text: str, where: Where) -> Where:
        """A filter like `where`, which may also leave out nodes that lack `text` in these columns.

        `text` is in lower case and has no accents. No back end can strip accents, so a node with
        anything but ASCII there always passes, and the caller has to check what it reads.
        """
        return where

    def count(self, table: Table, where: Where | None = None) -> int: ...

    def tally(
        self, table: Table, column: str, where: Where | None = None, least: int = 1
    ) -> pl.DataFrame:
        """Frame[column, count] of the values that at least so many rows have, in any order."""
        counts = self.read(table, [column], where).group_by(column).agg(count=pl.len())
        return counts.cast({"count": pl.Int64}).filter(pl.col("count") >= least)

    def rough_tally(self, table: Table, end: str, least: int) -> pl.DataFrame:
        """The `tally` of all relationships by an end, but quicker, as a count may be too high."""
        return self.tally(table, end, least=least)

    def cross_tally(self, table: Table, column: str, where: Where) -> pl.DataFrame:
        """Frame[end, column, count] of relationships, by their end and a column of their start."""
        (start, nodes), (end, _) = table.ends.items()
        rows = self.read(table, (start, end), where)
        values = self.read(nodes, ("id", column), {"id": set(rows[start])})
        joined = rows.join(values, left_on=start, right_on="id")
        return joined.group_by(end, column).agg(count=pl.len().cast(pl.Int64))

    def revision(self) -> str:
        """A token that changes with every commit."""

    def commit(self, changes: Changes) -> None:
        """Apply all the changes or none. Call it inside `writing`."""

    def erase_remains(self) -> None:
        """Erase what deleted rows have left in the store's files. Call it after their commit."""
        return

    def is_read_only(self) -> bool:
        """Whether `writing` is refused. `migrate` then needs none, and works on a private copy."""
        return False

    def read_attachments(self) -> Attachments:
        """What users attached to the graph in Neo4j."""
        return {table: self.read(table) for table in ATTACHMENTS}

    def stage_attachments(self, changes: Changes, attached: Attachments) -> None:
        """Have `changes` bring in another store's attachments. Call it inside `writing`."""
        for table, rows in attached.items():
            changes.replace(table, self.read(table), rows)

    def format(self) -> int:
        """The version of the format that it is in. An empty store has the current one."""
        return FORMAT_VERSION

    def migrate(self, stage: Callable[[Changes], None]) -> None:
        """Raise the format, and apply the changes that `stage` makes, all or none.

        `stage` reads the current tables, with nulls for what the old format lacks. Call it inside
        `writing`.
        """
        raise KBuilderError(f"{self.location} cannot be migrated.")

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool = False
    ) -> list[dict[str, Any]]:
        """Run Cypher. Values are plain Python: dates are dates, nodes are dicts."""

    def cached_view(self, view: "View", read: Callable[[Path], T]) -> T | None:
        """Open with `read` a copy of the store, which is made or caught up for each revision.

        None if it cannot be kept. A commit may remove its files, even if they are in use.
        """
        return None

    def reading(self) -> AbstractContextManager[None]:
        """Everything read inside is of one moment, or leaving raises `StoreChangedError`."""

    def writing(self) -> AbstractContextManager[None]:
        """Be the only writer, creating the store if there is none. It may be nested."""

    def close(self) -> None: ...


class StoreChangedError(KBuilderError):
    """A writer committed while a reader was reading."""

    def __init__(self) -> None:
        super().__init__("The knowledge base changed while it was being read. Try again.")


class StoreBusyError(KBuilderError):
    """There is a writer already."""

    def __init__(self, location: str) -> None:
        super().__init__(f"Another kbuilder is writing to {location}. Try again when it ends.")


def retried(attempt: Callable[[], T]) -> T:
    """Read again if a writer gets between."""
    for _ in range(_READ_ATTEMPTS - 1):
        with suppress(StoreChangedError):
            return attempt()
    return attempt()


def require_known_format(version: int, location: str) -> None:
    if version > FORMAT_VERSION:
        raise KBuilderError(
            f"{location} has format {version}, and this kbuilder reads up to {FORMAT_VERSION}. "
            "Upgrade kbuilder to open it."
        )
