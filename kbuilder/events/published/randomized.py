"""EVIN's RANDOMIZED (Kuzey, Vreeken and Weikum, 2014, algorithm 2): simulated annealing.

Pick a node at random and find its best match. Merge them if that saves bits, and otherwise with
probability exp(gain / T). The temperature T falls geometrically. The result is the shortest code
seen on the way.
"""

from bisect import bisect_left

import numpy as np

from kbuilder.events.published.coarse_graph import CoarseGraph, Merge

# The paper gives no values. Its cooling factor follows from these three.
HOT, COLD = 100.0, 0.1  # bits
STEPS_PER_ARTICLE = 4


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
