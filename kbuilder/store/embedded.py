"""The embedded store: a SQLite file in a folder."""

import json
import shutil
import sqlite3
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import starmap
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from kbuilder.errors import KBuilderError
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import (
    SCAN_ROWS,
    AtLeast,
    AtMost,
    Store,
    StoreBusyError,
    Where,
    require_known_format,
)
from kbuilder.store.schema import FORMAT_VERSION, NODES, RELATIONSHIPS, TABLES
from kbuilder.store.schema.table import BOOLEAN, DATE, INTEGER, REAL, TEXT, Table

RECORD = "kbuilder.sqlite"
_SQL_TYPES: dict[pl.DataType, str] = {INTEGER: "INTEGER", BOOLEAN: "INTEGER", REAL: "REAL"}


class EmbeddedStore(Store):
    """Nothing is created on disk until the first write."""

    def __init__(self, folder: Path) -> None:
        self.location = str(folder)
        self.views: Path = folder / "kbuilder-views"
        self._folder = folder
        self._lock = FileLock(folder / "writer.lock", blocking=False)
        self._connection: sqlite3.Connection | None = None
        if folder.exists() and not folder.is_dir():
            raise KBuilderError(f"{folder} is a file. An embedded store is a folder.")

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        where: Where | None = None,
    ) -> Iterator[pl.DataFrame]:
        return self._selected(table, columns or list(table.columns), where or {}, _names(table.key))

    def extremes(
        self, table: Table, column: str, count: int, where: Where, *, highest: bool
    ) -> list[Any]:
        # The + makes it scan. Walking the index is ten times slower when few rows meet `where`.
        order = f'+"{column}" {"DESC" if highest else "ASC"} NULLS LAST LIMIT {count:d}'
        batches = self._selected(table, [column], where, order)
        return [value for batch in batches for value in batch[column].drop_nulls()]

    def narrowed(self, table: Table, columns: Sequence[str], text: str, where: Where) -> Where:
        tests = dict(starmap(_test, where.items()))
        conditions = " AND ".join([*tests, f"({' OR '.join(map(_may_contain, columns))})"])
        with self._explained():
            if (db := self._open()) is None:
                return where
            rows = db.execute(
                f'SELECT id FROM "{table.name}" WHERE {conditions}',
                [*tests.values(), *[text] * len(columns)],
            )
            return {"id": [id_ for (id_,) in rows]}

    def count(self, table: Table) -> int:
        with self._explained():
            db = self._open()
            return (
                int(db.execute(f'SELECT count(*) FROM "{table.name}"').fetchone()[0]) if db else 0
            )

    def revision(self) -> str:
        with self._explained():
            db = self._open()
            return str(db.execute("SELECT revision FROM state").fetchone()[0]) if db else ""

    def commit(self, changes: Changes) -> None:
        if not changes:
            return
        with self.writing(), self._explained():
            db = self._open() or self._create()
            with db:
                db.execute("BEGIN IMMEDIATE")
                _apply(db, changes)
            shutil.rmtree(self.views, ignore_errors=True)

    def format(self) -> int:
        with self._explained():
            db = self._open()
            return int(db.execute("PRAGMA user_version").fetchone()[0]) if db else FORMAT_VERSION

    def migrate(self, stage: Callable[[Changes], None]) -> None:
        with self._explained():
            db, changes = self._open() or self._create(), Changes()
            with db:
                db.execute("BEGIN IMMEDIATE")
                _declare_all(db)
                stage(changes)
                _apply(db, changes)
            shutil.rmtree(self.views, ignore_errors=True)

    def query(
        self, cypher: str, parameters: Mapping[str, Any], *, write: bool = False
    ) -> list[dict[str, Any]]:
        if write:
            raise KBuilderError(
                "Cypher cannot write to the embedded store. Use kbuilder's curation commands, "
                "or move to Neo4j with `kbuilder copy --to URI`."
            )
        # Imported late: LadybugDB needs a system OpenSSL on some platforms, and only this needs it.
        from kbuilder.store.cypher_view import query_view

        with self.reading():
            if not (revision := self.revision()):
                raise KBuilderError(f"{self.location} is empty. Run `kbuilder build FILE` first.")
            return query_view(self, self.views, revision, cypher, parameters)

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._explained():
            db = self._open()
            if db is None or db.in_transaction:
                yield
                return
            db.execute("BEGIN")
            try:
                db.execute("SELECT revision FROM state")  # the first read fixes the snapshot
                yield
            finally:
                db.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._explained():
            self._open()  # a newer format is refused before anything is touched
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise StoreBusyError(self.location) from None
        except OSError as error:
            raise KBuilderError(f"Cannot write to {self.location}: {error.strerror}.") from None
        try:
            yield
        finally:
            self._lock.release()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _selected(
        self, table: Table, columns: Sequence[str], where: Where, order: str
    ) -> Iterator[pl.DataFrame]:
        kinds = {name: table.columns[name] for name in columns}
        stored = {name: _stored_type(kind) for name, kind in kinds.items()}
        tests = dict(starmap(_test, where.items()))
        with self._explained():
            if (db := self._open()) is None:
                return
            cursor = db.execute(
                f'SELECT {_names(kinds)} FROM "{table.name}" WHERE {" AND ".join(tests) or 1} '
                f"ORDER BY {order}",
                list(tests.values()),
            )
            while rows := cursor.fetchmany(SCAN_ROWS):
                batch = pl.DataFrame(rows, schema=stored, orient="row")
                yield batch.select(_decoded(name, kind) for name, kind in kinds.items())

    def _open(self) -> sqlite3.Connection | None:
        """The connection, or None while nothing has ever been committed."""
        if self._connection is None and (self._folder / RECORD).exists():
            db = self._connect()
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if 0 < version <= FORMAT_VERSION:
                self._connection = db
            else:
                db.close()
                require_known_format(version, self.location)
        return self._connection

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._folder / RECORD, isolation_level=None, check_same_thread=False)
        db.execute("PRAGMA cache_size = -131072")
        return db

    def _create(self) -> sqlite3.Connection:
        db = self._connect()
        db.execute("PRAGMA journal_mode = WAL")
        with db:
            db.execute("BEGIN IMMEDIATE")
            _declare_all(db)
            db.execute("CREATE TABLE state AS SELECT '' AS revision")
        self._connection = db
        return db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise KBuilderError(
                f"Cannot use the store in {self.location}: {error}. "
                "Check the disk's free space and the folder's permissions, or restore a copy."
            ) from error


def _names(columns: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _test(column: str, allowed: Collection[Any] | AtLeast | AtMost) -> tuple[str, Any]:
    """SQL, and the value of its one parameter."""
    if isinstance(allowed, AtLeast | AtMost):
        bound = str(allowed.value) if isinstance(allowed.value, date) else allowed.value
        return f'"{column}" {">=" if isinstance(allowed, AtLeast) else "<="} ?', bound
    return f'"{column}" IN (SELECT value FROM json_each(?))', json.dumps(list(allowed), default=str)


def _may_contain(column: str) -> str:
    """SQL with one parameter. A backslash may be an escape in a list's JSON, and hide a match."""
    is_not_ascii = f'length("{column}") < length(CAST("{column}" AS BLOB))'
    return f"""instr(lower("{column}"), ?) OR {is_not_ascii} OR instr("{column}", '\\')"""


def _declare_all(db: sqlite3.Connection) -> None:
    for table in TABLES:
        _declare(db, table)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _declare(db: sqlite3.Connection, table: Table) -> None:
    """Create what is missing of a table."""
    columns = {n: f'"{n}" {_SQL_TYPES.get(kind, "TEXT")}' for n, kind in table.columns.items()}
    db.execute(
        f'CREATE TABLE IF NOT EXISTS "{table.name}" '
        f"({', '.join(columns.values())}, PRIMARY KEY ({_names(table.key)}))"
        + (" WITHOUT ROWID" if table.ends else "")
    )
    present = {name for _, name, *_ in db.execute(f'PRAGMA table_info("{table.name}")')}
    for name in (name for name in columns if name not in present):
        db.execute(f'ALTER TABLE "{table.name}" ADD COLUMN {columns[name]}')
    for name in (*list(table.ends)[1:], *table.indexed):
        db.execute(
            f'CREATE INDEX IF NOT EXISTS "{table.name} by {name}" ON "{table.name}" ("{name}")'
        )


def _apply(db: sqlite3.Connection, changes: Changes) -> None:
    for table in changes.touching((*NODES, *RELATIONSHIPS)):
        _put(db, table, changes.rows_to_put(table))
    for table in changes.touching((*RELATIONSHIPS, *NODES)):
        _delete(db, table, changes.keys_to_delete(table))
    db.execute("UPDATE state SET revision = ?", [uuid.uuid4().hex])


def _put(db: sqlite3.Connection, table: Table, rows: pl.DataFrame) -> None:
    marks = ", ".join("?" * rows.width)
    statement = f'REPLACE INTO "{table.name}" ({_names(rows.columns)}) VALUES ({marks})'
    for batch in rows.iter_slices(SCAN_ROWS):
        db.executemany(statement, _encoded(batch))


def _delete(db: sqlite3.Connection, table: Table, keys: pl.DataFrame) -> None:
    rows = _encoded(keys)
    match = " AND ".join(f'"{name}" = ?' for name in table.key)
    db.executemany(f'DELETE FROM "{table.name}" WHERE {match}', rows)
    for links in RELATIONSHIPS:
        for end, nodes in links.ends.items():
            if nodes is table:
                db.executemany(f'DELETE FROM "{links.name}" WHERE "{end}" = ?', rows)


def _stored_type(kind: pl.DataType) -> pl.DataType:
    return INTEGER if kind == BOOLEAN else kind if kind in _SQL_TYPES else TEXT


def _encoded(rows: pl.DataFrame) -> list[tuple[Any, ...]]:
    """Rows as SQLite takes them: dates as ISO text, lists as JSON."""
    # Polars writes JSON for structs only, so each list is wrapped as {"v":...} and unwrapped.
    lists = [
        pl.struct(v=name).struct.json_encode().str.slice(5).str.strip_suffix("}").alias(name)
        for name, kind in rows.schema.items()
        if isinstance(kind, pl.List)
    ]
    return rows.with_columns(pl.col(DATE).cast(TEXT), *lists).rows()


def _decoded(name: str, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List):
        return pl.col(name).str.json_decode(kind)
    return pl.col(name).str.to_date("%F") if kind == DATE else pl.col(name).cast(kind)
