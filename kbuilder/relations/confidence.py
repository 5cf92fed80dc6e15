"""A cluster's confidence: the probability that it is connected (DROP, section 4.3).

Each edge exists with its strength as probability. This all-terminal reliability is #P-hard, but
it is the product over the graph's biconnected blocks, and most blocks are tiny. A small block is
solved over its sets of nodes S that hold a fixed node v:

    R(S) = 1 − Σ R(T) · P(no edge joins T to S − T),   for v ∈ T ⊂ S

A larger one is sampled, with 64 samples in each machine word.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

from collections.abc import Sequence
from functools import cache
from math import prod

import numpy as np

from kbuilder.core.corpus import Integers, Reals

Edge = tuple[int, int, float]  # two entities, and the probability of the edge between them

EXACT_NODES = 10
SAMPLES = 4096  # a standard error of at most 0.008
_EDGES_AT_ONCE = 1024
_LARGEST_DRAW = 2**16 - 1
_NEVER = 1e-15  # stands for zero under a logarithm


def connectedness(edges: Sequence[Edge], seed: int = 0) -> float:
    """The confidence of a connected graph with at most one edge for each pair."""
    nodes = len({node for edge in edges for node in edge[:2]})
    if nodes == len(edges) + 1:
        return prod(chance for _, _, chance in edges)  # a tree needs every edge
    if nodes <= EXACT_NODES:
        return exact_connectedness(edges)
    import networkx as nx  # slow to load, and a small corpus seldom needs it

    graph: nx.Graph[int] = nx.Graph()
    graph.add_weighted_edges_from(edges)
    result = 1.0
    for pairs in nx.biconnected_component_edges(graph):
        block = sorted((min(a, b), max(a, b), graph[a][b]["weight"]) for a, b in pairs)
        if len(block) == 1:
            result *= block[0][2]
        elif len({node for pair in pairs for node in pair}) <= EXACT_NODES:
            result *= exact_connectedness(block)
        else:
            result *= sampled_connectedness(block, seed)
    return result


def exact_connectedness(edges: Sequence[Edge]) -> float:
    """Takes time and memory in proportion to 3 to the power of the number of nodes."""
    nodes, ends, chances = _numbered(edges)
    masks = (1 << ends[0]) | (1 << ends[1])
    inside = (np.arange(1 << nodes)[:, None] & masks) == masks
    # By set of nodes: the log probability that it has no edge within it
    empty = (inside * np.log(np.maximum(1 - chances, _NEVER))).sum(axis=1)
    connected = np.ones(1 << nodes)
    for whole, part in _splits(nodes):
        apart = np.exp(empty[whole] - empty[part] - empty[whole ^ part])
        connected -= np.bincount(whole, connected[part] * apart, len(connected))
    return float(np.clip(connected[-1], 0, 1))


def sampled_connectedness(edges: Sequence[Edge], seed: int = 0) -> float:
    """The share of SAMPLES random subgraphs in which one node reaches all the others."""
    nodes, ends, chances = _numbered(edges)
    random = np.random.PCG64(abs(seed))
    present = np.empty((len(chances), SAMPLES // 64), np.uint64)
    for start in range(0, len(chances), _EDGES_AT_ONCE):
        rows = slice(start, start + _EDGES_AT_ONCE)
        bars = (chances[rows, None] * _LARGEST_DRAW).astype(np.uint16)
        draws = random.random_raw((len(bars), SAMPLES // 4)).view(np.uint16)
        present[rows] = np.packbits(draws <= bars, axis=1).view(np.uint64)
    order = np.argsort(ends.ravel(), kind="stable")
    neighbours, present = ends[::-1].ravel()[order], present[order % len(chances)]
    starts = np.searchsorted(ends.ravel()[order], np.arange(nodes))
    reached = np.zeros((nodes, SAMPLES // 64), np.uint64)
    reached[0] = ~np.uint64(0)
    while True:
        spread = reached | np.bitwise_or.reduceat(reached[neighbours] & present, starts)
        if np.array_equal(spread, reached):
            return int(np.bitwise_count(np.bitwise_and.reduce(reached)).sum()) / SAMPLES
        reached = spread


def _numbered(edges: Sequence[Edge]) -> tuple[int, Integers, Reals]:
    """The number of nodes, the edges' ends as 2 × edges counted from 0, and their chances."""
    first, second, chances = zip(*edges, strict=True)
    nodes, ends = np.unique(first + second, return_inverse=True)
    return len(nodes), ends.reshape(2, -1), np.array(chances, np.float64)


@cache
def _splits(nodes: int) -> list[tuple[Integers, Integers]]:
    """For each size of S from 2 up: every S and T with node 0 in T ⊂ S, as bit masks."""
    whole = part = np.array([1])
    for node in range(1, nodes):
        bit = 1 << node
        whole = np.concatenate([whole, whole | bit, whole | bit])
        part = np.concatenate([part, part, part | bit])
    sizes = np.where(whole == part, 0, np.bitwise_count(whole))
    return [(whole[sizes == size], part[sizes == size]) for size in range(2, nodes + 1)]
