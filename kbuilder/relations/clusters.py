"""Temporal clusters with their enrichment (DROP, section 4.3).

A pair's strength in a cluster is that of its best window. For a cluster with entities E:

    involvement(e) = Σ strength(e, e') / (|E| − 1)
    popularity     = the volume of the entities above their usual one, averaged by involvement,
                     + the reports that use each keyword, averaged by relevance

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Matrix, Reals
from kbuilder.relations.confidence import connectedness
from kbuilder.relations.keywords import find_keywords


@dataclass(frozen=True)
class Clusters:
    """Clusters are numbered from 0, earliest first."""

    # A row for each: first_window, last_window, confidence, popularity, and its earliest pair
    # (first, second), which tells it from any other with the same entities and start
    table: pl.DataFrame
    members: pl.DataFrame  # cluster, entity, involvement; sorted
    articles: Matrix  # clusters × articles: 1 where the article supports one of its edges
    keywords: pl.DataFrame  # group (the cluster), stem, relevance

    def __len__(self) -> int:
        return self.table.height

    def buzz(self) -> Reals:
        sizes, buzz = np.diff(self.articles.indptr), np.zeros(self.articles.shape[1])
        per_report = np.repeat(self.table["popularity"].to_numpy() / sizes, sizes)
        np.maximum.at(buzz, self.articles.indices, per_report)
        return buzz


def describe_clusters(
    corpus: Corpus, edges: pl.DataFrame, clustering: pl.DataFrame, peaks: pl.DataFrame, seed: int
) -> Clusters:
    """Enrich `clustering`, a frame[cluster, edge]. `peaks` is a frame[entity, window, excess]."""
    held = (
        edges[clustering["edge"]]
        .with_columns(clustering["cluster"])
        .sort("window", "first", "second", "cluster")
    )
    numbers = held.select(pl.col("cluster").unique(maintain_order=True)).with_row_index("number")
    held = held.join(numbers, on="cluster", maintain_order="left").with_columns(
        cluster=pl.col("number").cast(pl.Int64)
    )
    table = held.group_by("cluster", maintain_order=True).agg(
        pl.col("first", "second").first(),
        first_window=pl.col("window").min(),
        last_window=pl.col("window").max(),
    )
    pairs = (
        held.group_by("cluster", "first", "second")
        .agg(pl.col("strength").max())
        .sort("cluster", "first", "second")
    )
    graphs: list[list[tuple[int, int, float]]] = [[] for _ in range(table.height)]
    for cluster, first, second, strength in pairs.iter_rows():
        graphs[cluster].append((first, second, strength))
    members = involvement(pairs)
    support = held.select("cluster", "articles").explode("articles").unique()
    articles = csr_array(
        (np.ones(support.height, np.float32), (support["cluster"], support["articles"])),
        shape=(table.height, len(corpus)),
    )
    keywords = find_keywords(corpus, articles)
    popularity = _entity_volume(table, members, peaks) + _keyword_volume(corpus, articles, keywords)
    table = table.drop("cluster").with_columns(
        confidence=np.array([connectedness(graph, seed) for graph in graphs], np.float64),
        popularity=popularity,
    )
    return Clusters(table, members, articles, keywords)


def involvement(pairs: pl.DataFrame) -> pl.DataFrame:
    """Frame[cluster, entity, involvement] from a frame[cluster, first, second, strength]."""
    ends = pl.concat(pairs.select("cluster", "strength", entity=end) for end in ("first", "second"))
    return (
        ends.group_by("cluster", "entity")
        .agg(pl.col("strength").sort())  # so that the sum has the same rounding in every build
        .select(
            "cluster",
            "entity",
            involvement=pl.col("strength").list.sum() / (pl.len().over("cluster") - 1),
        )
        .sort("cluster", "entity")
    )


def _entity_volume(table: pl.DataFrame, members: pl.DataFrame, peaks: pl.DataFrame) -> Reals:
    running = peaks.select("entity", "window", total=pl.col("excess").cum_sum().over("entity"))
    periods = table[members["cluster"]]

    def total_until(window: pl.Series) -> Reals:
        asked = members.select("entity", window=window).with_row_index().sort("window")
        found = asked.join_asof(running, on="window", by="entity", check_sortedness=False)
        return found.sort("index")["total"].fill_null(0).to_numpy()

    volume = total_until(periods["last_window"]) - total_until(periods["first_window"] - 1)
    return _means(members["cluster"], volume, members["involvement"], table.height)


def _keyword_volume(corpus: Corpus, articles: Matrix, keywords: pl.DataFrame) -> Reals:
    if keywords.is_empty():
        return np.zeros(articles.shape[0])
    stems, column = np.unique(keywords["stem"].to_numpy(), return_inverse=True)
    used = (corpus.words.title[:, stems] + corpus.words.text[:, stems]).sign()
    # A copy, since scipy cannot index with the array that Polars makes of several chunks.
    reports = csr_array(articles @ used)[keywords["group"].to_numpy().copy(), column]
    return _means(keywords["group"], reports, keywords["relevance"], articles.shape[0])


def _means(cluster: pl.Series, values: Reals, weights: pl.Series, clusters: int) -> Reals:
    total = np.bincount(cluster, weights, clusters)
    sums = np.bincount(cluster, values * weights.to_numpy(), clusters)
    return np.divide(sums, total, out=np.zeros(clusters), where=total > 0)
