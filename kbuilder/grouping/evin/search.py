"""EVIN's GREEDY and RANDOMIZED (Kuzey, Vreeken and Weikum, 2014, algorithms 1 and 2).

GREEDY: take the matched pair that saves most bits, look ahead in the queue for pairs that overlap
it, and merge them all at once. Stop when no pair saves anything.

Every merge changes every gain a little, and the paper recomputes the whole queue each time. Here a
new node's pairs are computed at once, any other when it reaches the head, and all whenever the
queue runs empty.

RANDOMIZED is simulated annealing. Pick a node at random and find its best match. Merge them if that
saves bits, and otherwise with probability exp(gain / T). The temperature T falls geometrically. The
result is the shortest code seen on the way.
"""

from bisect import bisect_left
from collections.abc import Iterable
from heapq import heappop, heappush

import numpy as np

from kbuilder.grouping.evin.coarse_graph import CoarseGraph, Merge

LOOK_AHEAD = 10  # pairs; the paper scans "a bounded part of the queue"

Pair = tuple[int, int]

# The paper gives no values. Its cooling factor follows from these three.
HOT, COLD = 100.0, 0.1  # bits
STEPS_PER_ARTICLE = 4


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


def randomized(graph: CoarseGraph, seed: int) -> list[Merge]:
    """Anneal the graph, and return the merges, in order, that lead to its best state."""
    chance = np.random.default_rng(abs(seed))
    shortest, kept = graph.length, 0
    candidates = [node for node in graph.nodes if graph.matches(node)]
    for temperature in np.geomspace(HOT, COLD, STEPS_PER_ARTICLE * len(candidates)):
        if not candidates:
            break
        node = candidates[chance.integers(len(candidates))]
        gain, match = max((graph.gain((node, other)), other) for other in graph.matches(node))
        if gain > 0 or chance.random() < np.exp(gain / temperature):
            merged = graph.merge((node, match))
            for part in (node, match):
                del candidates[bisect_left(candidates, part)]
            if graph.matches(merged):
                candidates.append(merged)  # the highest number yet, so the list stays sorted
            if graph.length < shortest:
                shortest, kept = graph.length, len(graph.merges)
    return graph.merges[:kept]
