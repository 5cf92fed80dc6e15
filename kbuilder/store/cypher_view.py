"""Cypher on the embedded store, through a disposable LadybugDB copy of its public tables.

LadybugDB can lose data when it is killed while writing, so it is never the record.
"""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import ladybug
import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.progress import step
from kbuilder.store.protocol import Store
from kbuilder.store.schema import TABLES
from kbuilder.store.table import BOOLEAN, DATE, INTEGER, REAL, TEXT, Table

_TYPES: dict[Any, str] = {
    TEXT: "STRING",
    INTEGER: "INT64",
    REAL: "DOUBLE",
    BOOLEAN: "BOOLEAN",
    DATE: "DATE",
}
# The default reserves 8 TB of address space, which a memory cap refuses.
_LIMITS: dict[str, Any] = {"max_db_size": 2**36, "buffer_pool_size": 2**31}
_LONGEST_PATH = 10_000  # the default silently ends `*` at 30 hops
# LadybugDB walks every path of a `*`, even under DISTINCT. Neo4j reads this hint as a comment.
_ANY_PATH = "/* any path */"
_QUOTED = re.compile(r"""//.*|/\*(?s:.*?)\*/|`[^`]*`|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
# Read-only mode still lets COPY and EXPORT write files.
_ONE_READ = re.compile(r"\s*(MATCH|OPTIONAL|RETURN|WITH|UNWIND|CALL|EXPLAIN)\b[^;]*[;\s]*", re.I)
_NEO4J_FUNCTIONS = ("datetime(x) AS CAST(x AS TIMESTAMP_TZ)", "toString(x) AS CAST(x AS STRING)")
_PUBLIC = [t for t in TABLES if not any(part.internal for part in (t, *t.ends.values()))]


def query_view(store: Store, cypher: str, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Call it inside `store.reading()`."""
    if not _ONE_READ.fullmatch(_QUOTED.sub(" ", cypher)):
        raise KBuilderError(
            "The embedded store runs one reading query at a time, such as MATCH ... RETURN ..."
        )
    cypher = _QUOTED.sub(lambda part: " SHORTEST " if part[0] == _ANY_PATH else part[0], cypher)
    try:
        with ExitStack() as stack:
            name = f"cypher-{ladybug.__version__}"
            database = store.cached_view(name, partial(_write_view, store), _open_view)
            if database is None:
                view = Path(stack.enter_context(tempfile.TemporaryDirectory()), "view")
                _write_view(store, view)
                database = _open_view(view)
            stack.enter_context(closing(database))
            connection = stack.enter_context(closing(ladybug.Connection(database)))
            connection.execute(f"CALL var_length_extend_max_depth={_LONGEST_PATH}")
            result = connection.execute(cypher, dict(parameters))
            assert not isinstance(result, list)
            names = result.get_column_names()
            return [dict(zip(names, map(_plain, row), strict=True)) for row in result.get_all()]
    except (RuntimeError, OSError) as error:
        raise KBuilderError(f"Cypher failed: {error}") from error


def _open_view(view: Path, *, read_only: bool = True) -> ladybug.Database:
    path: Any = os.fsencode(view)  # it would encode a str as UTF-8, whatever the locale
    return ladybug.Database(path, read_only=read_only, **_LIMITS)


def _write_view(store: Store, view: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        step("Preparing Cypher", len(_PUBLIC)) as advance,
        closing(_open_view(view, read_only=False)) as database,
        closing(ladybug.Connection(database)) as connection,
    ):
        for function in _NEO4J_FUNCTIONS:
            connection.execute(f"CREATE MACRO {function}")
        for table in _PUBLIC:
            connection.execute(_declaration(table))
            mark = pl.lit(True) if table.ends else pl.lit(table.name)
            rows = store.read(table).with_columns(kbuilder=mark)
            if rows.height:
                _copy(connection, table, rows, Path(scratch, "rows.parquet"))
            advance(1)


def _copy(connection: ladybug.Connection, table: Table, rows: pl.DataFrame, file: Path) -> None:
    with file.open("w+b") as stream:
        rows.write_parquet(stream, compression="lz4")
        stream.flush()
        # A statement must be valid text, and a POSIX path need not be.
        name = file.as_posix()
        name = name if name.isascii() or os.name == "nt" else f"/dev/fd/{stream.fileno()}"
        source = json.dumps(name, ensure_ascii=False)
        connection.execute(f"COPY `{table.name}` FROM {source} (file_format='parquet')")


def _declaration(table: Table) -> str:
    columns = ", ".join(
        f"`{name}` {_TYPES[kind.inner] + '[]' if isinstance(kind, pl.List) else _TYPES[kind]}"
        for name, kind in {**table.columns, "kbuilder": BOOLEAN if table.ends else TEXT}.items()
        if name not in table.ends
    )
    if table.ends:
        start, end = table.ends.values()
        return f"CREATE REL TABLE `{table.name}` (FROM `{start.name}` TO `{end.name}`, {columns})"
    return f"CREATE NODE TABLE `{table.name}` ({columns}, PRIMARY KEY (id))"


def _plain(value: Any) -> Any:
    """A value as Neo4j would give it."""
    match value:
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case {"_NODES": nodes, "_RELS": links}:
            return {"nodes": _plain(nodes), "relationships": _plain(links)}
        case {"_LABEL": _}:
            return {k: _plain(v) for k, v in value.items() if v is not None and k[0] != "_"}
        case dict():
            return {name: _plain(item) for name, item in value.items()}
        case list():
            return [_plain(item) for item in value]
    return value
