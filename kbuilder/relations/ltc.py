"""Clusters under the local temporal constraint (DROP, Algorithm 2).

Take the connected components of each window alone, and join two components of consecutive
windows when they share an edge. The printed algorithm copies a cluster that meets two later
ones; here all three become one.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

import numpy as np
import polars as pl

from kbuilder.relations.components import edge_components


def ltc_clusters(edges: pl.DataFrame) -> pl.DataFrame:
    """Frame[cluster, edge], where an edge is a row of the sorted temporal graph."""
    first, second, window = (edges[name].to_numpy() for name in ("first", "second", "window"))
    component = edge_components(first, second, window)
    rows = np.arange(edges.height)
    # The row of the same pair in the next window, or else the row itself
    following = rows.copy()
    following[:-1] += (np.diff(first) == 0) & (np.diff(second) == 0) & (np.diff(window) == 1)
    return pl.DataFrame({"cluster": edge_components(component, component[following]), "edge": rows})
