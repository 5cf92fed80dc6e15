"""The default coarsening: reports into events, events into stories, and those into wider stories.

Each level links its rows by a model of pairs, merges them while that saves bits, and then judges
each group as a whole. docs/grouping.md has the method.
"""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.special import expit, logit

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.fitted import Features, Terms, word_sums
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.kernels import pair_products
from kbuilder.core.sparse import summed_rows, unit_rows
from kbuilder.grouping.coarsening import Edges, Graph, Groups
from kbuilder.grouping.copies import find_copies
from kbuilder.grouping.judging import (
    group_features,
    happening_features,
    report_features,
    report_words,
)
from kbuilder.grouping.pairs import Pairs
from kbuilder.grouping.views import Views, make_views, view_groups
from kbuilder.grouping.weights import Level, Weights, load_weights

UNREADABLE = -3  # bits: the most that an event gets if the models can read none of its reports
_NOTICED = 2.5  # times as large
_NEARLY_SURE = 1e-3
# The judge sees the groups that stand once no merge saves more than each of these log odds.
FLOORS = (np.inf, 4, 3, 2, 1, 0, -1)
# The probability that it has to give a group. A wrong story makes many wrong facts.
BELIEVED = {"event": 0.6, "story": 0.7, "wider": 0.8}
NEARLY_ALL = 0.75  # a story with this share of a wider one's reports is that story
_CLAIMS = {"event": "one event", "story": "one story", "wider": "one story"}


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
    reports, weights = Reports(corpus, type_scores), weights or load_weights()
    [graph] = link(reports.pairs, weights, "event")
    events = coarsen(graph, weights, "event")
    terms = weights["happening"].terms(real_features(reports, graph, events, weights))
    readable = reports.views.english & (np.diff(reports.views.words.indptr) > 0)
    unreadable = np.bincount(events.of, readable) == 0
    terms["unreadable"] = unreadable * np.minimum(UNREADABLE - sum(terms.values()), 0)
    judged = _judged(graph, events, weights, "event", {"a happening": terms})
    del graph, reports.pairs  # their memory is needed for the next level

    views, event_of = view_groups(reports.views, events.of)
    centrality = _centrality(reports.views, event_of)
    del reports.views
    order = np.zeros(len(views), np.int64)
    order[event_of] = events.of
    nodes, parent = judged[order], np.full(len(views), NO_PARENT)
    real = _probability(terms)[order]
    top, start = np.arange(len(views)), None  # by event: the topmost node that holds it
    levels: tuple[Level, ...] = ("story", "wider")
    for level, graph in zip(levels, link(Pairs(views), weights, *levels), strict=True):
        groups = coarsen(graph, weights, level, start)
        parts = np.bincount(groups.of[np.unique(top, return_index=True)[1]])
        wholes = np.flatnonzero(parts > 1)
        node = np.full(len(parts), NO_PARENT)
        node[wholes] = len(parent) + np.arange(len(wholes))
        parent[top] = node[groups.of]
        parent = np.append(parent, np.full(len(wholes), NO_PARENT))
        claims = {"several happenings": {"parts": _bits_for_several(real, groups.of)}}
        nodes = pl.concat([nodes, _judged(graph, groups, weights, level, claims)[wholes]])
        top, start = np.where(node[groups.of] == NO_PARENT, top, node[groups.of]), groups.of
    nested = Hierarchy(
        event_of=event_of[reports.row_of],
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


def link(pairs: Pairs, weights: Weights, *levels: Level) -> list[Graph]:
    log_odds = pairs.log_odds(*(weights[f"{level} pair"] for level in levels))
    return [Graph(pairs, one) for one in log_odds]


def coarsen(
    graph: Graph,
    weights: Weights,
    level: Level,
    start: Integers | None = None,
    believed: Mapping[str, float] = BELIEVED,
) -> Groups:
    """The coarsest groups that the judge believes in."""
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
    return Groups.named(names, saved, np.concatenate([cut.weakest for cut in cuts]))


def _judged(
    graph: Graph, groups: Groups, weights: Weights, level: Level, claims: Mapping[str, Terms]
) -> pl.DataFrame:
    """By group: bits, the confidence that it is one and that the `claims` hold, and the grounds."""
    is_merged = np.bincount(groups.of) > 1
    terms = weights[f"{level} judge"].terms(group_features(graph, groups, is_merged))
    confidence = np.prod([*map(_probability, claims.values())], axis=0)
    confidence[is_merged] *= _probability(terms)
    given = pl.DataFrame({claim: _rounded(one) for claim, one in claims.items()})
    own = given.filter(is_merged).with_columns(_rounded(terms).alias(_CLAIMS[level]))
    grounds, merged = (one.to_struct().struct.json_encode() for one in (given, own))
    return pl.DataFrame(
        {
            "bits": groups.saved / np.log(2),
            "confidence": confidence.round(6),
            "grounds": grounds.scatter(np.flatnonzero(is_merged), merged),
        }
    )


def _rounded(terms: Terms) -> pl.Series:
    return pl.DataFrame({kind: bits.round(1) for kind, bits in terms.items()}).to_struct()


def _probability(terms: Terms) -> Reals:
    return np.asarray(expit(np.log(2) * sum(terms.values())))


def _bits_for_several(chances: Reals, groups: Integers) -> Reals:
    """The log odds that two or more of a group are true. A column of opinion is no story."""
    chances = np.clip(chances, _NEARLY_SURE, 1 - _NEARLY_SURE)
    none = np.exp(np.bincount(groups, np.log1p(-chances)))
    at_most_one = none * (1 + np.bincount(groups, chances / (1 - chances)))
    return np.asarray(-logit(np.clip(at_most_one, _NEARLY_SURE, 1 - _NEARLY_SURE)) / np.log(2))


def real_features(reports: Reports, graph: Graph, events: Groups, weights: Weights) -> Features:
    return happening_features(graph, events, reports.wording(weights.words), reports.features)


def _centrality(views: Views, event_of: Integers) -> Reals:
    """The cosine of each report with the sum of its event's reports."""
    centres = unit_rows(summed_rows(views.gist, event_of))
    cosines = pair_products(centres, event_of, np.arange(len(views)), views.gist)
    return np.clip(cosines * np.where(views.english, 1, 0.5), 0, 1).astype(np.float64)
