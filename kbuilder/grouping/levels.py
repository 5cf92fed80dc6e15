"""The default coarsening: reports into events, events into stories, and those into wider stories.

Each level links its rows by a model of pairs, merges them while that saves bits, and then judges
each group as a whole. docs/grouping.md has the method.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.special import expit

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.fitted import Features, word_sums
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.kernels import pair_products
from kbuilder.core.sparse import summed_rows, unit_rows
from kbuilder.grouping.coarsening import Edges, Graph, Groups
from kbuilder.grouping.confidence import assess, bits_for_several, probability
from kbuilder.grouping.copies import find_copies
from kbuilder.grouping.firmness import Grouped
from kbuilder.grouping.judging import (
    group_features,
    happening_features,
    report_features,
    report_words,
)
from kbuilder.grouping.pairs import Pairs
from kbuilder.grouping.views import Views, make_views, view_groups
from kbuilder.grouping.weights import LEVELS, Level, Weights, load_weights

UNREADABLE = -3  # bits: the most that an event gets if the models can read none of its reports
_NOTICED = 2.5  # times as large
# The judge sees the groups that stand once no merge saves more than each of these log odds.
FLOORS = (np.inf, 4, 3, 2, 1, 0, -1)
# The probability that it has to give a group. A wrong story makes many wrong facts.
BELIEVED = {"event": 0.6, "story": 0.7, "wider": 0.8}
NEARLY_ALL = 0.75  # a story with this share of a wider one's reports is that story


class Reports:
    """All that is measured of a corpus before any weight is needed. Rows are those of `views`."""

    def __init__(self, corpus: Corpus, type_scores: Matrix) -> None:
        copies = find_copies(corpus)
        self.views = make_views(corpus, copies, type_scores)
        self.original = copies.original
        self.row_of = np.searchsorted(self.views.articles, copies.original)  # by article
        self.words = report_words(corpus, self.views.articles)
        by_article = report_features(corpus, copies, type_scores)
        self.features = {name: one[self.views.articles] for name, one in by_article.items()}

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.views)

    def wording(self, weights: Mapping[str, float]) -> Reals:
        """The log odds that each is news, from the words of its headline and lead."""
        return word_sums(self.words, weights, len(self.views))


def group_articles(
    corpus: Corpus, type_scores: Matrix, weights: Weights | None = None
) -> Hierarchy:
    """Events come first, in order of the day of their middle report, and stories follow.

    `type_scores` is articles × types.
    """
    reports = Reports(corpus, type_scores)
    levels = find_levels(reports, weights or load_weights())
    events = next(levels)
    nodes, centrality = assess(events), _centrality(reports.views, events.groups.of)
    group_of = events.groups.of[events.row_of]
    del events  # its memory is needed for the next level

    stories, wider = levels
    order = np.zeros(len(nodes), np.int64)
    order[stories.row_of] = group_of
    nodes, parent = nodes[order], np.full(len(nodes), NO_PARENT)
    top = np.arange(len(nodes))  # by event: the topmost node that holds it
    for found in (stories, wider):
        node = np.where(found.is_new, len(nodes) + np.cumsum(found.is_new) - 1, NO_PARENT)
        parent[top] = above = node[found.groups.of]
        parent = np.append(parent, np.full(found.is_new.sum(), NO_PARENT))
        nodes = pl.concat([nodes, assess(found).filter(found.is_new)])
        top = np.where(above == NO_PARENT, top, above)
    nested = Hierarchy(
        event_of=stories.row_of,
        original=reports.original,
        centrality=centrality[reports.row_of],
        parent=parent,
        bits=nodes["bits"].to_numpy(),
        confidence=nodes["confidence"].to_numpy(),
        grounds=dict(enumerate(nodes["grounds"])),
    )
    sizes = np.diff(nested.members.indptr)
    fills = nested.is_whole & (parent != NO_PARENT) & (sizes >= NEARLY_ALL * sizes[parent])
    return nested.without(fills)


def find_levels(reports: Reports, weights: Weights) -> Iterator[Grouped]:
    """Events, stories and wider stories. The last two group the same rows: the events."""
    found = _find_events(reports, weights)
    yield found
    events, real = found.groups.of, found.real
    del found, reports.pairs  # their memory is needed for the next level
    views, event_of = view_groups(reports.views, events)
    del reports.views
    real, row_of = real[np.unique(event_of, return_index=True)[1]], event_of[reports.row_of]
    start = None
    for level, graph in zip(LEVELS[1:], link(Pairs(views), weights, *LEVELS[1:]), strict=True):
        cuts, groups = coarsen(graph, weights, level, start)
        claims = {"several happenings": {"parts": bits_for_several(real, groups.of)}}
        yield Grouped(level, graph, cuts, groups, weights[f"{level} judge"], row_of, real, claims)
        start = groups.of


def _find_events(reports: Reports, weights: Weights) -> Grouped:
    [graph] = link(reports.pairs, weights, "event")
    cuts, events = coarsen(graph, weights, "event")
    features = happening_features(graph, events, reports.wording(weights.words), reports.features)
    terms = weights["happening"].terms(features)
    readable = reports.views.english & (np.diff(reports.views.words.indptr) > 0)
    unreadable = np.bincount(events.of, readable) == 0
    terms["unreadable"] = unreadable * np.minimum(UNREADABLE - sum(terms.values()), 0)
    real, claims = probability(terms)[events.of], {"a happening": terms}
    judge = weights["event judge"]
    return Grouped("event", graph, cuts, events, judge, reports.row_of, real, claims)


def link(pairs: Pairs, weights: Weights, *levels: Level) -> list[Graph]:
    log_odds = pairs.log_odds(*(partial(weights.of_pairs, level) for level in levels))
    return [Graph(pairs, one) for one in log_odds]


def coarsen(
    graph: Graph,
    weights: Weights,
    level: Level,
    start: Integers | None = None,
    believed: Mapping[str, float] = BELIEVED,
) -> tuple[list[Groups], Groups]:
    """The groups at each of the floors, and the coarsest of them that the judge believes in."""
    merge, judge = weights[f"{level} merge"], weights[f"{level} judge"]

    def weigh(edges: Edges, features: Features, groups: Integers) -> Reals:
        # A merge at a loss needs the judge's word, and the judge overlooks a small stray.
        gains, sizes = merge(features), features["size: larger"] - features["size: smaller"]
        return np.where((gains < 0) & (sizes > np.log(_NOTICED)), -np.inf, gains)

    cuts = list(graph.coarsen(weigh, FLOORS, start))
    names, offset = cuts[0].of, 0
    for before, groups in pairwise(cuts):
        offset += len(before.saved)
        is_one = groups.grown_since(before)
        is_one[is_one] = expit(judge(group_features(graph, groups, is_one))) >= believed[level]
        names = np.where(is_one[groups.of], offset + groups.of, names)
    saved = np.concatenate([cut.saved for cut in cuts])
    return cuts, Groups.named(names, saved, np.concatenate([cut.weakest for cut in cuts]))


def _centrality(views: Views, event_of: Integers) -> Reals:
    """The cosine of each report with the sum of its event's reports."""
    centres = unit_rows(summed_rows(views.gist, event_of))
    cosines = pair_products(centres, event_of, np.arange(len(views)), views.gist)
    return np.clip(cosines * np.where(views.english, 1, 0.5), 0, 1).astype(np.float64)
