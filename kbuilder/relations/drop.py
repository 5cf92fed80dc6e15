"""DROP from end to end: profiles, peaks, the temporal graph and its clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kbuilder.core.corpus import Corpus, Reals
from kbuilder.periods import ALL_TIME, Period
from kbuilder.relations.clustering import gtc_clusters, ltc_clusters, trj_clusters
from kbuilder.relations.clusters import Clusters, describe_clusters
from kbuilder.relations.corroboration import merge_periods, temporal_graph
from kbuilder.relations.lasting import EDGE, lasting_edges
from kbuilder.relations.peaks import combined_peaks
from kbuilder.relations.profiles import Profiles, Windows, article_profiles
from kbuilder.settings import Settings


@dataclass(frozen=True)
class Relations:
    """Entities and articles are rows of the Corpus."""

    windows: Windows
    pairs: pl.DataFrame  # first, second, first_window, last_window, strength, articles
    clusters: Clusters
    buzz: Reals  # by article: the most popularity for each report among the clusters that it is in


def discover_relations(
    corpus: Corpus,
    windows: Windows,
    settings: Settings,
    attention: Sequence[Profiles] = (),
    ongoing: pl.DataFrame | None = None,
    owned: Period = ALL_TIME,
) -> Relations:
    """`ongoing` has pairs and windows of relations whose peak may lie before the corpus.

    Relations are cut to the windows that start in the `owned` period.
    """
    is_owned = owned.includes(windows.start(pl.col("window")))
    mention_days = corpus.days[corpus.mentions["article"].to_numpy()]
    entities = corpus.mentions["entity"].to_numpy()
    profiles = article_profiles(windows, corpus.days, entities, mention_days)
    peaks = combined_peaks(profiles, attention, settings.peaks)
    edges = temporal_graph(
        corpus.mentions, windows.of(corpus.days), peaks.filter("peak"), settings.strength
    )
    if settings.clusters == "gtc":
        clustering = gtc_clusters(edges)
    else:
        clustering = ltc_clusters(edges) if settings.clusters == "ltc" else trj_clusters(edges)
    clusters = describe_clusters(corpus, edges, clustering, peaks, settings.seed)
    if settings.periods == "lasting":
        begun = edges.filter(is_owned).select(EDGE)
        begun = begun if ongoing is None else pl.concat([begun, ongoing]).unique()
        edges = lasting_edges(corpus.mentions, windows.of(corpus.days), begun, settings.strength)
    return Relations(windows, merge_periods(edges.filter(is_owned)), clusters, clusters.buzz())
