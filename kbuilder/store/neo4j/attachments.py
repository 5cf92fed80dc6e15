"""Reading what users attached to the graph as rows, and attaching such rows again."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl
from neo4j import ManagedTransaction

from kbuilder.store.attachments import ENDS, Attachments, Row, identified
from kbuilder.store.neo4j import statements, user_nodes
from kbuilder.store.neo4j.connection import Connection
from kbuilder.store.neo4j.values import comparable, from_json, to_json
from kbuilder.store.schema import ADDITION, NAMED_TABLES, NODES, TABLES, USER_LINK, USER_NODE

_NODES_A_TRANSACTION = 1_000


def read_attachments(tx: ManagedTransaction) -> Attachments:
    links, theirs = _links(tx, to_json)
    return {
        ADDITION: identified(ADDITION, _additions(tx)),
        USER_NODE: USER_NODE.frame(node | _described(node) for node in theirs).sort("id"),
        USER_LINK: links,
    }


def missing_links(connection: Connection, attachments: Attachments) -> pl.DataFrame:
    """Those of a copy's links that are not here, with the ids that the users' nodes have here."""
    links = attachments[USER_LINK]
    if links.is_empty():
        return links
    # Not left to Cypher, whose planner may scan every relationship for each link.
    present, _ = connection.transact(partial(_links, encode=comparable), write=False)
    ids = _place_user_nodes(connection, attachments[USER_NODE], links)
    placed = links.with_columns(
        pl.when(pl.col(f"{end}_table") == USER_NODE.name)
        .then(pl.col(f"{end}_id").replace(ids))
        .otherwise(f"{end}_id")
        for end in ENDS
    )
    return (
        identified(USER_LINK, placed.to_dicts())
        .join(present.select("id", present="copies"), on="id", how="left")
        .with_columns(pl.col("copies") - pl.col("present").fill_null(0))
        .filter(pl.col("copies") > 0)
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


def _place_user_nodes(
    connection: Connection, nodes: pl.DataFrame, links: pl.DataFrame
) -> dict[str, str]:
    """The element id that each node has here, by its id in the copy.

    Missing nodes are made now, ahead of the commit: one that a constraint of the users' refuses
    must stop the copy before it changes anything, and a later copy finds those that were made.
    """
    keys = connection.transact(user_nodes.unique_keys, write=False)
    ids = connection.transact(lambda tx: user_nodes.find(tx, nodes, links, keys), write=False)
    for rows in nodes.filter(~pl.col("id").is_in(list(ids))).iter_slices(_NODES_A_TRANSACTION):
        ids |= connection.transact(partial(user_nodes.create, rows=rows), write=True)
    return ids


def _links(tx: ManagedTransaction, encode: Callable[[Row], str]) -> tuple[pl.DataFrame, list[Row]]:
    """The users' links, and their nodes at the ends of these."""
    links, theirs = [], {}
    for type_, properties, *ends in tx.run(statements.USER_LINKS, tables=[t.name for t in NODES]):
        link = {"type": type_, "properties": encode(properties)}
        for name, end in zip(ENDS, ends, strict=True):
            link |= {f"{name}_table": end.get("table", USER_NODE.name), f"{name}_id": end["id"]}
            if "table" not in end:
                theirs[end["id"]] = end
        links.append(link)
    return identified(USER_LINK, links), list(theirs.values())


def _additions(tx: ManagedTransaction) -> Iterator[Row]:
    for table in TABLES:
        for found in tx.run(statements.additions(table), ours=["kbuilder", *table.columns]):
            yield {"owner_table": table.name, "owner": found["owner"], **_described(dict(found))}


def _described(found: Row) -> Row:
    return {"labels": sorted(found["labels"]), "properties": to_json(dict(found["properties"]))}
