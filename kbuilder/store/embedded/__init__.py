"""The embedded store: a SQLite file in a folder."""

import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
from filelock import FileLock, Timeout

from kbuilder.errors import KBuilderError
from kbuilder.progress import step
from kbuilder.store.attachments import stage_following
from kbuilder.store.changes import Changes
from kbuilder.store.embedded import record, remains, sql
from kbuilder.store.embedded.files import DRAFT, LOCK, RECORD, SEARCH, VIEWS, require_outside_stores
from kbuilder.store.protocol import (
    SCAN_ROWS,
    Store,
    StoreBusyError,
    StoreChangedError,
    Where,
    entry_column,
    require_known_format,
)
from kbuilder.store.schema import ARTICLE, FORMAT_VERSION
from kbuilder.store.search_files import SearchFiles
from kbuilder.store.table import Table
from kbuilder.store.trail import stage_step
from kbuilder.store.views import View, Views

T = TypeVar("T")

_READERS_SECONDS = 5  # how long an erasure waits for them, before it leaves its end to the last
_WALKED_FOR_EACH = 20


class EmbeddedStore(Store):
    """Nothing is created on disk until the first write."""

    def __init__(self, folder: Path) -> None:
        self.location = str(folder)
        self.views = folder / VIEWS
        self._folder, self._record = folder, folder / RECORD
        self._views = Views(self.views, self, self._latest_revision)
        self.search_files = self._search = SearchFiles(folder / SEARCH, self._latest_revision)
        self._lock = FileLock(folder / LOCK, blocking=False)
        self._connection: record.Connection | None = None
        if folder.exists() and not folder.is_dir():
            raise KBuilderError(f"{folder} is a file. An embedded store is a folder.")

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> Iterator[pl.DataFrame]:
        wanted = columns or list(table.columns)
        return self._selected(table, wanted, *sql.select(table, wanted, where or {}))

    def extremes(
        self, table: Table, column: str, count: int, where: Where, *, highest: bool
    ) -> list[Any]:
        def among(walked: int | None) -> list[Any]:
            query = sql.extremes(table, column, count, where, highest=highest, walked=walked)
            batches = self._selected(table, [column], *query)
            return [value for batch in batches for value in batch[column].drop_nulls()]

        if set(where) <= {column}:
            return among(count)
        # Where few rows meet `where`, a scan is ten times faster than walking on.
        found = among(_WALKED_FOR_EACH * count)
        return found if len(found) == count else among(None)

    def narrowed(self, table: Table, columns: Sequence[str], text: str, where: Where) -> Where:
        tests, values = sql.conditions(where, entry_column(table, where))
        containing = " OR ".join(map(sql.may_contain, columns))
        with self._explained():
            if (db := self._open()) is None:
                return where
            rows = db.execute(
                f'SELECT id FROM "{table.name}" WHERE {tests} AND ({containing})',
                [*values, *[text] * len(columns)],
            )
            return {"id": [id_ for (id_,) in rows]}

    def tally(
        self, table: Table, column: str, where: Where | None = None, least: int = 1
    ) -> pl.DataFrame:
        return self._whole(table.counted(column), *sql.tally(table, column, where or {}, least))

    def cross_tally(self, table: Table, column: str, where: Where) -> pl.DataFrame:
        return self._whole(table.crossed(column), *sql.cross_tally(table, column, where))

    def count(self, table: Table, where: Where | None = None) -> int:
        if where:
            counts = self._selected(table.counted(), ["count"], *sql.count(table, where))
            return sum(batch.item() for batch in counts)
        with self._explained():
            db = self._open()
            return sql.size(db, table) if db else 0

    def revision(self) -> str:
        with self._explained():
            db = self._reopen_if_outdated()
            return sql.revision(db) if db else ""

    def commit(self, changes: Changes) -> None:
        if not changes:
            return
        with self.writing(), self._explained(), self._search.committing(changes):
            db = self._open() or self._create()
            with db:
                db.execute("BEGIN IMMEDIATE")
                stage_following(self.read, changes)
                sql.set_revision(db, stage_step(self, changes))
                sql.apply(db, changes)
                if changes.keys_to_delete(ARTICLE).height:  # lest a kill precede `erase_remains`
                    remains.note(db, remains.Step.REWRITE)
            self._views.sweep()

    def erase_remains(self) -> None:
        with self._explained():
            if self.is_read_only() or (db := self._open()) is None:
                return
            with self.writing(), step("Erasing what was deleted"):
                remains.note(db, remains.Step.REWRITE)
                try:
                    self._finish_erasure(db, _READERS_SECONDS)
                except sqlite3.OperationalError as error:
                    raise KBuilderError(
                        f"The change is stored, but what it deleted is not yet erased from "
                        f"{self.location}: {error}. Make room there and in the temporary folder "
                        "(TMPDIR), and the next command erases it."
                    ) from error

    def format(self) -> int:
        with self._explained():
            db = self._open()
            return sql.format_of(db) if db else FORMAT_VERSION

    def is_read_only(self) -> bool:
        return record.is_read_only(self._record) or bool(
            self._connection and not self._connection.record
        )

    def migrate(self, stage: Callable[[Changes], None]) -> None:
        with self._explained():
            db, changes = self._open() or self._create(), Changes()
            if self.is_read_only():
                with self.reading():
                    copy = record.private_copy(db)
                self.close()
                db = self._connection = copy
            with db:
                db.execute("BEGIN IMMEDIATE")
                sql.declare_all(db)
                stage(changes)
                sql.apply(db, changes)
                if db.record:  # a copy keeps the revision of the file that it stands for
                    sql.set_revision(db, uuid.uuid4().hex)
                    remains.note(db, remains.Step.REWRITE)
            self._views.sweep()

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool = False
    ) -> list[dict[str, Any]]:
        if write:
            raise KBuilderError(
                "Cypher cannot write to the embedded store. Use kbuilder's curation commands, "
                "or move to Neo4j with `kbuilder copy --to URI`."
            )
        try:  # late, since some platforms have no LadybugDB, and only this needs it
            from kbuilder.store.cypher_view import query_view
        except ImportError as error:
            raise KBuilderError(
                f"Cypher on a folder needs LadybugDB, which does not load here ({error}). "
                "Use `kbuilder sparql`, or move to Neo4j with `kbuilder copy --to URI`."
            ) from None

        with self.reading():
            if not self.revision():
                raise KBuilderError(f"{self.location} is empty. Run `kbuilder build FILE` first.")
            return query_view(self, cypher, parameters)

    def cached_view(self, view: View, read: Callable[[Path], T]) -> T | None:
        with self.reading():
            return self._views.open(view, read)

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._explained():
            db = self._reopen_if_outdated()
            if db is None or db.in_transaction:
                yield
                return
            db.execute("BEGIN")
            try:
                sql.revision(db)  # the first read fixes the snapshot
                yield
            finally:
                db.rollback()
                if not db.holds_locks and db.is_outdated():
                    raise StoreChangedError
                self._catch_up(db)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._explained():
            self._reopen_if_outdated()  # a newer format is refused before anything is touched
        with self._locked():
            with self._explained():
                self._reopen_if_outdated()  # the writer before may have replaced the file
            yield

    @contextmanager
    def replacement(self) -> Iterator[Store]:
        """A store to fill, which takes this one's place once that has succeeded.

        Only the format of the old one is read, so it may be damaged in any way.
        """
        if not self._record.exists():
            yield self
            return
        with suppress(sqlite3.DatabaseError), closing(record.connect(self._record)) as old:
            require_known_format(sql.format_of(old), self.location)
        with self._locked(), self._explained():
            draft = EmbeddedStore(self._folder / DRAFT)
            draft.location = self.location
            try:
                draft._folder.mkdir()
                with closing(draft):
                    db = draft._create()
                    yield draft
                    remains.note(db, remains.Step.EMPTY_LOG)
                    # Closing would do the same, but say nothing of a full disk.
                    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                self.close()
                with self._search.forgetting():
                    record.replace_record(self._record, draft._record)
            finally:
                shutil.rmtree(draft._folder, ignore_errors=True)
            if new := self._open():
                self._finish_erasure(new, _READERS_SECONDS)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _whole(self, shape: Table, query: str, parameters: list[Any]) -> pl.DataFrame:
        batches = self._selected(shape, list(shape.columns), query, parameters)
        return pl.concat([shape.frame(), *batches])

    def _selected(
        self, table: Table, columns: Sequence[str], query: str, parameters: list[Any]
    ) -> Iterator[pl.DataFrame]:
        kinds = {name: table.columns[name] for name in columns}
        stored = {name: sql.stored_type(kind) for name, kind in kinds.items()}
        decoded = [sql.decoded(name, kind) for name, kind in kinds.items() if kind != stored[name]]
        with self._explained():
            if (db := self._open()) is None:
                return
            cursor = db.execute(query, parameters)
            while rows := cursor.fetchmany(SCAN_ROWS):
                batch = pl.DataFrame(rows, schema=stored, orient="row")
                yield batch.with_columns(decoded) if decoded else batch

    def _open(self) -> record.Connection | None:
        """The connection, or None while nothing has ever been committed."""
        if self._connection is None and self._record.exists():
            db = record.connect(self._record)
            version = sql.format_of(db)
            if 0 < version <= FORMAT_VERSION:
                self._connection = db
                self._catch_up(db)
            else:
                db.close()
                require_known_format(version, self.location)
        return self._connection

    def _reopen_if_outdated(self) -> record.Connection | None:
        if (db := self._connection) and not db.in_transaction and db.is_outdated():
            self.close()
        return self._open()

    def _create(self) -> record.Connection:
        shutil.rmtree(self._search.folder, ignore_errors=True)  # that of a record that was lost
        db = record.connect(self._record)
        db.execute("PRAGMA journal_mode = WAL")
        with db:
            db.execute("BEGIN IMMEDIATE")
            sql.declare_all(db)
            db.execute("CREATE TABLE state AS SELECT '' AS revision")
        self._connection = db
        return db

    def _latest_revision(self) -> str:
        """Even while this store is being read at an earlier one."""
        with closing(record.connect(self._record)) as db:
            return sql.revision(db)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if self.is_read_only():
            raise KBuilderError(
                f"Cannot write to {self.location}: it is read-only. "
                "Make it writable, or use another folder, which `kbuilder copy` can fill."
            )
        if not self._record.exists():
            require_outside_stores(self._folder)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise StoreBusyError(self.location) from None
        except OSError as error:
            raise KBuilderError(f"Cannot write to {self.location}: {error.strerror}.") from None
        try:
            if self._lock.lock_counter == 1:  # a killed restore leaves its draft
                shutil.rmtree(self._folder / DRAFT, ignore_errors=True)
            yield
        finally:
            self._lock.release()

    def _catch_up(self, db: record.Connection) -> None:
        """Erase what a killed writer left, or one that readers held up. Failing harms no read."""
        if not self.is_read_only():
            with suppress(sqlite3.DatabaseError, KBuilderError):
                self._views.sweep()
                self._finish_erasure(db, patience=0)

    def _finish_erasure(self, db: record.Connection, patience: float) -> None:
        if step := remains.due(db):
            # Its own connection, as SQLite does neither step beside an unfinished scan.
            with closing(record.connect(self._record)) as eraser:
                if step is remains.Step.REWRITE:
                    with self._locked():
                        remains.rewrite(eraser)
                remains.empty_log(eraser, patience)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise KBuilderError(
                f"Cannot use the store in {self.location}: {error}. Check the disk's free space "
                "and the folder's permissions, or restore a backup with `kbuilder copy --store "
                f"BACKUP --to {self.location} --overwrite`."
            ) from error
