"""Reaching a Neo4j server, with its failures put in words."""

import logging
import os
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import GraphDatabase, ManagedTransaction, Session, exceptions

from kbuilder.errors import KBuilderError

T = TypeVar("T")

_CONNECT_SECONDS = 5

# The driver would otherwise print every retry, ahead of our one line.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Connection:
    def __init__(self, uri: str) -> None:
        if "@" in uri:
            raise KBuilderError(
                "Leave the user and password out of the store's URI: "
                "set NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        self.uri = uri
        self._database = os.environ.get("NEO4J_DATABASE") or None
        user = os.environ.get("NEO4J_USERNAME") or "neo4j"
        password = os.environ.get("NEO4J_PASSWORD")
        try:
            self._driver = GraphDatabase.driver(
                uri,
                auth=(user, password) if password else None,
                connection_timeout=_CONNECT_SECONDS,
                notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError):
            raise KBuilderError(
                "A store is a folder, or a Neo4j URI such as bolt://localhost:7687."
            ) from None
        # On a cluster, bookmarks make each read see the writes before it.
        self._bookmarks = GraphDatabase.bookmark_manager()
        try:
            with self.explained():
                self._driver.verify_connectivity()
        except KBuilderError:
            self.close()
            raise

    def session(self, access: str = neo4j.WRITE_ACCESS) -> Session:
        return self._driver.session(
            database=self._database, bookmark_manager=self._bookmarks, default_access_mode=access
        )

    def transact(self, work: Callable[[ManagedTransaction], T], *, write: bool) -> T:
        """Run `work` in one transaction. It must be repeatable: the driver tries again for 30
        seconds, which outlasts a cluster's change of leader.
        """
        with self.explained(), self.session() as session:
            return session.execute_write(work) if write else session.execute_read(work)

    def value(self, cypher: str, *, write: bool = False, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        values = self.transact(lambda tx: tx.run(cypher, parameters).value(), write=write)
        return values[0] if values else None

    def value_at_once(self, cypher: str) -> Any:
        """Like `value` for a query that reads, but with no second try."""
        with self.explained(), self.session(neo4j.READ_ACCESS) as session:
            return next(iter(session.run(cypher).value()), None)

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            raise KBuilderError(
                f"Neo4j at {self.uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise KBuilderError("This query writes. Add --write if you mean it.") from None
            raise KBuilderError(f"Neo4j at {self.uri} says: {error.message}") from error
        except exceptions.BrokenRecordError as error:
            raise KBuilderError(
                f"Neo4j at {self.uri} holds a value that its Python driver cannot read: "
                f"{error.__cause__}."
            ) from error
        except (exceptions.DriverError, OSError) as error:
            raise KBuilderError(
                f"Cannot reach Neo4j at {self.uri}. {self._advice(error)}"
            ) from error

    def _advice(self, error: BaseException) -> str:
        scheme, _, security = self.uri.partition("://")[0].partition("+")
        causes = list(_causes(error))
        for cause in causes:
            if isinstance(cause, ssl.SSLCertVerificationError):
                return (
                    f"Its TLS certificate was refused: {cause.verify_message.rstrip('.')}. Use the "
                    "host name that is in it, and name its authority's file in SSL_CERT_FILE; or "
                    f"accept any certificate with {scheme}+ssc://."
                )
        names = {type(cause).__name__ for cause in causes}  # the driver does not export these
        if "BoltSecurityError" in names:
            return f"The TLS handshake failed. If the server has no TLS, use {scheme}://."
        if not security and any("handshake response" in str(cause) for cause in causes):
            return f"It hung up. If it has finished starting, it may need TLS: use {scheme}+s://."
        return (
            "Check the URI, start the server (`docker compose up --wait`), "
            "and run the command again."
        )


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error and all behind it. The driver groups the failures of the addresses it tried."""
    yield error
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in filter(None, (error.__cause__, *grouped)):
        yield from _causes(cause)
