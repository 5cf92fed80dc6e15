"""Reading what users attached to the graph as rows, and attaching such rows again."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl
from neo4j import ManagedTransaction

from kbuilder.store.attachments import ENDS, Attachments, Row, identified
from kbuilder.store.neo4j import statements, user_nodes
from kbuilder.store.neo4j.connection import Connection
from kbuilder.store.neo4j.values import from_json, to_json
from kbuilder.store.schema import NAMED_TABLES, NODES, TABLES
from kbuilder.store.schema.attachments import ADDITION, USER_LINK, USER_NODE

_NODES_A_TRANSACTION = 1_000


def read_attachments(tx: ManagedTransaction) -> Attachments:
    theirs: dict[str, Row] = {}

    def end(name: str, found: dict[str, Any]) -> Row:
        if "table" not in found:
            theirs[found["id"]] = {"id": found["id"], **_described(found)}
        return {f"{name}_table": found.get("table", USER_NODE.name), f"{name}_id": found["id"]}

    links = [
        {"type": type_, "properties": to_json(properties)} | end("start", tail) | end("end", head)
        for type_, properties, tail, head in tx.run(
            statements.USER_LINKS, tables=[table.name for table in NODES]
        )
    ]
    return {
        ADDITION: identified(ADDITION, _additions(tx)),
        USER_NODE: USER_NODE.frame(theirs.values()).sort("id"),
        USER_LINK: identified(USER_LINK, links),
    }


def _described(found: dict[str, Any]) -> Row:
    return {"labels": sorted(found["labels"]), "properties": to_json(dict(found["properties"]))}


def _additions(tx: ManagedTransaction) -> Iterator[Row]:
    for table in TABLES:
        for found in tx.run(statements.additions(table), ours=["kbuilder", *table.columns]):
            yield {"owner_table": table.name, "owner": found["owner"], **_described(dict(found))}


def placed_links(connection: Connection, attachments: Attachments) -> pl.DataFrame:
    """The links, with the element ids that the users' nodes have here.

    Missing nodes are made now, ahead of the commit: one that a constraint of the users' refuses
    must stop the copy before it changes anything, and a later copy finds those that were made.
    """
    nodes, links = attachments[USER_NODE], attachments[USER_LINK]
    if nodes.is_empty():
        return links
    keys = connection.transact(user_nodes.unique_keys, write=False)
    ids = connection.transact(lambda tx: user_nodes.find(tx, nodes, links, keys), write=False)
    for rows in nodes.filter(~pl.col("id").is_in(list(ids))).iter_slices(_NODES_A_TRANSACTION):
        ids |= connection.transact(partial(user_nodes.create, rows=rows), write=True)
    return links.with_columns(
        pl.when(pl.col(f"{end}_table") == USER_NODE.name)
        .then(pl.col(f"{end}_id").replace(ids))
        .otherwise(f"{end}_id")
        for end in ENDS
    )


def attach_additions(tx: ManagedTransaction, rows: pl.DataFrame) -> None:
    for (name,), own in _grouped(rows, "owner_table"):
        tx.run(statements.add(NAMED_TABLES[name]), rows=own).consume()


def attach_links(tx: ManagedTransaction, rows: pl.DataFrame) -> None:
    for (start, end), own in _grouped(rows, "start_table", "end_table"):
        tx.run(statements.link(NAMED_TABLES[start], NAMED_TABLES[end]), rows=own).consume()


def _grouped(rows: pl.DataFrame, *columns: str) -> Iterator[tuple[tuple[Any, ...], list[Row]]]:
    for key, own in rows.group_by(columns):
        yield key, [row | {"properties": from_json(row["properties"])} for row in own.to_dicts()]
