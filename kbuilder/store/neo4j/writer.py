"""Being the only writer, and applying changes of any size whole or not at all.

One State node holds the format, a revision, the writer's token and a flag, `applying`, under which
readers wait. Changes too large for one transaction are first stored as Staged nodes. Raising the
flag commits them: from then on, whoever finds the writer dead applies the rest. They are
applied in the background, so that the server works while a build computes.
"""

import gc
import io
import uuid
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Any

import polars as pl
from neo4j import ManagedTransaction

from kbuilder.errors import KBuilderError
from kbuilder.progress import step
from kbuilder.store.changes import Changes
from kbuilder.store.neo4j import beacon, statements
from kbuilder.store.neo4j.batches import Batch, batches_of
from kbuilder.store.neo4j.connection import Connection
from kbuilder.store.protocol import StoreBusyError, require_known_format
from kbuilder.store.schema import FORMAT_VERSION, STORED, TABLES
from kbuilder.store.table import Table

# What one transaction may write, in rows: it has to fit a server with 512 MB of heap.
TRANSACTION_ROWS = 40_000

_STATE = "(state:KBuilder {kbuilder: 'State', id: 'state'})"
_STAGED = "(staged:KBuilder {kbuilder: 'Staged', id: $id})"


def read_state(connection: Connection, *, patient: bool = True) -> dict[str, Any]:
    """The State node's properties; none before the first write."""
    read = connection.value if patient else connection.value_at_once
    state: dict[str, Any] = read(f"MATCH {_STATE} RETURN properties(state)") or {}
    require_known_format(state.get("format", FORMAT_VERSION), connection.uri)
    return state


def is_empty(connection: Connection, table: Table) -> bool:
    return bool(connection.value(statements.is_empty(table)))


class Writer:
    """Entering takes the write lock, and finishes or discards what a dead writer left."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._token = uuid.uuid4().hex
        self._background = ThreadPoolExecutor(1)
        self._unfinished: list[Future[None]] = []
        self._changing: Collection[Table] = ()

    @contextmanager
    def locked(self, *, only_to_recover: bool = False) -> Iterator[None]:
        """A reader asks `only_to_recover`, so that it never takes the turn of a live writer."""
        state = read_state(self._connection)
        if state.get("format", 0) < FORMAT_VERSION:
            self._declare()
        previous = state.get("writer", "")
        with beacon.lit(self._connection, self._token):
            is_held = beacon.is_lit(self._connection, previous)
            if is_held or not self._take(previous, only_to_recover):
                raise StoreBusyError(self._connection.uri)
            try:
                self._recover()
                yield
                self.finish()
            finally:
                self._background.shutdown(cancel_futures=True)
            # Said outright, so that the next writer need not wait for the server to notice.
            with suppress(KBuilderError):
                self._run(f"MATCH {_STATE} SET state.writer = ''")

    def _declare(self) -> None:
        """Create the constraints and the indexes that are missing."""
        # Apart, as it may wait for a rival's beacon, and must then hold no lock the rival needs.
        self._connection.value(beacon.CONSTRAINT, write=True)
        self._connection.transact(
            lambda tx: [tx.run(cypher).consume() for cypher in statements.schema()], write=True
        )
        self._connection.value("CALL db.awaitIndex('kbuilder_key')")

    def commit(self, changes: Changes, revision: str | None, *, is_migration: bool = False) -> None:
        def apply_all(tx: ManagedTransaction) -> None:
            for batch in first:
                batch.apply(tx)
            if is_migration:
                tx.run(f"MATCH {_STATE} SET state.format = $to", to=FORMAT_VERSION).consume()

        self.finish()
        self._recover()
        first: list[Batch] = []
        batches, weight = batches_of(changes, TRANSACTION_ROWS / 2), 0.0
        while weight <= TRANSACTION_ROWS and (one := next(batches, None)):
            first.append(one)
            weight += one.weight
        if weight <= TRANSACTION_ROWS:
            with self.applying(revision):
                self.write(apply_all)
            return
        # A staged batch is applied exactly once, so rows for an empty table need no search.
        empty = {t.name for t in changes.touching(TABLES) if is_empty(self._connection, t)}
        for number, batch in enumerate(chain(first, batches)):
            if batch.action == "put" and batch.table in empty:
                batch = batch._replace(action="create")
            packed = io.BytesIO()
            batch.rows.write_ipc(packed, compression="zstd")
            content = {"action": batch.action, "table": batch.table, "rows": packed.getvalue()}
            self._run(f"MERGE {_STAGED} SET staged += $content", id=number, content=content)
        self._flag(True, format=FORMAT_VERSION if is_migration else None)
        self._changing = changes.touching(STORED)
        self._drain(revision, apply=True)

    def finish(self, before_reading: Table | None = None) -> None:
        """Wait until the last commit is applied, unless it leaves these nodes alone."""
        if before_reading and not (before_reading.ends or before_reading in self._changing):
            return
        if self._unfinished:
            with step("Writing to Neo4j", len(self._unfinished)) as advance:
                for batch in self._unfinished:
                    batch.result()
                    advance(1)
            self._unfinished = []

    def _recover(self) -> None:
        self._drain(apply=read_state(self._connection)["applying"])
        self.finish()

    @contextmanager
    def applying(self, revision: str | None = None) -> Iterator[None]:
        """Keep readers out: Neo4j lets them see a transaction while it is being committed."""
        self.finish()
        self._flag(True)
        yield
        self._flag(False, revision)

    def write(self, work: Callable[[ManagedTransaction], Any]) -> Any:
        """One transaction, unless another writer took us for dead in the meantime."""

        def fenced(tx: ManagedTransaction) -> Any:
            holder = tx.run(f"MATCH {_STATE} SET state.writer = state.writer RETURN state.writer")
            if holder.value() != [self._token]:
                raise StoreBusyError(self._connection.uri)
            return work(tx)

        result = self._connection.transact(fenced, write=True)
        gc.collect(0)  # the driver leaves what was sent in reference cycles: 0.6 GB, unchecked
        return result

    def _run(self, cypher: str, **parameters: Any) -> None:
        self.write(lambda tx: tx.run(cypher, parameters).consume())

    def _flag(self, applying: bool, revision: str | None = None, format: int | None = None) -> None:
        """Without a `revision`, the store gets one that no trail leads to."""
        self._run(
            f"MATCH {_STATE} SET state.applying = $applying, state.revision = $revision, "
            "state.format = coalesce($format, state.format)",
            applying=applying,
            revision=revision or uuid.uuid4().hex,
            format=format,
        )

    def _drain(self, revision: str | None = None, *, apply: bool) -> None:
        """Begin to remove the staged batches, each in the transaction that applies it."""
        numbers = self._connection.value(
            "MATCH (n:KBuilder {kbuilder: 'Staged'}) WHERE n.id IS NOT NULL RETURN collect(n.id)"
        )

        def take(number: int) -> Callable[[ManagedTransaction], None]:
            def work(tx: ManagedTransaction) -> None:
                found = tx.run(
                    f"MATCH {_STAGED} WITH staged, [staged.action, staged.table, staged.rows] AS "
                    "content DELETE staged RETURN content",
                    id=number,
                )
                for action, table, rows in found.value() if apply else ():
                    Batch(action, table, pl.read_ipc(io.BytesIO(rows))).apply(tx)

            return work

        for number in sorted(numbers):
            self._queue(partial(self.write, take(number)))
        if apply:
            self._queue(partial(self._flag, False, revision))

    def _queue(self, step: Callable[[], None]) -> None:
        earlier = self._unfinished[-1:]

        def run() -> None:
            for future in earlier:
                future.result()  # after a failure, nothing more is applied
            step()

        self._unfinished.append(self._background.submit(run))

    def _take(self, previous: str, only_to_recover: bool) -> bool:
        taken = self._connection.value(
            f"""MERGE {_STATE}
            ON CREATE SET state += {{format: $format, revision: '', applying: false, writer: ''}}
            SET state.writer = state.writer
            WITH state WHERE state.writer IN [$previous, '', $token]
                AND (state.applying OR NOT $only_to_recover)
            SET state.writer = $token RETURN true""",
            write=True,
            format=FORMAT_VERSION,
            previous=previous,
            only_to_recover=only_to_recover,
            token=self._token,
        )
        return bool(taken)
