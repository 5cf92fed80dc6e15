"""The rows of the table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from benchmarks.quality.paper_baselines import agglomerative, k_means, metis
from benchmarks.quality.storyline import storyline
from benchmarks.quality.tasks import Task
from benchmarks.quality.tuned_tfidf import tuned_tfidf
from kbuilder.evaluation.measures import Found
from kbuilder.events.chains import chain_events
from kbuilder.events.dating import date_events
from kbuilder.grouping.evin.article_graph import make_graph
from kbuilder.grouping.evin.grouping import coarsen_as_published
from kbuilder.grouping.levels import group_articles

# Limits, in articles
_CENTROIDS = 2_000  # k-means keeps a dense vector of all words for each group
_DENSE = 5_000  # several matrices of all pairs
_ALL_PAIRS = 20_000  # one half-matrix of all pairs, and scipy's copy of it: 4 GB


@dataclass(frozen=True)
class Method:
    title: str
    run: Callable[[Task], Found]
    most_articles: float = float("inf")


def _default(task: Task) -> Found:
    hierarchy = group_articles(task.corpus, task.type_scores)
    links = chain_events(task.corpus, hierarchy, date_events(task.corpus, hierarchy))
    return Found(hierarchy.event_of, hierarchy.parent, links.select("earlier", "later").rows())


def _published(task: Task, algorithm: Literal["greedy", "randomized"]) -> Found:
    """Its chains are the paper's: the coarse graph's directed edges, less those that run back."""
    hierarchy = coarsen_as_published(task.corpus, task.type_scores, algorithm, seed=0)
    days, node = task.corpus.days, hierarchy.roots[hierarchy.event_of]
    middle = np.array([np.median(days[hierarchy.articles_of(e)]) for e in range(len(hierarchy))])
    originals = np.unique(hierarchy.original)
    edges = make_graph(task.corpus, task.type_scores, originals).weights.tocoo()
    one, other = originals[edges.row], originals[edges.col]
    forward = (days[one] < days[other]) & (middle[node[one]] < middle[node[other]])
    links = zip(node[one[forward]].tolist(), node[other[forward]].tolist(), strict=True)
    return Found(hierarchy.event_of, hierarchy.parent, sorted(set(links)))


METHODS = {
    "default": Method("kbuilder's default", _default),
    "greedy": Method("EVIN GREEDY", partial(_published, algorithm="greedy")),
    "randomized": Method("EVIN RANDOMIZED", partial(_published, algorithm="randomized")),
    "k-means": Method("k-means*", k_means, _CENTROIDS),
    "agglomerative": Method("Agglomerative*", agglomerative, _DENSE),
    "metis": Method("METIS*", metis, _DENSE),
    "storyline": Method("Storyline*", storyline, _DENSE),
    "tf-idf": Method("Tuned TF-IDF*", tuned_tfidf, _ALL_PAIRS),
}
