"""Coarsening a graph for as long as its code gets shorter.

Each node in turn moves to the neighbouring group where it saves most bits. When none can, groups
become nodes and whole groups move, which merges them. This is the Louvain scheme (Blondel et al.,
2008), repeated from the single nodes until no move and no merge saves anything. There is nothing
random in it: nodes are visited in their order.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.grouping.code_length import merge_gain, volumes

_LEAST_GAIN = 1e-6  # bits: less is rounding error, and could make moves go round in circles


def coarsen(graph: Matrix, horizon: float, start: Integers | None = None) -> Integers:
    """The group of each node, numbered in order of first node. `graph` is symmetric."""
    sizes = volumes(graph)
    groups = np.arange(graph.shape[0]) if start is None else start
    while True:
        groups, _ = _moved(graph, sizes, groups, horizon)
        merges = 0
        while True:
            coarse = _contracted(graph, groups)
            apart = np.arange(coarse.shape[0])
            merged, moves = _moved(coarse, np.bincount(groups, sizes).astype(float), apart, horizon)
            if not moves:
                break
            groups = merged[groups]
            merges += moves
        if not merges:
            return groups


def _contracted(graph: Matrix, groups: Integers) -> Matrix:
    """The graph between groups. Its diagonal holds twice the weight inside each."""
    cells = graph.tocoo()
    size = int(groups.max(initial=-1)) + 1
    return csr_array((cells.data, (groups[cells.row], groups[cells.col])), shape=(size, size))


def _renumbered(groups: Integers) -> Integers:
    """The same groups, numbered from 0 in order of first member."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def _moved(graph: Matrix, sizes: Reals, groups: Integers, horizon: float) -> tuple[Integers, int]:
    groups = groups.copy()
    starts, others = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    moves = _move_nodes(
        starts, others, graph.data.astype(np.float64), sizes, groups, float(horizon)
    )
    return _renumbered(groups), moves


@njit(cache=True)
def _move_nodes(
    starts: Integers,
    others: Integers,
    weights: Reals,
    sizes: Reals,
    groups: Integers,
    horizon: float,
) -> int:
    """Move nodes between `groups`, in place, until no move saves bits. Returns how many moved."""
    count = len(groups)
    # A node that leaves to be alone takes a new number; vacated numbers are used again.
    group_size, inside = np.zeros(count + 1), np.zeros(count + 1)
    members, loops = np.zeros(count + 1, np.int64), np.zeros(count)
    for node in range(count):
        group_size[groups[node]] += sizes[node]
        members[groups[node]] += 1
        for edge in range(starts[node], starts[node + 1]):
            if others[edge] == node:
                loops[node] = weights[edge] / 2
            if groups[others[edge]] == groups[node]:
                inside[groups[node]] += weights[edge] / 2
    vacant, vacancies = np.zeros(count + 1, np.int64), 0
    for group in range(count + 1):
        if members[group] == 0:
            vacant[vacancies] = group
            vacancies += 1
    towards = np.zeros(count + 1)
    moves, before = 0, -1
    while moves > before:
        before = moves
        for node in range(count):
            home, size, loop = groups[node], sizes[node], loops[node]
            for edge in range(starts[node], starts[node + 1]):
                if others[edge] != node:
                    towards[groups[others[edge]]] += weights[edge]
            members[home] -= 1
            group_size[home] -= size
            inside[home] -= towards[home] + loop
            best, best_gain = home, 0.0
            if members[home]:
                best_gain = merge_gain(
                    size, loop, group_size[home], inside[home], towards[home], horizon
                )
                if best_gain < -_LEAST_GAIN:
                    best, best_gain = vacant[vacancies - 1], 0.0
            for edge in range(starts[node], starts[node + 1]):
                group = groups[others[edge]]
                if group != home:
                    gain = merge_gain(
                        size, loop, group_size[group], inside[group], towards[group], horizon
                    )
                    if gain > best_gain + _LEAST_GAIN:
                        best, best_gain = group, gain
            if best != home:
                moves += 1
                if members[best] == 0:
                    vacancies -= 1
                if members[home] == 0:
                    vacant[vacancies] = home
                    vacancies += 1
            members[best] += 1
            group_size[best] += size
            inside[best] += towards[best] + loop
            for edge in range(starts[node], starts[node + 1]):
                towards[groups[others[edge]]] = 0
            groups[node] = best
    return moves
