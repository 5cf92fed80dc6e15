"""The graph while it is being coarsened: EVIN's MATCH, MERGE and UPDATE (sections 4.2 and 5).

A merged node has its parts' edges and the attributes that they all share. The gain of a merge
comes from its parts and their neighbours alone, since the code length needs only a few totals.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from kbuilder.grouping.evin.article_graph import ArticleGraph
from kbuilder.grouping.evin.code import Totals, code_length, node_bits


class Merge(NamedTuple):
    """Articles are nodes 0 to n - 1, and the i-th merge makes node n + i."""

    parts: tuple[int, ...]
    gain: float  # bits saved


@dataclass(slots=True)
class _Node:
    attributes: frozenset[int]
    members: dict[int, int]  # how many of its articles have each number of attributes
    bits: float
    related: set[int] = field(default_factory=set)
    later: dict[int, int] = field(default_factory=dict)  # with how many fine edges lead there
    earlier: set[int] = field(default_factory=set)


class CoarseGraph:
    """At first each article is a node. `merges` records what has been done since."""

    def __init__(self, graph: ArticleGraph) -> None:
        self.merges: list[Merge] = []
        self._articles = len(graph.days)
        self._attributes = len(frozenset().union(*graph.attributes))
        self._sizes = [1] * self._articles
        self.nodes = {
            article: self._node(own, {len(own): 1}) for article, own in enumerate(graph.attributes)
        }
        edges = graph.weights.tocoo()
        for one, other in zip(edges.row.tolist(), edges.col.tolist(), strict=True):
            self.nodes[one].related.add(other)
            if graph.days[one] < graph.days[other]:
                self.nodes[one].later[other] = 1
                self.nodes[other].earlier.add(one)
        bits = sum(node.bits for node in self.nodes.values())
        related, ordered = edges.nnz // 2, sum(len(node.later) for node in self.nodes.values())
        self._fine = Totals(self._articles, bits, related, related, ordered, ordered, 0)
        self._totals = self._fine
        self.length = code_length(self._fine, self._totals)

    def matches(self, node: int) -> list[int]:
        """The nodes that this one could merge with: its neighbours, in order."""
        return sorted(self.nodes[node].related)

    def gain(self, parts: Collection[int]) -> float:
        """The bits that merging these nodes would save."""
        return self.length - code_length(self._fine, self._plan(parts)[1])

    def merge(self, parts: Collection[int]) -> int:
        """Replace these nodes by one, and return it."""
        merged, self._totals = self._plan(parts)
        number = len(self._sizes)
        self._sizes.append(sum(merged.members.values()))
        later: Counter[int] = Counter()
        for part in parts:
            later.update(self.nodes.pop(part).later)
        merged.later = {other: later[other] for other in merged.later}
        for other in merged.related:
            neighbour = self.nodes[other]
            neighbour.related.difference_update(parts)
            neighbour.related.add(number)
            if other in merged.later:
                neighbour.earlier.difference_update(parts)
                neighbour.earlier.add(number)
            if other in merged.earlier:
                neighbour.later[number] = sum(neighbour.later.pop(part, 0) for part in parts)
        self.nodes[number] = merged
        before, self.length = self.length, code_length(self._fine, self._totals)
        self.merges.append(Merge(tuple(sorted(parts)), before - self.length))
        return number

    def _node(self, shared: frozenset[int], members: dict[int, int]) -> _Node:
        bits = node_bits(self._articles, self._attributes, len(shared), members)
        return _Node(shared, members, bits)

    def _plan(self, parts: Collection[int]) -> tuple[_Node, Totals]:
        """The merged node, with the counts in `later` still to be set, and the totals after."""
        old = [self.nodes[part] for part in parts]
        members: dict[int, int] = {}
        for node in old:
            for own, count in node.members.items():
                members[own] = members.get(own, 0) + count
        merged = self._node(frozenset.intersection(*(node.attributes for node in old)), members)
        nodes, bits, undirected, related, directed, ordered, hidden = self._totals
        for part, node in zip(parts, old, strict=True):
            # Take out the part's edges; one between two parts goes with its first end only.
            size = self._sizes[part]
            ends = node.related.difference(other for other in parts if other < part)
            sources = node.earlier.difference(parts)
            bits -= node.bits
            undirected -= len(ends)
            related -= size * (size - 1) // 2 + size * self._articles_in(ends)
            directed -= len(node.later) + len(sources)
            ordered -= size * (self._articles_in(node.later) + self._articles_in(sources))
            hidden += sum(node.later.get(other, 0) for other in parts)
            merged.related |= ends
            merged.later |= node.later
            merged.earlier |= sources
        for part in parts:
            merged.related.discard(part)
            merged.later.pop(part, None)
        size = self._articles_in(parts)
        return merged, Totals(
            nodes - len(old) + 1,
            bits + merged.bits,
            undirected + len(merged.related),
            related + size * (size - 1) // 2 + size * self._articles_in(merged.related),
            directed + len(merged.later) + len(merged.earlier),
            ordered + size * (self._articles_in(merged.later) + self._articles_in(merged.earlier)),
            hidden,
        )

    def _articles_in(self, nodes: Collection[int]) -> int:
        return sum(map(self._sizes.__getitem__, nodes))
