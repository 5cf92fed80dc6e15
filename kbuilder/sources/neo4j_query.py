"""Articles that are already in a Neo4j database, through the user's own query."""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from neo4j import ManagedTransaction
from neo4j.exceptions import ClientError
from neo4j.time import Date, DateTime

from kbuilder.errors import KBuilderError
from kbuilder.sources.rows import Row
from kbuilder.store.neo4j.connection import Connection


def read_query(uri: str, cypher: str | None) -> Iterator[Row]:
    """One row a result. A column that is a node or a map gives its properties as columns."""
    if not cypher:
        raise KBuilderError(
            "A Neo4j source needs a query, such as --cypher 'MATCH (a:News) RETURN a'. "
            "To keep the knowledge base in Neo4j, give the URI as --store."
        )
    with closing(Connection(uri)) as connection, TemporaryFile() as results:
        count = connection.transact(partial(_save, cypher=cypher, results=results), write=False)
        results.seek(0)
        for number in range(1, count + 1):
            yield Row(number, pickle.load(results))


def _save(transaction: ManagedTransaction, cypher: str, results: IO[bytes]) -> int:
    """Results go to disk, since they may be many and the driver may start over."""
    results.seek(0)
    count = 0
    try:
        for record in transaction.run(cypher):
            pickle.dump(_cells(record.data()), results)
            count += 1
    except ClientError as error:
        if error.code == "Neo.ClientError.Statement.AccessMode":
            raise KBuilderError("The --cypher query writes. Give one that only reads.") from None
        raise
    return count


def _cells(columns: Mapping[str, Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in columns.items():
        if isinstance(value, Mapping) and not cells:
            cells.update(value)
        else:
            cells[name.rpartition(".")[2]] = value  # RETURN a.title names its column "a.title"
    return {
        name: value.to_native() if isinstance(value, Date | DateTime) else value
        for name, value in cells.items()
    }
