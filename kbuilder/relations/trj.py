"""TRJ, the baseline that ignores time: connected components (DROP, section 5).

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

import numpy as np
import polars as pl

from kbuilder.relations.components import edge_components


def trj_clusters(edges: pl.DataFrame) -> pl.DataFrame:
    """Frame[cluster, edge], where an edge is a row of the temporal graph."""
    cluster = edge_components(edges["first"].to_numpy(), edges["second"].to_numpy())
    return pl.DataFrame({"cluster": cluster, "edge": np.arange(edges.height)})
