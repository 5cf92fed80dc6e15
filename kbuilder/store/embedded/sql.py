"""The schema's tables in SQL."""

import json
import sqlite3
import uuid
from collections.abc import Collection
from datetime import date
from typing import Any

import polars as pl

from kbuilder.store.changes import Changes
from kbuilder.store.protocol import SCAN_ROWS, Bound, Where, entry_column
from kbuilder.store.schema import FORMAT_VERSION, NODES, RELATIONSHIPS, TABLES
from kbuilder.store.table import BOOLEAN, DATE, INTEGER, REAL, TEXT, Table

_SQL_TYPES: dict[pl.DataType, str] = {INTEGER: "INTEGER", BOOLEAN: "INTEGER", REAL: "REAL"}


def names(columns: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def conditions(where: Where, entry: str | None) -> tuple[str, list[Any]]:
    """SQL and its parameters. A + keeps the planner from every index but that of `entry`."""
    tests, values = ["1"], list[Any]()
    for name, allowed in where.items():
        column = f'{"" if name == entry else "+"}"{name}"'
        if isinstance(allowed, Bound):
            for sign, limit in allowed.limits().items():
                tests.append(f"{column} {sign} ?")
                values.append(str(limit) if isinstance(limit, date) else limit)
        else:
            tests.append(f"{column} IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(list(allowed), default=str))
    return " AND ".join(tests), values


def select(table: Table, columns: Collection[str], where: Where) -> tuple[str, list[Any]]:
    """In the order of the key. It is sorted for, as the planner would rather scan the key."""
    entry = entry_column(table, where)
    tests, values = conditions(where, entry)
    order = ", ".join(f'{"" if entry in (None, table.key[0]) else "+"}"{n}"' for n in table.key)
    return f'SELECT {names(columns)} FROM "{table.name}" WHERE {tests} ORDER BY {order}', values


def extremes(
    table: Table, column: str, count: int, where: Where, *, highest: bool, walked: int | None
) -> tuple[str, list[Any]]:
    """Of the `walked` outmost rows in the column's index, or else of all rows, by a scan."""
    way, rest = "DESC" if highest else "ASC", dict(where)
    source, values = f'"{table.name}"', list[Any]()
    if walked:
        bound, values = conditions({column: rest.pop(column)} if column in rest else {}, column)
        source = (
            f'(SELECT {names([column, *rest])} FROM {source} WHERE "{column}" IS NOT NULL '
            f'AND {bound} ORDER BY "{column}" {way} LIMIT {walked:d})'
        )
    tests, others = conditions(rest, None)
    order = f'+"{column}" {way} NULLS LAST LIMIT {count:d}'
    return f'SELECT "{column}" FROM {source} WHERE {tests} ORDER BY {order}', values + others


def count(table: Table, where: Where) -> tuple[str, list[Any]]:
    tests, values = conditions(where, entry_column(table, where))
    return f'SELECT count(*) FROM "{table.name}" WHERE {tests}', values


def tally(table: Table, column: str, where: Where, least: int) -> tuple[str, list[Any]]:
    tests, values = conditions(where, entry_column(table, where))
    groups = f"GROUP BY 1 HAVING count(*) >= {least:d}"
    return f'SELECT "{column}", count(*) FROM "{table.name}" WHERE {tests} {groups}', values


def may_contain(column: str) -> str:
    """SQL with one parameter. A backslash may be an escape in a list's JSON, and hide a match."""
    is_not_ascii = f'length("{column}") < length(CAST("{column}" AS BLOB))'
    return f"""instr(lower("{column}"), ?) OR {is_not_ascii} OR instr("{column}", '\\')"""


def declare_all(db: sqlite3.Connection) -> None:
    for table in TABLES:
        _declare(db, table)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _declare(db: sqlite3.Connection, table: Table) -> None:
    """Create what is missing of a table."""
    columns = {n: f'"{n}" {_SQL_TYPES.get(kind, "TEXT")}' for n, kind in table.columns.items()}
    db.execute(
        f'CREATE TABLE IF NOT EXISTS "{table.name}" '
        f"({', '.join(columns.values())}, PRIMARY KEY ({names(table.key)}))"
        + (" WITHOUT ROWID" if table.ends else "")
    )
    present = {name for _, name, *_ in db.execute(f'PRAGMA table_info("{table.name}")')}
    for name in (name for name in columns if name not in present):
        db.execute(f'ALTER TABLE "{table.name}" ADD COLUMN {columns[name]}')
    for name in (*list(table.ends)[1:], *table.indexed):
        db.execute(
            f'CREATE INDEX IF NOT EXISTS "{table.name} by {name}" ON "{table.name}" ("{name}")'
        )


def apply(db: sqlite3.Connection, changes: Changes) -> None:
    for table in changes.touching((*NODES, *RELATIONSHIPS)):
        for rows in changes.batches_to_put(table):
            _put(db, table, rows)
    for table in changes.touching((*RELATIONSHIPS, *NODES)):
        _delete(db, table, changes.keys_to_delete(table))


def revision(db: sqlite3.Connection) -> str:
    return str(db.execute("SELECT revision FROM state").fetchone()[0])


def renew_revision(db: sqlite3.Connection) -> None:
    db.execute("UPDATE state SET revision = ?", [uuid.uuid4().hex])


def format_of(db: sqlite3.Connection) -> int:
    """0 until the tables are declared."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _put(db: sqlite3.Connection, table: Table, rows: pl.DataFrame) -> None:
    marks = ", ".join("?" * rows.width)
    statement = f'REPLACE INTO "{table.name}" ({names(rows.columns)}) VALUES ({marks})'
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


def stored_type(kind: pl.DataType) -> pl.DataType:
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


def decoded(name: str, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List):
        return pl.col(name).str.json_decode(kind)
    return pl.col(name).str.to_date("%F") if kind == DATE else pl.col(name).cast(kind)
