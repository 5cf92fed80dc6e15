"""Telling a live writer from a dead one, with no privilege beyond that of writing.

A writer creates a node with its token in a transaction that it never commits. A uniqueness
constraint makes whoever creates the same node wait until that transaction ends, as it does with the
writer's process. The node has a label of its own, since it also holds up changes to its label's
indexes, which in turn hold up every write to that label.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from neo4j import ManagedTransaction, Session, Transaction, unit_of_work
from neo4j.exceptions import DriverError, Neo4jError

from kbuilder.store.neo4j.connection import Connection

CONSTRAINT = (
    "CREATE CONSTRAINT kbuilder_writer IF NOT EXISTS FOR (n:KBuilderWriter) "
    "REQUIRE n.token IS UNIQUE"
)
_CLAIM = "CREATE (n:KBuilderWriter {token: $token}) DELETE n"
_NOTICE_SECONDS = 2  # the server takes a moment to notice a death
_GAVE_UP = ("TransactionTimedOut", "LockClientStopped", "LockAcquisitionTimeout")


class _StillHeldError(Exception):
    """Unlike some of the server's errors for this, it makes the driver try no more."""


@contextmanager
def lit(connection: Connection, token: str) -> Iterator[None]:
    with ExitStack() as opened:
        with connection.explained():
            session = connection.session()
            opened.callback(_close_quietly, session)
            _claim(session.begin_transaction(timeout=0), token)
        yield


def is_lit(connection: Connection, token: str) -> bool:
    """Call it inside `lit`: the server has then planned the query, and only a lock delays it."""

    @unit_of_work(timeout=_NOTICE_SECONDS)
    def probe(tx: ManagedTransaction) -> None:
        try:
            _claim(tx, token)
        except Neo4jError as error:
            if any(reason in (error.code or "") for reason in _GAVE_UP):
                raise _StillHeldError from None
            raise

    try:
        if token:
            connection.transact(probe, write=True)
    except _StillHeldError:
        return True
    return False


def _claim(tx: Transaction | ManagedTransaction, token: str) -> None:
    tx.run(_CLAIM, token=token).consume()


def _close_quietly(session: Session) -> None:
    """A beacon that the server or the network has dropped is as good as closed."""
    with suppress(DriverError, Neo4jError, OSError):
        session.close()
