"""GraphML, streamed. networkx's writer would need the whole graph in memory."""

from collections.abc import Iterator
from typing import IO

from kbuilder.exports.extract import Extract
from kbuilder.exports.network import EDGE_ATTRIBUTES, NODE_ATTRIBUTES, Value, edges, nodes
from kbuilder.store.schema.table import BOOLEAN, INTEGER, REAL

_TYPES = {INTEGER: "long", REAL: "double", BOOLEAN: "boolean"}
# XML 1.0 cannot hold most control characters even as references, so each becomes its visible
# symbol from Unicode's Control Pictures block.
_ESCAPES = {
    **{code: chr(0x2400 + code) for code in range(0x20)},
    **{code: f"&#{code};" for code in [*b'\t\n\r<>&"', *range(0x7F, 0xA0)]},
    **dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd"),
}


def write_graphml(extract: Extract, file: IO[bytes]) -> None:
    file.writelines(f"{line}\n".encode() for line in _lines(extract))


def _lines(extract: Extract) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for scope, attributes in (("node", NODE_ATTRIBUTES), ("edge", EDGE_ATTRIBUTES)):
        for name, kind in attributes.items():
            yield (
                f'<key id="{_key(scope, name)}" for="{scope}" attr.name="{name}" '
                f'attr.type="{_TYPES.get(kind, "string")}"/>'
            )
    yield '<graph edgedefault="directed">'
    for node in nodes(extract):
        yield f'<node id="{_text(node.key)}">{_data("node", node.attributes)}</node>'
    for number, edge in enumerate(edges(extract)):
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
