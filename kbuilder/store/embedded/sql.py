"""The schema's tables in SQL."""

import json
import sqlite3
from collections.abc import Collection
from datetime import date
from itertools import chain
from typing import Any

import polars as pl

from kbuilder.core.workers import pieces
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import SCAN_ROWS, AsLongAs, Bound, Where, entry_column
from kbuilder.store.schema import FORMAT_VERSION, RELATIONSHIPS, STORED
from kbuilder.store.table import BOOLEAN, DATE, INTEGER, REAL, TEXT, Table

_SQL_TYPES: dict[pl.DataType, str] = {INTEGER: "INTEGER", BOOLEAN: "INTEGER", REAL: "REAL"}
_ROWS_A_STATEMENT = 100


def names(columns: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def conditions(where: Where, entry: str | None) -> tuple[str, list[Any]]:
    """SQL and its parameters. A + keeps the planner from every index but that of `entry`."""
    tests, values = ["1"], list[Any]()
    for name, allowed in where.items():
        column = f'{"" if name == entry else "+"}"{name}"'
        if isinstance(allowed, AsLongAs):
            column = f"json_array_length({column})"
        if isinstance(allowed, Bound):
            for sign, limit in allowed.limits().items():
                tests.append(f"{column} {sign} ?")
                values.append(str(limit) if isinstance(limit, date) else limit)
        else:
            tests.append(
                f"{column} {'=' if len(allowed) == 1 else 'IN'} (SELECT value FROM json_each(?))"
            )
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


def cross_tally(table: Table, column: str, where: Where) -> tuple[str, list[Any]]:
    """The planner would rather look the whole node up by its key than use a covering index."""
    (start, nodes), (end, _) = table.ends.items()
    tests, values = conditions(where, entry_column(table, where))
    covering = (name for name, own in _indexes(nodes).items() if own[0] == "id" and column in own)
    hint = next((f'INDEXED BY "{name}"' for name in covering), "")
    value = f'(SELECT "{column}" FROM "{nodes.name}" {hint} WHERE id = "{start}")'
    query = f'SELECT "{end}", {value}, count(*) FROM "{table.name}" WHERE {tests} GROUP BY 1, 2'
    return query, values


def may_contain(column: str) -> str:
    """SQL with one parameter. A backslash may be an escape in a list's JSON, and hide a match."""
    is_not_ascii = f'length("{column}") < length(CAST("{column}" AS BLOB))'
    contains = f""""{column}" LIKE '%' || substr(?, 1, 99) || '%'"""
    return f"""{contains} OR {is_not_ascii} OR instr("{column}", '\\')"""


def declare_all(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS sizes (name TEXT PRIMARY KEY, size INTEGER)")
    for table in STORED:
        _declare(db, table)
        db.execute(f'REPLACE INTO sizes SELECT ?, count(*) FROM "{table.name}"', [table.name])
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
    _index(db, table)


def _indexes(table: Table) -> dict[str, tuple[str, ...]]:
    groups = (*zip((*list(table.ends)[1:], *table.indexed)), *table.covered)
    return {f"{table.name} by {', '.join(group)}": group for group in groups}


def _index(db: sqlite3.Connection, table: Table) -> None:
    for index, columns in _indexes(table).items():
        db.execute(f'CREATE INDEX IF NOT EXISTS "{index}" ON "{table.name}" ({names(columns)})')


def size(db: sqlite3.Connection, table: Table) -> int:
    """Each commit keeps the number of rows, as SQLite would count them one by one."""
    return int(db.execute("SELECT size FROM sizes WHERE name = ?", [table.name]).fetchone()[0])


def apply(db: sqlite3.Connection, changes: Changes) -> None:
    for table in changes.touching(STORED):
        # To sort once is faster than to keep an index in order row by row.
        if is_bulk := changes.count_to_put(table) > SCAN_ROWS + size(db, table):
            for index in _indexes(table):
                _drop_index(db, index)
        for rows in changes.batches_to_put(table):
            _put(db, table, rows)
        if is_bulk:
            _index(db, table)
    for table in changes.touching(reversed(STORED)):
        _delete(db, table, changes.keys_to_delete(table))


def revision(db: sqlite3.Connection) -> str:
    return str(db.execute("SELECT revision FROM state").fetchone()[0])


def set_revision(db: sqlite3.Connection, revision: str) -> None:
    db.execute("UPDATE state SET revision = ?", [revision])


def format_of(db: sqlite3.Connection) -> int:
    """0 until the tables are declared."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _drop_index(db: sqlite3.Connection, index: str) -> None:
    try:
        db.execute(f'DROP INDEX IF EXISTS "{index}"')
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_LOCKED:  # as it is beside an unfinished scan
            raise


def _put(db: sqlite3.Connection, table: Table, rows: pl.DataFrame) -> None:
    target = f'"{table.name}" ({names(table.columns)})'
    marks, added = f"({', '.join('?' * rows.width)})", 0
    for batch in rows.iter_slices(SCAN_ROWS):
        for (some,) in pieces(_encoded(batch), _ROWS_A_STATEMENT):
            into = f"INTO {target} VALUES {','.join([marks] * len(some))}"
            cells = [*chain.from_iterable(some)]
            added += (new := db.execute(f"INSERT OR IGNORE {into}", cells).rowcount)
            if new < len(some):
                db.execute(f"REPLACE {into}", cells)
    _resize(db, table, added)


def _delete(db: sqlite3.Connection, table: Table, keys: pl.DataFrame) -> None:
    ends = [
        (links, (end,)) for links in RELATIONSHIPS for end in links.ends if links.ends[end] is table
    ]
    for batch in keys.iter_slices(SCAN_ROWS):
        rows = _encoded(batch)
        for losing, columns in ((table, table.key), *ends):
            match = " AND ".join(f'"{name}" = ?' for name in columns)
            cursor = db.executemany(f'DELETE FROM "{losing.name}" WHERE {match}', rows)
            _resize(db, losing, -cursor.rowcount)


def _resize(db: sqlite3.Connection, table: Table, by: int) -> None:
    db.execute("UPDATE sizes SET size = size + ? WHERE name = ?", [by, table.name])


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
