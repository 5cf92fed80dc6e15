"""Connected components of a graph that is given by its edges."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kbuilder.corpus import Integers


def edge_components(first: Integers, second: Integers, layer: Integers | None = None) -> Integers:
    """The component of each edge. Edges of different layers never connect."""
    if not len(first):
        return first
    ends = np.stack([first, second])
    if layer is not None:
        ends = ends + (layer - layer.min()) * (ends.max() + 1)
    nodes, numbered = np.unique(ends.ravel(), return_inverse=True)
    left, right = numbered.reshape(2, -1)
    graph = coo_array((np.ones(len(left)), (left, right)), shape=(len(nodes),) * 2)
    return connected_components(graph, directed=False)[1][left].astype(np.int64)
