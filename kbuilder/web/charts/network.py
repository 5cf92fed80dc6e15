"""An entity's relations as a graph: it in the middle, its closest others in a ring.

The ring has a left and a right arc with one node to a line, so labels never collide, however
narrow the screen.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

import networkx as nx

from kbuilder.pipeline.relations.listing import Record

_NEIGHBOURS = 12
_LINE_HEIGHT = 56
_NEAREST, _FARTHEST = 22, 33  # from the middle, in per cent of the width
_THINNEST, _THICKEST = 1, 7


class Node(NamedTuple):
    entity: Record
    x: float  # per cent
    y: float  # pixels
    width: float = 0  # of its line to the middle


class Network(NamedTuple):
    height: int
    middle: Node
    ring: list[Node]
    chords: list[tuple[Node, Node]]  # relations among the ring


def closest(relations: Sequence[Record]) -> list[tuple[Record, float]]:
    """The other ends of one entity's relations, by strength times articles over all periods."""
    others = {relation["second"]["id"]: relation["second"] for relation in relations}
    weights: Counter[str] = Counter()
    for relation in relations:
        weights[relation["second"]["id"]] += relation["strength"] * len(relation["articles"])
    return [(others[id], weight) for id, weight in weights.most_common(_NEIGHBOURS)]


def network(
    entity: Record, others: Sequence[tuple[Record, float]], pairs: Iterable[tuple[str, str]]
) -> Network:
    """`pairs` are the relations among the others."""
    weighed = {other["id"]: (other, weight) for other, weight in others}
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(weighed)
    graph.add_edges_from(pairs)
    lines = (len(others) + 1) // 2
    height = _LINE_HEIGHT * (lines + 1)
    heaviest = max(weight for _, weight in others) or 1
    nodes = {}
    # In this order, related entities sit side by side.
    for number, id in enumerate(nx.dfs_preorder_nodes(graph)):
        side, line = (1, number) if number < lines else (-1, 2 * lines - 1 - number)
        slant = (2 * line + 1 - lines) / max(lines - 1, 1)
        x = 50 + side * (_FARTHEST - (_FARTHEST - _NEAREST) * slant**2)
        other, weight = weighed[id]
        width = _THINNEST + (_THICKEST - _THINNEST) * sqrt(weight / heaviest)
        nodes[id] = Node(other, round(x, 1), _LINE_HEIGHT * (line + 1), round(width, 1))
    middle = Node(entity, 50, height / 2)
    return Network(
        height, middle, [*nodes.values()], [(nodes[a], nodes[b]) for a, b in graph.edges]
    )
