"""The export as a property graph, with the store's labels: for GraphML and networkx."""

from collections.abc import Iterator, Mapping
from typing import IO, Any, NamedTuple

import polars as pl

from kbuilder.export.content import Content, ExportedEvent, Row
from kbuilder.store.schema import (
    ARTICLE,
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    HAPPENED_BEFORE,
    HAS_TYPE,
    MEMBER_OF,
    MENTIONS,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
    SUBCLASS_OF,
    SUPPORTS,
)
from kbuilder.store.table import BOOLEAN, INTEGER, REAL, TEXT, Table

Value = str | int | float | bool

# `label` and `weight` are the names that Gephi reads. The store's label is `node_type`.
NODE_ATTRIBUTES: dict[str, pl.DataType] = {
    **dict.fromkeys(("label", "node_type", "start_date", "end_date"), TEXT),
    **dict.fromkeys(("date_certain", "date_asserted", "planned"), BOOLEAN),
    **dict.fromkeys(("date_basis", "date_precision", "date_article", "date_sentence"), TEXT),
    **dict.fromkeys(("first_report", "last_report", "keywords", "former_ids", "build"), TEXT),
    **dict.fromkeys(("review", "name_review", "date_review", "parent_review"), TEXT),
    **dict.fromkeys(("reports", "sources"), INTEGER),
    **dict.fromkeys(("confidence", "date_probability", "bits", "popularity"), REAL),
    **dict.fromkeys(("kind", "variants", "same_as", "lemmas"), TEXT),
    **dict.fromkeys(("published", "published_at", "source", "url", "language", "text"), TEXT),
}
EDGE_ATTRIBUTES: dict[str, pl.DataType] = {
    "label": TEXT,
    **dict.fromkeys(("weight", "involvement", "score", "strength", "centrality"), REAL),
    **dict.fromkeys(("start_date", "end_date"), TEXT),
    "reports": INTEGER,
    "asserted": BOOLEAN,
    "probability": REAL,
    **dict.fromkeys(("role", "article", "sentence", "review"), TEXT),
}

_TYPES = {INTEGER: "long", REAL: "double", BOOLEAN: "boolean"}
# XML 1.0 cannot hold most control characters even as references, so each becomes its visible
# symbol from Unicode's Control Pictures block.
_ESCAPES = {
    **{code: chr(0x2400 + code) for code in range(0x20)},
    **{code: f"&#{code};" for code in [*b'\t\n\r<>&"', *range(0x7F, 0xA0)]},
    **dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd"),
}


class Node(NamedTuple):
    key: str
    attributes: dict[str, Value]


class Edge(NamedTuple):
    source: str
    target: str
    attributes: dict[str, Value]


def nodes(content: Content) -> Iterator[Node]:
    """A node's key is its label and its id, as in `Event:7f3a`."""
    for table, records in (
        (EVENT, map(_with_period, content.events())),
        (ENTITY, content.entities()),
        (EVENT_TYPE, content.types()),
        (CLUSTER, content.clusters()),
        (ARTICLE, content.articles()),
    ):
        for record in records:
            label = record.get("name") or record.get("title") or record.get("keywords")
            named = record | {"label": label or record["id"], "node_type": table.name}
            yield Node(f"{table.name}:{record['id']}", _attributes(named, NODE_ATTRIBUTES))


def edges(content: Content) -> Iterator[Edge]:
    for event in content.events():
        for entity in event["participants"]:
            yield _edge(PARTICIPATED_IN, entity["id"], event["id"], entity)
        for kind in event["types"]:
            yield _edge(HAS_TYPE, event["id"], kind["wordnet"], kind)
        for later in event["before"]:
            yield _edge(HAPPENED_BEFORE, event["id"], later, {})
        if event["parent"]:
            yield _edge(SUB_EVENT_OF, event["id"], event["parent"], {})
    for synset in content.types():
        for parent in synset["parents"]:
            yield _edge(SUBCLASS_OF, synset["id"], parent, {})
    for relation in content.relations():
        yield _edge(DYNAMIC_RELATION, relation["first"], relation["second"], relation)
    for cluster in content.clusters():
        for member in cluster["members"]:
            yield _edge(MEMBER_OF, member["entity"], cluster["id"], member)
        for supported in cluster["events"]:
            yield _edge(SUPPORTS, cluster["id"], supported, {})
    for article in content.articles():
        yield _edge(REPORTS, article["id"], article["event"], {"centrality": article["centrality"]})
        for mentioned in article["mentions"]:
            yield _edge(MENTIONS, article["id"], mentioned, {})


def _with_period(event: ExportedEvent) -> Row:
    return {**event, "start_date": event["start"], "end_date": event["end"]}


def _edge(table: Table, source: str, target: str, record: Mapping[str, Any]) -> Edge:
    start, end = table.ends.values()
    weight = record.get("involvement") or record.get("score") or record.get("strength")
    attributes = _attributes({**record, "label": table.name, "weight": weight}, EDGE_ATTRIBUTES)
    return Edge(f"{start.name}:{source}", f"{end.name}:{target}", attributes)


def _attributes(record: Row, declared: dict[str, pl.DataType]) -> dict[str, Value]:
    """Only values that GraphML can hold: dates are ISO text, and lists are joined."""
    attributes: dict[str, Value] = {}
    for name in declared:
        value = record.get(name)
        if isinstance(value, list):
            value = " | ".join(map(str, value)) or None
        if value is not None:
            attributes[name] = value if isinstance(value, int | float) else str(value)
    return attributes


def write_graphml(content: Content, file: IO[bytes]) -> None:
    file.writelines(f"{line}\n".encode() for line in _lines(content))


def _lines(content: Content) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for scope, attributes in (("node", NODE_ATTRIBUTES), ("edge", EDGE_ATTRIBUTES)):
        for name, kind in attributes.items():
            yield (
                f'<key id="{_key(scope, name)}" for="{scope}" attr.name="{name}" '
                f'attr.type="{_TYPES.get(kind, "string")}"/>'
            )
    yield '<graph edgedefault="directed">'
    for node in nodes(content):
        yield f'<node id="{_text(node.key)}">{_data("node", node.attributes)}</node>'
    for number, edge in enumerate(edges(content)):
        ends = f'source="{_text(edge.source)}" target="{_text(edge.target)}"'
        yield f'<edge id="e{number}" {ends}>{_data("edge", edge.attributes)}</edge>'
    yield "</graph>"
    yield "</graphml>"


def _key(scope: str, name: str) -> str:
    """Key ids are unique in a file, and Gephi finds labels and weights by these very ids."""
    if scope == "node" or name == "weight":
        return name
    return "edgelabel" if name == "label" else f"edge_{name}"


def _data(scope: str, attributes: dict[str, Value]) -> str:
    return "".join(
        f'<data key="{_key(scope, name)}">{_text(value)}</data>'
        for name, value in attributes.items()
    )


def _text(value: Value) -> str:
    return value.translate(_ESCAPES) if isinstance(value, str) else str(value).lower()
