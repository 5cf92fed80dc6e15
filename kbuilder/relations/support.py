"""What DROP's clusters tell about the events that the articles were grouped into.

A cluster supports an event when their articles largely coincide. It then raises the involvement
of its entities in the event and the rank of its keywords, by the share of the event's reports
that it rests on.

An event's popularity is a sum over the reports of its busiest 30 days. So it has one scale in
every build, a whole is never less popular than its part, and years of routine news do not outrank
a disaster. A report counts 1 and a syndicated copy half. That is multiplied by 1 + log(1 + p / n)
if the report is one of the n behind a cluster of popularity p.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.relations.clusters import Clusters
from kbuilder.relations.drop import Relations
from kbuilder.relations.keywords import find_keywords, spell_keywords

_SHARE_OF_CLUSTER = 1 / 3
_SHARE_OF_EVENT = 1 / 2
_COPY_WEIGHT = 0.5
_BUSIEST_DAYS = 30


@dataclass(frozen=True)
class Enrichment:
    participants: pl.DataFrame  # event, entity, involvement; best first
    keywords: pl.Series  # by event: a list
    popularity: Reals  # by event
    supports: pl.DataFrame  # cluster, event


def enrich_events(
    relations: Relations, corpus: Corpus, hierarchy: Hierarchy, participants: pl.DataFrame
) -> Enrichment:
    clusters = relations.clusters
    supports = _supports(clusters, hierarchy)
    favoured = _cluster_keywords(clusters, supports, (len(hierarchy), len(corpus.words.stems)))
    keywords = find_keywords(corpus, hierarchy.members, favoured)
    return Enrichment(
        _raise_involvement(participants, clusters, supports),
        spell_keywords(corpus.words, keywords, len(hierarchy)),
        _popularity(relations.buzz, hierarchy, corpus.days),
        supports.select("cluster", "event"),
    )


def mean_buzz(popularity: pl.Expr, reports: pl.Expr, copies: pl.Expr) -> pl.Expr:
    """The buzz of each report that would give a short event this popularity."""
    return ((popularity / (reports - (1 - _COPY_WEIGHT) * copies) - 1).exp() - 1).clip(0)


def _supports(clusters: Clusters, hierarchy: Hierarchy) -> pl.DataFrame:
    """Frame[cluster, event, coverage], the last being a share of the event's reports."""
    shared = coo_array(clusters.articles @ hierarchy.members.T)
    cluster, event = (axis.astype(np.int64) for axis in shared.coords)
    of_cluster = shared.data / np.diff(clusters.articles.indptr)[cluster]
    of_event = shared.data / np.diff(hierarchy.members.indptr)[event]
    kept = (of_cluster >= _SHARE_OF_CLUSTER) | ((of_event >= _SHARE_OF_EVENT) & (shared.data > 1))
    supports = pl.DataFrame({"cluster": cluster, "event": event, "coverage": of_event})
    return supports.filter(kept).sort("cluster", "event")


def _raise_involvement(
    participants: pl.DataFrame, clusters: Clusters, supports: pl.DataFrame
) -> pl.DataFrame:
    """Each involvement i becomes i + i·(1 − i)·lift, which keeps passing mentions low."""
    lifts = (
        supports.join(clusters.members, on="cluster")
        .group_by("event", "entity")
        .agg(lift=(pl.col("coverage") * pl.col("involvement")).max())
        .cast({name: participants.schema[name] for name in ("event", "entity")})
    )
    own = pl.col("involvement")
    return (
        participants.join(lifts, on=("event", "entity"), how="left", maintain_order="left")
        .with_columns(own + own * (1 - own) * pl.col("lift").fill_null(0))
        .drop("lift")
        .sort("event", "involvement", descending=[False, True], maintain_order=True)
    )


def _cluster_keywords(clusters: Clusters, supports: pl.DataFrame, shape: tuple[int, int]) -> Matrix:
    lifts = (
        supports.join(clusters.keywords, left_on="cluster", right_on="group")
        .group_by("event", "stem")
        .agg(lift=(pl.col("coverage") * pl.col("relevance")).max())
    )
    return csr_array((lifts["lift"].to_numpy(), (lifts["event"], lifts["stem"])), shape=shape)


def _popularity(buzz: Reals, hierarchy: Hierarchy, days: Integers) -> Reals:
    is_copy = hierarchy.original != np.arange(len(buzz))
    weights = np.where(is_copy, _COPY_WEIGHT, 1.0) * (1 + np.log1p(buzz))
    reports, starts = hierarchy.members.indices, hierarchy.members.indptr
    # Whole hundredths add up exactly, whatever other events come before.
    before = np.concatenate([[0], np.cumsum(np.rint(100 * weights[reports]))])
    event = np.repeat(np.arange(len(hierarchy)), np.diff(starts))
    moment = event * (np.ptp(days) + _BUSIEST_DAYS) + days[reports]
    sums = before[np.searchsorted(moment, moment + _BUSIEST_DAYS)] - before[:-1]
    return np.asarray(np.maximum.reduceat(sums, starts[:-1]) / 100, np.float64)
