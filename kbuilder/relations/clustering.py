"""Clusters under the global temporal constraint (DROP, Definition 4.2 and Algorithm 1).

For every start w, take the connected components of the edges that hold within [w, w + K], and
keep those with an edge in w itself. Neighbouring starts yield clusters inside one another, so
one is dropped if a kept cluster of an overlapping period has all its entities and more, and
those with the same entities and overlapping periods become one. The same entities at another
time stay another cluster.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.

Clusters under the local temporal constraint (DROP, Algorithm 2).

Take the connected components of each window alone, and join two components of consecutive
windows when they share an edge. The printed algorithm copies a cluster that meets two later
ones; here all three become one.

TRJ, the baseline that ignores time: connected components (DROP, section 5).
"""

from collections import defaultdict

import numpy as np
import polars as pl

from kbuilder.core.sparse import edge_components
from kbuilder.core.workers import distributed, in_turn

SPAN = 1  # K
_EDGES_AT_ONCE = 100_000


def gtc_clusters(edges: pl.DataFrame, span: int = SPAN) -> pl.DataFrame:
    """Frame[cluster, edge], where an edge is a row of the temporal graph; clusters may overlap."""
    copies = pl.concat(
        edges.select(
            "first", "second", "window",
            start=pl.col("window") - lag, edge=pl.int_range(pl.len()),
        )
        for lag in range(span + 1)
    )  # fmt: skip
    # Starts are independent of one another, so runs of them are tasks.
    run = (pl.col("start").rank("min") - 1) // _EDGES_AT_ONCE
    runs = copies.with_columns(run=run).partition_by("run") or [copies]
    candidates = pl.concat(distributed(_candidates, zip(runs), in_turn)).sort(
        -pl.col("entities").list.len().cast(pl.Int64), "start", "component"
    )
    cluster = _maximal(candidates["entities", "start", "end"].rows())
    return (
        candidates.select("edge", cluster=np.array(cluster, np.int64))
        .filter(pl.col("cluster") >= 0)
        .explode("edge")
        .select("cluster", "edge")
        .unique(maintain_order=True)
    )


def _candidates(copies: pl.DataFrame) -> pl.DataFrame:
    """The components of each start that have an edge in its own window."""
    component = edge_components(*(copies[name].to_numpy() for name in ("first", "second", "start")))
    return (
        copies.with_columns(component=component)
        .group_by("component")
        .agg(
            "edge",
            pl.col("start").first(),
            begins=pl.col("window").min(),
            end=pl.col("window").max(),
            entities=pl.col("first").append(pl.col("second")).unique().sort(),
        )
        .filter(pl.col("begins") == pl.col("start"))
    )


def _maximal(candidates: list[tuple[list[int], int, int]]) -> list[int]:
    """The cluster of each candidate, or -1. They come largest first, then earliest first."""
    kept_at: dict[tuple[int, int], list[tuple[frozenset[int], int]]] = defaultdict(list)
    clusters = []
    for number, (entities, start, end) in enumerate(candidates):
        members, period = frozenset(entities), range(start, end + 1)
        covering = [
            (len(others), cluster)
            for window in period
            for others, cluster in kept_at.get((entities[0], window), ())
            if members <= others
        ]
        size, cluster = max(covering, default=(len(members), number))
        if size > len(members):
            clusters.append(-1)
            continue
        clusters.append(cluster)
        for entity in entities:
            for window in period:
                kept_at[entity, window].append((members, cluster))
    return clusters


def ltc_clusters(edges: pl.DataFrame) -> pl.DataFrame:
    """Frame[cluster, edge], where an edge is a row of the sorted temporal graph."""
    first, second, window = (edges[name].to_numpy() for name in ("first", "second", "window"))
    component = edge_components(first, second, window)
    rows = np.arange(edges.height)
    # The row of the same pair in the next window, or else the row itself
    following = rows.copy()
    following[:-1] += (np.diff(first) == 0) & (np.diff(second) == 0) & (np.diff(window) == 1)
    return pl.DataFrame({"cluster": edge_components(component, component[following]), "edge": rows})


def trj_clusters(edges: pl.DataFrame) -> pl.DataFrame:
    """Frame[cluster, edge], where an edge is a row of the temporal graph."""
    cluster = edge_components(edges["first"].to_numpy(), edges["second"].to_numpy())
    return pl.DataFrame({"cluster": cluster, "edge": np.arange(edges.height)})
