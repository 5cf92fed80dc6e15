"""Finding the users' nodes of a copy in a database, which may still have them, or may not.

kbuilder neither marks nor changes these nodes, and Neo4j gives a deleted node's id to a new one.
So a node is known by its content. Where that is in doubt, a second node loses nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import permutations
from typing import Any

import polars as pl
from neo4j import ManagedTransaction

from kbuilder.store.attachments import ENDS
from kbuilder.store.neo4j.values import comparable, from_json

Node = dict[str, Any]  # id, labels, properties and, to tell twins apart, links

_UNIQUE_KEYS = """
    SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
    WHERE entityType = 'NODE' AND (type ENDS WITH 'UNIQUENESS' OR type ENDS WITH 'KEY')
    RETURN labelsOrTypes[0], properties"""
_AS_NODE = "elementId(n) AS id, labels(n) AS labels, properties(n) AS properties"
_LINKED = f"""
    MATCH (ours:KBuilder)-[link]-(n) WHERE NOT n:KBuilder
    WITH n, collect([type(link), ours.id]) AS links RETURN {_AS_NODE}, links"""
_BY_ID = f"MATCH (n) WHERE elementId(n) IN $ids AND NOT n:KBuilder RETURN {_AS_NODE}"
_BY_LABELS = f"""
    MATCH (n) WHERE NOT n:KBuilder AND (labels(n) = [] OR any(l IN labels(n) WHERE l IN $labels))
    RETURN {_AS_NODE}"""
_CREATE = """
    UNWIND $nodes AS node CREATE (n) SET n:$(node.labels), n = node.properties
    RETURN node.id, elementId(n)"""


def unique_keys(tx: ManagedTransaction) -> list[list[Any]]:
    """The label and the properties of each constraint that allows no second node."""
    return tx.run(_UNIQUE_KEYS).values()


def find(
    tx: ManagedTransaction, rows: pl.DataFrame, links: pl.DataFrame, keys: list[list[Any]]
) -> dict[str, str]:
    """The element ids that these rows of UserNode have here, by their ids in the copy."""
    missing: dict[str, Node] = {node["id"]: node | {"links": []} for node in _nodes(rows)}
    for near, far in permutations(ENDS):
        for id_, *link in links[f"{near}_id", "type", f"{far}_id"].iter_rows():
            if id_ in missing:
                missing[id_]["links"].append(link)
    found: dict[str, str] = {}  # by the id here, so that twins stay two

    def untaken(cypher: str, **parameters: Any) -> Iterator[Node]:
        records = tx.run(cypher, parameters) if missing else ()
        return (dict(record) for record in records if record["id"] not in found)

    found |= _take(missing, untaken(_LINKED), _content_and_links)
    for node in untaken(_BY_ID, ids=list(missing)):
        if node["id"] in missing and _includes(node, missing[node["id"]]):
            found[node["id"]] = missing.pop(node["id"])["id"]
    labels = list({label for node in missing.values() for label in node["labels"]})
    found |= _take(missing, untaken(_BY_LABELS, labels=labels), partial(_content_or_key, keys=keys))
    return {copied: here for here, copied in found.items()}


def create(tx: ManagedTransaction, rows: pl.DataFrame) -> dict[str, str]:
    return dict(tx.run(_CREATE, nodes=_nodes(rows)).values())


def _nodes(rows: pl.DataFrame) -> list[Node]:
    return [row | {"properties": from_json(row["properties"])} for row in rows.to_dicts()]


def _includes(node: Node, earlier: Node) -> bool:
    kept = {k: value for k, value in node["properties"].items() if k in earlier["properties"]}
    has_labels = set(earlier["labels"]) <= set(node["labels"])
    return has_labels and _content(earlier | {"properties": kept}) == _content(earlier)


def _take(
    missing: dict[str, Node], here: Iterable[Node], clues: Callable[[Node], Iterator[str]]
) -> dict[str, str]:
    """Pair nodes `here` with missing ones that share a clue, which are then missing no more."""
    seeking = defaultdict(list)
    for node in missing.values():
        for clue in clues(node):
            seeking[clue].append(node["id"])
    pairs: dict[str, str] = {}
    for node in here:
        for clue in clues(node):
            while seeking.get(clue) and node["id"] not in pairs:
                if seeker := missing.pop(seeking[clue].pop(), None):
                    pairs[node["id"]] = seeker["id"]
    return pairs


def _content_and_links(node: Node) -> Iterator[str]:
    yield f"{_content(node)} {sorted(set(map(tuple, node['links'])))}"


def _content_or_key(node: Node, keys: list[list[Any]]) -> Iterator[str]:
    yield _content(node)
    for label, names in keys:
        if label in node["labels"] and node["properties"].keys() >= set(names):
            key = {name: node["properties"][name] for name in names}
            yield f"key {_content({'labels': [label], 'properties': key})}"


def _content(node: Node) -> str:
    return f"{sorted(node['labels'])} {comparable(node['properties'])}"
