"""From a corpus to events, by EVIN as published.

Events and sub-events, read from the order of the merges.

Each node left at the end is an event, and its score is the cumulative gain of the merges that made
it (Kuzey, Vreeken and Weikum, 2014, section 6). The paper reports sub-events but does not say how
it finds them. Here, when a merge joins groups that had each formed alone, they become sub-events.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.grouping.copies import find_copies
from kbuilder.grouping.evin.article_graph import make_graph
from kbuilder.grouping.evin.coarse_graph import CoarseGraph, Merge
from kbuilder.grouping.evin.search import greedy, randomized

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


@dataclass
class _Event:
    reports: list[int]
    parts: list["_Event"]
    bits: float


def nest(articles: int, merges: Sequence[Merge]) -> tuple[Integers, Integers, Reals]:
    """Each article's event, and each event's parent and cumulative gain."""
    nodes = {article: _Event([article], [], 0.0) for article in range(articles)}
    for number, merge in enumerate(merges, articles):
        joined = [nodes.pop(part) for part in merge.parts]
        merged = _Event([], [], merge.gain + sum(event.bits for event in joined))
        groups = sum(part >= articles for part in merge.parts)
        for part, event in zip(merge.parts, joined, strict=True):
            if groups > 1 and part >= articles and not event.parts:
                merged.parts.append(event)
            else:
                merged.reports += event.reports
                merged.parts += event.parts
        nodes[number] = merged
    events = [(event, NO_PARENT) for event in nodes.values()]
    events += [(part, whole) for whole, event in enumerate(nodes.values()) for part in event.parts]
    event_of = np.empty(articles, np.int64)
    for number, (event, _) in enumerate(events):
        event_of[event.reports] = number
    parent = np.array([whole for _, whole in events], np.int64)
    return event_of, parent, np.array([event.bits for event, _ in events])
