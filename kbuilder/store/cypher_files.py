"""A LadybugDB copy of a store's public tables: writing it, and catching up.

A checkpoint rewrites whole columns. So what has changed goes only to the database's log, which is
replayed by whoever opens it, and the large file is shared from one revision to the next.

To write articles' text, LadybugDB needs several times its size in memory. So a copy has it only if
it is made `with_text`.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ladybug
import polars as pl

from kbuilder.progress import step
from kbuilder.store.protocol import SCAN_ROWS, Store
from kbuilder.store.schema import ARTICLE, ENTITY, MENTIONS, PUBLIC
from kbuilder.store.table import BOOLEAN, DATE, INTEGER, REAL, TEXT, Table
from kbuilder.store.trail import Changed
from kbuilder.store.views import fork

LONGEST_LOG_BYTES = 16_000_000  # which take half a second to replay

_DATABASE = "graph"
_TYPES: dict[Any, str] = {
    TEXT: "STRING",
    INTEGER: "INT64",
    REAL: "DOUBLE",
    BOOLEAN: "BOOLEAN",
    DATE: "DATE",
}
# The defaults reserve more address space than a memory cap allows.
_LARGEST_DATABASE = 2**36
_POOL_BYTES = 2**31
_LEAST_POOL_BYTES = 600_000_000  # for writing, which fills all that it is given
_POOL_BYTES_A_MENTION = 160
_POOL_BYTES_A_TEXT = 40_000
_POOL_IS_FULL = "buffer pool is full"
_DOUBLINGS = 3
_NODES_A_GROUP = 2**17  # which LadybugDB writes at once
_FILE_BYTES = 32_000_000
_NEO4J_FUNCTIONS = ("datetime(x) AS CAST(x AS TIMESTAMP_TZ)", "toString(x) AS CAST(x AS STRING)")


def open_view(view: Path, pool: int = _POOL_BYTES, **options: Any) -> ladybug.Database:
    path: Any = os.fsencode(view / _DATABASE)  # it would encode a str as UTF-8, whatever the locale
    options = {"read_only": True, "auto_checkpoint": False} | options
    return ladybug.Database(path, buffer_pool_size=pool, max_db_size=_LARGEST_DATABASE, **options)


def write_view(store: Store, view: Path, *, with_text: bool) -> None:
    """How much memory LadybugDB needs can only be guessed, so it may be given more."""
    pool = _pool_to_write(store, with_text)
    for _ in range(_DOUBLINGS):
        try:
            return _write(store, view, pool, with_text)
        except RuntimeError as error:
            if _POOL_IS_FULL not in str(error):
                raise
        shutil.rmtree(view)  # a table may have been copied without its checkpoint
        pool *= 2
    return _write(store, view, pool, with_text)


def _write(store: Store, view: Path, pool: int, with_text: bool) -> None:
    view.mkdir()
    with step("Preparing Cypher", len(PUBLIC)) as advance, _writing(view, pool) as connection:
        for function in _NEO4J_FUNCTIONS:
            connection.execute(f"CREATE MACRO {function}")
        for table in PUBLIC:
            connection.execute(_declaration(table))
            batches = store.scan(table, _columns(table, with_text))
            with _as_files((_marked(table, rows) for rows in batches), view) as files:
                if files:
                    connection.execute(f"COPY `{table.name}` FROM {files}")
            connection.execute("CHECKPOINT")
            advance(1)


def catch_up(store: Store, earlier: Path, view: Path, changed: Changed, *, with_text: bool) -> None:
    """Rows that have changed are taken out, and put in as the store has them now."""
    log = earlier / f"{_DATABASE}.wal"
    is_log_long = log.exists() and log.stat().st_size > LONGEST_LOG_BYTES
    fork(earlier, view, sharing=() if is_log_long else (_DATABASE,))
    with _writing(view, _POOL_BYTES + _pool_to_write(store, with_text)) as connection:
        for table in PUBLIC:
            for keys in changed.keys(table).select(_unit(table)).unique().iter_slices(SCAN_ROWS):
                rows = store.read_keys(table, keys).select(_columns(table, with_text))
                connection.execute("BEGIN TRANSACTION")
                # One by one, as it would scan the whole table to join it with a file.
                for key in (keys if table.ends else keys.join(rows, "id", "anti")).to_dicts():
                    connection.execute(_deleting(table), {f"_{k}": v for k, v in key.items()})
                with _as_files([_marked(table, rows).rename(lambda k: f"_{k}")], view) as files:
                    if files:
                        connection.execute(f"LOAD FROM {files} {_putting(table)}")
                connection.execute("COMMIT")
        if is_log_long:
            connection.execute("CHECKPOINT")


def _pool_to_write(store: Store, with_text: bool) -> int:
    texts = min(store.count(ARTICLE), _NODES_A_GROUP) * with_text
    pool = max(_LEAST_POOL_BYTES, _POOL_BYTES_A_MENTION * store.count(MENTIONS))
    return pool + _POOL_BYTES_A_TEXT * texts


@contextmanager
def _writing(view: Path, pool: int) -> Iterator[ladybug.Connection]:
    with (
        closing(open_view(view, pool, read_only=False, max_num_threads=1)) as database,
        closing(ladybug.Connection(database)) as connection,
    ):
        connection.execute("CALL force_checkpoint_on_close=false")
        yield connection


@contextmanager
def _as_files(batches: Iterable[pl.DataFrame], folder: Path) -> Iterator[str | None]:
    """How a statement names Parquet files with these rows, if there are any."""
    with TemporaryDirectory(dir=folder) as scratch, ExitStack() as opened:
        names: list[str] = []
        for rows in _joined(batches):
            file = Path(scratch, str(len(names)))
            stream = opened.enter_context(file.open("w+b"))
            rows.write_parquet(stream, compression="lz4", statistics=False)
            stream.flush()
            name = file.as_posix()
            # A statement must be valid text, in which * and [ are patterns. A path need not be.
            is_plain = name.isascii() and not set(name) & set("*?[")
            names.append(name if is_plain or os.name == "nt" else f"/dev/fd/{stream.fileno()}")
        yield f"{json.dumps(names, ensure_ascii=False)} (file_format='parquet')" if names else None


def _joined(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held, size = [], 0.0
    for rows in batches:
        held.append(rows)
        if (size := size + rows.estimated_size()) > _FILE_BYTES:
            yield pl.concat(held)
            held, size = [], 0
    if any(rows.height for rows in held):
        yield pl.concat(held)


def _columns(table: Table, with_text: bool) -> list[str]:
    return [name for name in table.columns if with_text or (table, name) != (ARTICLE, "text")]


def _marked(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    rows = pl.concat([table.frame(), rows], how="diagonal")
    return rows.with_columns(kbuilder=pl.lit(True) if table.ends else pl.lit(table.name))


def _properties(table: Table) -> dict[str, pl.DataType]:
    columns = {**table.columns, "kbuilder": BOOLEAN if table.ends else TEXT}
    return {name: kind for name, kind in columns.items() if name not in table.ends}


def _declaration(table: Table) -> str:
    columns = ", ".join(
        f"`{name}` {_TYPES[kind.inner] + '[]' if isinstance(kind, pl.List) else _TYPES[kind]}"
        for name, kind in _properties(table).items()
    )
    if table.ends:
        start, end = table.ends.values()
        return f"CREATE REL TABLE `{table.name}` (FROM `{start.name}` TO `{end.name}`, {columns})"
    return f"CREATE NODE TABLE `{table.name}` ({columns}, PRIMARY KEY (id))"


def _unit(table: Table) -> Sequence[str]:
    """The columns whose rows are replaced together: an end with few relationships, or the key."""
    return [end for end, nodes in table.ends.items() if nodes is not ENTITY][:1] or table.key


def _deleting(table: Table) -> str:
    if not table.ends:
        return f"MATCH (n:`{table.name}` {{id: $_id}}) DETACH DELETE n"
    a, b = (
        f"(:`{nodes.name}` {{id: $_{end}}})" if end in _unit(table) else "()"
        for end, nodes in table.ends.items()
    )
    rest = ", ".join(f"`{name}`: $_{name}" for name in _unit(table)[2:])
    return f"MATCH {a}-[n:`{table.name}` {{{rest}}}]->{b} DELETE n"


def _putting(table: Table) -> str:
    if not table.ends:
        values = ", ".join(f"n.`{name}` = _{name}" for name in _properties(table) if name != "id")
        return f"MERGE (n:`{table.name}` {{id: _id}}) SET {values}"
    a, b = (f"(`{end}`:`{nodes.name}` {{id: _{end}}})" for end, nodes in table.ends.items())
    values = ", ".join(f"`{name}`: _{name}" for name in _properties(table))
    start, end = table.ends
    # One MATCH would pair all nodes with all.
    return (
        f"MATCH {a} WITH * MATCH {b} CREATE (`{start}`)-[:`{table.name}` {{{values}}}]->(`{end}`)"
    )
