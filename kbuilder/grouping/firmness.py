"""What tells whether a group will last: whether one event keeps half of it as more news comes.

In a young archive every topic looks like a story, since nothing shows yet that it is always in the
news. Such a pile has no core that the finer cuts agree on, and little of the archive around it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Features, Network, Terms
from kbuilder.grouping.coarsening import Graph, Groups
from kbuilder.grouping.judging import group_features
from kbuilder.grouping.weights import Level

# An update reads at least this much on each side, so it sees the same archive as a full build.
_DAYS_AROUND, _REPORTS_AROUND = 90, 2_000


@dataclass(frozen=True)
class Grouped:
    """What one level has found."""

    level: Level
    graph: Graph
    cuts: list[Groups]  # the first is what it began with
    groups: Groups
    judge: Network
    row_of: Integers  # by article
    real: Reals  # by row: the probability that its event is a happening
    claims: dict[str, Terms]  # that each group tells of happenings

    @cached_property
    def is_new(self) -> Flags:
        """By group: whether this level formed it."""
        return self.groups.grown_since(self.cuts[0])

    @cached_property
    def may_dissolve(self) -> Flags:
        """By group. Of two reports, some event always has half."""
        return self.is_new & (np.bincount(self.groups.of, self.graph.pairs.views.reports) > 2)

    @cached_property
    def features(self) -> Features:
        """By new group."""
        return group_features(self.graph, self.groups, self.is_new)

    @cached_property
    def verdict(self) -> Terms:
        """By new group: the judge's terms."""
        return self.judge.terms(self.features)


def firmness_features(found: Grouped) -> Features:
    """By group that may dissolve."""
    of, pairs = found.groups.of, found.graph.pairs
    reports = pairs.views.reports
    sizes = np.bincount(of, reports).astype(np.float64)
    surroundings = {f"surroundings: {name}": one for name, one in pairs.surroundings.items()}
    averaged: Features = {**surroundings, "news: mean": found.real}
    largest = _largest_share(of, np.arange(len(of)), reports)
    by_group = {
        "core: largest member": largest,
        "core: a member is half": largest >= 0.5,
        **{f"core: cut {n}": _largest_share(of, c.of, reports) for n, c in enumerate(found.cuts)},
        **{name: np.bincount(of, reports * one) / sizes for name, one in averaged.items()},
        **_archive_features(found.graph, of, sizes),
        "size: a story": np.full(len(sizes), found.level != "event"),
        "size: a wider story": np.full(len(sizes), found.level == "wider"),
    }
    judged = {**found.features, "judge: bits": np.sum([*found.verdict.values()], axis=0)}
    return {
        **{name: one[found.may_dissolve] for name, one in by_group.items()},
        **{name: one[found.may_dissolve[found.is_new]] for name, one in judged.items()},
    }


def _largest_share(groups: Integers, others: Integers, reports: Integers) -> Reals:
    """By group: the most of its reports that one of the `others` has."""
    both, cell = np.unique(groups * len(groups) + others, return_inverse=True)
    most = np.zeros(groups.max() + 1)
    np.maximum.at(most, both // len(groups), np.bincount(cell, reports))
    return most / np.bincount(groups, reports)


def _archive_features(graph: Graph, groups: Integers, sizes: Reals) -> Features:
    days, so_far = graph.pairs.views.published, np.append(0, graph.pairs.views.reports.cumsum())
    first, last = (ends[: len(sizes)] for ends in graph.spans(groups))
    start, end = so_far[np.searchsorted(days, first)], so_far[np.searchsorted(days, last, "right")]
    before, after = (np.minimum(one, _DAYS_AROUND) for one in (first - days[0], days[-1] - last))
    return {
        "archive: days before": np.log1p(before),
        "archive: days after": np.log1p(after),
        "archive: days around": np.log1p(before + after),
        "archive: reports around": np.log1p(np.minimum(so_far[-1] - sizes, _REPORTS_AROUND)),
        "archive: share of the days": (last - first + 1) / (last - first + 1 + before + after),
        "archive: share of its days' reports": np.log(sizes / (end - start)),
    }
