"""EVIN's GREEDY (Kuzey, Vreeken and Weikum, 2014, algorithm 1).

Take the matched pair that saves most bits, look ahead in the queue for pairs that overlap it, and
merge them all at once. Stop when no pair saves anything.

Every merge changes every gain a little, and the paper recomputes the whole queue each time. Here a
new node's pairs are computed at once, any other when it reaches the head, and all whenever the
queue runs empty.
"""

from collections.abc import Iterable
from heapq import heappop, heappush

from kbuilder.events.published.coarse_graph import CoarseGraph, Merge

LOOK_AHEAD = 10  # pairs; the paper scans "a bounded part of the queue"

Pair = tuple[int, int]


def greedy(graph: CoarseGraph) -> list[Merge]:
    """Coarsen the graph, and return the merges in order."""
    queue = _Queue(graph)
    while True:
        queue.add((a, b) for a in graph.nodes for b in graph.matches(a) if a < b)
        if not (pairs := queue.take(1 + LOOK_AHEAD)):
            return graph.merges
        while pairs:
            parts, others = look_ahead(pairs)
            merged = graph.merge(parts)
            queue.add(others)
            queue.add((match, merged) for match in graph.matches(merged))
            pairs = queue.take(1 + LOOK_AHEAD)


def look_ahead(pairs: list[Pair]) -> tuple[set[int], list[Pair]]:
    """The first pair, grown by each later one that overlaps it by then; and the other pairs."""
    parts, others = set(pairs[0]), []
    for pair in pairs[1:]:
        if parts.isdisjoint(pair):
            others.append(pair)
        else:
            parts.update(pair)
    return parts, others


class _Queue:
    """Pairs with a positive gain, best first."""

    def __init__(self, graph: CoarseGraph) -> None:
        self._graph = graph
        self._heap: list[tuple[float, Pair, int]] = []  # -gain, pair, merges made when computed

    def add(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if self._exists(pair) and (gain := self._graph.gain(pair)) > 0:
                heappush(self._heap, (-gain, pair, len(self._graph.merges)))

    def take(self, count: int) -> list[Pair]:
        """Remove up to `count` pairs from the head, each with its gain up to date."""
        taken: list[Pair] = []
        while self._heap and len(taken) < count:
            _, pair, computed = heappop(self._heap)
            if computed == len(self._graph.merges):
                taken.append(pair)
            else:
                self.add([pair])
        return taken

    def _exists(self, pair: Pair) -> bool:
        return pair[0] in self._graph.nodes and pair[1] in self._graph.nodes
