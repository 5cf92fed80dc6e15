"""From a corpus to events, by EVIN as published."""

from typing import Literal

import numpy as np
import polars as pl

from kbuilder.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.events.copies import find_copies
from kbuilder.events.hierarchy import Hierarchy
from kbuilder.events.published.article_graph import make_graph
from kbuilder.events.published.coarse_graph import CoarseGraph
from kbuilder.events.published.greedy import greedy
from kbuilder.events.published.nesting import nest
from kbuilder.events.published.randomized import randomized

_UNSUPPORTED = 0.25  # the confidence of an event that saves nothing, such as a single report


def coarsen_as_published(
    corpus: Corpus, type_scores: Matrix, algorithm: Literal["greedy", "randomized"], seed: int = 0
) -> Hierarchy:
    """Syndicated copies stay out of the graph and join their original's event."""
    original = find_copies(corpus).original
    articles, node_of = np.unique(original, return_inverse=True)
    graph = make_graph(corpus, type_scores, articles)
    coarse = CoarseGraph(graph)
    merges = greedy(coarse) if algorithm == "greedy" else randomized(coarse, seed)
    event_of, parent, bits = nest(len(articles), merges)
    return Hierarchy(
        event_of=event_of[node_of],
        original=original,
        centrality=_centrality(graph.weights, event_of)[node_of],
        parent=parent,
        bits=bits,
        confidence=_confidence(bits),
    )


def _centrality(graph: Matrix, event_of: Integers) -> Reals:
    """The paper's centrality in the graph: weighted degree in the event, over its highest."""
    edges = graph.tocoo()
    inside = edges.data * (event_of[edges.row] == event_of[edges.col])
    degree, highest = np.bincount(edges.row, inside, len(event_of)), np.zeros(event_of.max() + 1)
    np.maximum.at(highest, event_of, degree)
    return np.divide(
        degree, highest[event_of], out=np.ones(len(degree)), where=highest[event_of] > 0
    )


def _confidence(bits: Reals) -> Reals:
    """From 0.5 to 1 by rank of gain, so that 0.95 marks the top tenth, which the paper keeps."""
    confidence, saving = np.full(len(bits), _UNSUPPORTED), bits > 0
    confidence[saving] = 0.5 + 0.5 * pl.Series(bits[saving]).rank().to_numpy() / (saving.sum() + 1)
    return confidence
