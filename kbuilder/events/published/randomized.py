"""EVIN's RANDOMIZED (Kuzey, Vreeken and Weikum, 2014, algorithm 2): simulated annealing.

Pick a node at random and find its best match. Merge them if that saves bits, and otherwise with
probability exp(gain / T). The temperature T falls geometrically. The result is the shortest code
seen on the way.
"""

import numpy as np

from kbuilder.events.published.coarse_graph import CoarseGraph, Merge

# The paper gives no values. Its cooling factor follows from these three.
HOT, COLD = 100.0, 0.1  # bits
STEPS_PER_ARTICLE = 4


def randomized(graph: CoarseGraph, seed: int) -> list[Merge]:
    """Anneal the graph, and return the merges, in order, that lead to its best state."""
    chance = np.random.default_rng(abs(seed))
    shortest, kept = graph.length, 0
    open_nodes = list(graph.nodes)
    for temperature in np.geomspace(HOT, COLD, STEPS_PER_ARTICLE * len(open_nodes)):
        node, matches = _pick(graph, open_nodes, chance)
        if not matches:
            break
        gain, match = max((graph.gain((node, other)), other) for other in matches)
        if gain > 0 or chance.random() < np.exp(gain / temperature):
            open_nodes.append(graph.merge((node, match)))
            if graph.length < shortest:
                shortest, kept = graph.length, len(graph.merges)
    return graph.merges[:kept]


def _pick(
    graph: CoarseGraph, open_nodes: list[int], chance: np.random.Generator
) -> tuple[int, list[int]]:
    """A random node with its matches, or no matches if no node has any.

    A node without a match leaves `open_nodes`: merges only take attributes away, so it will never
    have one.
    """
    while open_nodes:
        place = chance.integers(len(open_nodes))
        node = open_nodes[place]
        if node in graph.nodes and (matches := graph.matches(node)):
            return node, matches
        open_nodes[place] = open_nodes[-1]
        open_nodes.pop()
    return -1, []
