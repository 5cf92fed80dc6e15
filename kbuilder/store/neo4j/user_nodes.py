"""Finding the users' nodes of a copy in a database, which may still have them, or may not.

kbuilder neither marks nor changes these nodes, and Neo4j gives a deleted node's id to a new one.
So a node is known by its content. Where that is in doubt, a second node loses nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl
from neo4j import ManagedTransaction

from kbuilder.store.neo4j.values import from_json, to_json

Node = dict[str, Any]  # id, labels and properties

_UNIQUE_KEYS = """
    SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
    WHERE entityType = 'NODE' AND (type ENDS WITH 'UNIQUENESS' OR type ENDS WITH 'KEY')
    RETURN labelsOrTypes[0], properties"""
_AS_NODE = "RETURN {id: elementId(n), labels: labels(n), properties: properties(n)}"
_BY_ID = f"UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id AND NOT n:KBuilder {_AS_NODE}"
_BY_LABELS = f"""
    MATCH (n) WHERE NOT n:KBuilder AND (labels(n) = [] OR any(l IN labels(n) WHERE l IN $labels))
    {_AS_NODE}"""
_CREATE = """
    UNWIND $nodes AS node CREATE (n) SET n:$(node.labels), n = node.properties
    RETURN node.id, elementId(n)"""


def unique_keys(tx: ManagedTransaction) -> list[list[Any]]:
    """The label and the properties of each constraint that allows no second node."""
    return tx.run(_UNIQUE_KEYS).values()


def find(tx: ManagedTransaction, rows: pl.DataFrame, keys: list[list[Any]]) -> dict[str, str]:
    """The element ids that these rows of UserNode have here, by their ids in the copy."""
    wanted = {node["id"]: node for node in _nodes(rows)}
    found = {
        node["id"]: node["id"]
        for node in tx.run(_BY_ID, ids=list(wanted)).value()
        if node["id"] in wanted and _includes(node, wanted[node["id"]])
    }
    missing = [node for node in wanted.values() if node["id"] not in found]
    return found | _found_by_clues(tx, missing, set(found), partial(_clues, keys=keys))


def create(tx: ManagedTransaction, rows: pl.DataFrame) -> dict[str, str]:
    return dict(tx.run(_CREATE, nodes=_nodes(rows)).values())


def _nodes(rows: pl.DataFrame) -> list[Node]:
    return [row | {"properties": from_json(row["properties"])} for row in rows.to_dicts()]


def _includes(node: Node, earlier: Node) -> bool:
    kept = {k: value for k, value in node["properties"].items() if k in earlier["properties"]}
    has_labels = set(earlier["labels"]) <= set(node["labels"])
    return has_labels and to_json(kept) == to_json(earlier["properties"])


def _found_by_clues(
    tx: ManagedTransaction,
    missing: list[Node],
    taken: set[str],
    clues: Callable[[Node], Iterator[str]],
) -> dict[str, str]:
    """Each node here stands for one of the copy at most, so twins stay two."""
    seeking = defaultdict(list)
    for node in missing:
        for clue in clues(node):
            seeking[clue].append(node["id"])
    labels = list({label for node in missing for label in node["labels"]})
    found: dict[str, str] = {}
    for (node,) in tx.run(_BY_LABELS, labels=labels) if missing else ():
        seekers = (id_ for clue in clues(node) for id_ in seeking.get(clue, ()))
        if node["id"] not in taken and (id_ := next((s for s in seekers if s not in found), None)):
            found[id_] = node["id"]
    return found


def _clues(node: Node, keys: list[list[Any]]) -> Iterator[str]:
    """Its whole content, and its values for each unique key."""
    labels, properties = sorted(node["labels"]), node["properties"]
    yield f"{labels} {to_json(properties)}"
    for label, names in keys:
        if label in labels and properties.keys() >= set(names):
            yield f"{label!r} {to_json({name: properties[name] for name in names})}"
