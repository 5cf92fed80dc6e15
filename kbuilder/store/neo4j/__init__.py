"""The Neo4j store. The database is the whole record, and may hold other people's data too."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from itertools import chain
from pathlib import Path as FilePath
from typing import Any, TypeVar

import polars as pl
from neo4j import ManagedTransaction
from neo4j.graph import Entity, Path
from neo4j.time import Date, DateTime, Duration, Time
from platformdirs import user_cache_path

from kbuilder.core.workers import in_threads, pieces
from kbuilder.store.attachments import Attachments
from kbuilder.store.changes import Changes
from kbuilder.store.neo4j import attachments, statements
from kbuilder.store.neo4j.connection import Connection
from kbuilder.store.neo4j.writer import Writer, is_empty, read_state
from kbuilder.store.protocol import (
    SCAN_ROWS,
    Bound,
    Store,
    StoreBusyError,
    StoreChangedError,
    Where,
    entry_column,
)
from kbuilder.store.schema import ADDITION, FORMAT_VERSION, USER_LINK
from kbuilder.store.search_files import SearchFiles
from kbuilder.store.table import DATE, TEXT, Table, frame_of
from kbuilder.store.trail import stage_step
from kbuilder.store.views import View, Views

T = TypeVar("T")
_Ids = Iterable[tuple[Sequence[str]]]  # in batches, each the argument of a task

_IDS_A_QUERY = 1_000
_IDS_A_PAGE = 20_000
_POLL_SECONDS = 0.2


class Neo4jStore(Store):
    def __init__(self, uri: str) -> None:
        self._connection = Connection(uri)
        self.location = uri
        cache, own = user_cache_path("kbuilder"), sha256(uri.encode()).hexdigest()[:16]
        self.views = cache / "views" / own
        self._views = Views(self.views, self, self._settled_revision, private=True)
        self._search = SearchFiles(cache / "search" / own, self.revision, private=True)
        self.search_files = self._search
        self._writer: Writer | None = None
        self._is_reading = False
        state = read_state(self._connection, patient=False)  # a newer format is refused at once
        if not state.get("applying"):  # another machine may have retracted something
            self._views.sweep(lambda: state.get("revision", ""))

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> Iterator[pl.DataFrame]:
        self._await_writes(table)
        wanted, filters = list(columns or table.columns), dict(where or {})
        anchor, ids = self._entered(table, filters)
        if wanted == ["id"] and not filters and "id" not in (where or {}):
            yield from (pl.DataFrame({"id": some}, {"id": TEXT}) for (some,) in ids)
            return
        fetched = list(dict.fromkeys([*table.key, *wanted]))
        batches = self._fetch(table, fetched, anchor, ids, filters)
        if anchor not in (None, table.key[0]):
            batches = iter([pl.concat([table.frame().select(fetched), *batches])])
        for batch in batches:
            yield from batch.sort(table.key).select(wanted).iter_slices(SCAN_ROWS)

    def extremes(
        self, table: Table, column: str, count: int, where: Where, *, highest: bool
    ) -> list[Any]:
        self._await_writes(table)
        cypher = statements.extremes(table, column, where, highest)
        return list(
            _plain(self._connection.value(cypher, where=statements.parameters(where), count=count))
        )

    def narrowed(self, table: Table, columns: Sequence[str], text: str, where: Where) -> Where:
        self._await_writes(table)
        cypher = statements.ids(table, where, statements.may_contain(table, columns))
        return {"id": [*chain(*self._in_parts(cypher, table, where, text=text))]}

    def tally(
        self, table: Table, column: str, where: Where | None = None, least: int = 1
    ) -> pl.DataFrame:
        self._await_writes(table)
        cypher = statements.tally(table, column, where or {})
        parts = self._in_parts(cypher, table, where or {}, least=1 if where else least)
        return _summed(parts, table.counted(column)).filter(pl.col("count") >= least)

    def rough_tally(self, table: Table, end: str, least: int) -> pl.DataFrame:
        self._await_writes(table)
        pairs = self._connection.value(statements.degrees(table, end), least=max(least, 1))
        return _framed(pairs, table.counted(end).columns)

    def cross_tally(self, table: Table, column: str, where: Where) -> pl.DataFrame:
        self._await_writes(table)
        cypher = statements.cross_tally(table, column, where)
        return _summed(self._in_parts(cypher, table, where), table.crossed(column))

    def count(self, table: Table, where: Where | None = None) -> int:
        self._await_writes(table)
        if where:
            cypher = f"{statements.matching(table, where)} RETURN count(n)"
            return sum(self._in_parts(cypher, table, where))
        if not table.ends:
            counts = self._connection.value(statements.counts_by_label())
            if counts.pop("KBuilder") == sum(counts.values()):  # no other node has a label of ours
                return int(counts[table.name])
        return int(self._connection.value(statements.count(table)))

    def revision(self) -> str:
        """It is polled, so it does not wait for a server that has gone."""
        return self._revision(patient=False)

    def commit(self, changes: Changes) -> None:
        if changes:
            with self._written() as writer, self._search.committing(changes):
                writer.commit(changes, stage_step(self, changes))
                self._views.sweep(self.revision)

    def read_attachments(self) -> Attachments:
        self._await_writes()
        return self._connection.transact(attachments.read_attachments, write=False)

    def stage_attachments(self, changes: Changes, attached: Attachments) -> None:
        """They join what users have attached here, which is not ours to remove."""
        changes.put(ADDITION, attached[ADDITION])
        changes.put(USER_LINK, attachments.missing_links(self._connection, attached))

    def format(self) -> int:
        return int(read_state(self._connection).get("format", FORMAT_VERSION))

    def migrate(self, stage: Callable[[Changes], None]) -> None:
        with self._written() as writer:
            stage(changes := Changes())
            writer.commit(changes, None, is_migration=True)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool = False
    ) -> list[dict[str, Any]]:
        def run(tx: ManagedTransaction) -> list[dict[str, Any]]:
            return [_plain(dict(record)) for record in tx.run(cypher, dict(parameters))]

        if write:
            with self._written() as writer, writer.applying():
                return list(writer.write(run))
        self._await_writes()
        with self.reading():
            return self._connection.transact(run, write=False)

    def cached_view(self, view: View, read: Callable[[FilePath], T]) -> T | None:
        self._await_writes()
        try:
            with self.reading():
                return self._views.open(view, read)
        finally:
            self._views.sweep()

    @contextmanager
    def reading(self) -> Iterator[None]:
        if self._is_reading or self._writer:
            yield
            return
        revision = self._settled_revision()
        self._is_reading = True
        try:
            yield
        except Exception:
            self._require_revision(revision)  # rows of two builds can break any reader
            raise
        else:
            self._require_revision(revision)
        finally:
            self._is_reading = False

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._written():
            yield

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _written(self) -> Iterator[Writer]:
        if self._writer:
            yield self._writer
            return
        writer = Writer(self._connection)
        with writer.locked():
            self._writer = writer
            try:
                yield writer
            finally:
                self._writer = None

    def _await_writes(self, table: Table | None = None) -> None:
        if self._writer:
            self._writer.finish(table)

    def _settled_revision(self) -> str:
        """Wait while a writer applies changes; if it has died, finish its work."""
        while (state := read_state(self._connection)).get("applying") and not self._writer:
            try:
                with Writer(self._connection).locked(only_to_recover=True):
                    pass
            except StoreBusyError:
                time.sleep(_POLL_SECONDS)
        return str(state.get("revision", ""))

    def _revision(self, *, patient: bool) -> str:
        self._await_writes()
        return str(read_state(self._connection, patient=patient).get("revision", ""))

    def _require_revision(self, revision: str) -> None:
        if self._revision(patient=True) != revision:
            raise StoreChangedError

    def _entered(self, table: Table, filters: dict[str, Any]) -> tuple[str | None, _Ids]:
        """The column to fetch rows by, or None for element ids, and its values in batches.

        The filters that those values meet are taken out.
        """
        entry, first = entry_column(table, filters), table.key[0]
        if entry in (*table.ends, "id"):
            ids = sorted(set(filters.pop(entry)) - {None})
            if len(ids) > _IDS_A_QUERY and not table.ends and is_empty(self._connection, table):
                ids = []  # a first build asks for many that cannot be there
            return entry, pieces(ids, _IDS_A_QUERY)
        if not filters:
            has_none = table.ends and is_empty(self._connection, table)
            return first, () if has_none else self._ids(table.ends.get(first, table))
        if table.ends and not entry:
            cypher = statements.starts(table, filters)
            ids = self._connection.value(cypher, where=statements.parameters(filters))
            return first, pieces(sorted(ids), _IDS_A_QUERY)
        if table.ends and entry:
            anchor, cypher = None, statements.element_ids(table, entry, filters)
            ids = self._connection.value(cypher, where=statements.parameters(filters))
        else:
            anchor, cypher = first, statements.ids(table, filters)
            ids = sorted(chain(*self._in_parts(cypher, table, filters)))
        filters.clear()
        return anchor, pieces(ids, _IDS_A_QUERY)

    def _in_parts(self, cypher: str, table: Table, where: Where, **others: Any) -> Iterator[Any]:
        """The answers for parts of `where` that share no row.

        The server opens a cursor for each value that it seeks, and too many exhaust its heap.
        """

        def answer(part: Where) -> Any:
            return self._connection.value(cypher, where=statements.parameters(part), **others)

        entry = entry_column(table, where)
        if entry is None or isinstance(values := where[entry], Bound):
            return iter([answer(where)])
        runs = pieces(list(set(values)), _IDS_A_QUERY)
        return in_threads(answer, (({**where, entry: some},) for (some,) in runs))

    def _ids(self, table: Table) -> _Ids:
        cypher, first, skip = statements.next_ids(table), "", 0
        while True:
            ids = self._connection.value(cypher, first=first, skip=skip, count=_IDS_A_PAGE + 1)
            yield from pieces(ids[:_IDS_A_PAGE], _IDS_A_QUERY)
            if len(ids) <= _IDS_A_PAGE:
                return
            # The index compares code points, but a plan that filters compares UTF-16 units. They
            # agree on any bound whose characters lie below the surrogates.
            is_safe = max(ids[-1]) < "\ud800"
            first, skip = (ids[-1], 0) if is_safe else (first, skip + _IDS_A_PAGE)

    def _fetch(
        self,
        table: Table,
        columns: Sequence[str],
        anchor: str | None,
        ids: _Ids,
        filters: Where,
    ) -> Iterator[pl.DataFrame]:
        cypher = statements.rows(table, columns, anchor, filters)
        kinds = {name: table.columns[name] for name in columns}
        where = statements.parameters(filters)

        def fetch(some: Sequence[str]) -> pl.DataFrame:
            return _framed(self._connection.value(cypher, ids=some, where=where), kinds)

        # The server reads the next rows while these are decoded.
        return in_threads(fetch, ids)


def _framed(rows: Sequence[Sequence[Any]], kinds: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """Of rows that have their dates as text."""
    sent = {name: TEXT if kind == DATE else kind for name, kind in kinds.items()}
    frame = frame_of({name: [row[n] for row in rows] for n, name in enumerate(sent)}, sent)
    return frame.with_columns(pl.col(n).str.to_date("%F") for n in kinds if kinds[n] == DATE)


def _summed(parts: Iterable[Sequence[Sequence[Any]]], shape: Table) -> pl.DataFrame:
    return _framed([*chain(*parts)], shape.columns).group_by(pl.exclude("count")).sum()


def _plain(value: Any) -> Any:
    match value:
        case Date() | DateTime() | Time():
            return value.to_native()
        case Duration():
            return value.iso_format()
        case Path():
            return {"nodes": _plain(value.nodes), "relationships": _plain(value.relationships)}
        case Entity() | dict():
            return {name: _plain(item) for name, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return value
