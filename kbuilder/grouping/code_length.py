"""The code length that decides every merge: the bits that it takes to write down a graph's links.

A node has the volume 1 + (its links) / 3, and a group the sum of its nodes' volumes. A link names
the node that it leads to, and a node with more volume has a shorter name. Without groups that node
is one in a neighbourhood of volume H, the horizon, and costs log2(H / its volume). Inside a group
of volume V it costs log2(V / its volume). In return, each member after a group's first has to be
listed, for log2 H bits. Leaving out what no grouping changes, a group with W links inside saves

    W · log2(H / V) − (merges that formed it) · log2 H.

This is two-part MDL (Rissanen, 1978), and the first term is structural entropy (Li and Pan, 2016)
with a fixed horizon in place of the whole graph. So a merge does not depend on how long the corpus
is, or on what else is in it.
"""

import math

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.sparse import row_sums

LINKS_PER_VOLUME = 3


def link_graph(rows: Integers, others: Integers, links: Reals, size: int) -> Matrix:
    """The symmetric graph in which each end of a pair decides half of its links."""
    kept = links > 0
    half = csr_array((links[kept] / 2, (rows[kept], others[kept])), shape=(size, size))
    return csr_array(half + half.T)


def volumes(graph: Matrix) -> Reals:
    return 1 + row_sums(graph) / LINKS_PER_VOLUME


def savings(graph: Matrix, groups: Integers, horizon: float) -> Reals:
    """The bits that each group saves, against leaving its nodes apart."""
    cells, sizes = graph.tocoo(), np.bincount(groups)
    inside = cells.data * (groups[cells.row] == groups[cells.col]) / 2
    links = np.bincount(groups[cells.row], inside, len(sizes))
    volume = np.maximum(np.bincount(groups, volumes(graph)), 1)
    saved: Reals = links * np.log2(horizon / volume) - np.maximum(sizes - 1, 0) * np.log2(horizon)
    return saved


@njit(cache=True)
def merge_gain(
    volume: float,
    inside: float,
    other_volume: float,
    other_inside: float,
    between: float,
    horizon: float,
) -> float:
    """The bits saved by merging two groups, from their volumes and the links in and between."""
    both = volume + other_volume
    return (
        between * math.log2(horizon / both)
        - inside * math.log2(both / volume)
        - other_inside * math.log2(both / other_volume)
        - math.log2(horizon)
    )
