"""Events, super-events, chains and types against labels.

How well found groups of articles agree with true ones.

Pairwise (Kuzey, Vreeken and Weikum, 2014, section 7.2.2): of the pairs that were put together, the
share that belong together, and the reverse. Large groups dominate it. B-cubed gives every article
the same say: the share of its found group that is in its true group, and the reverse, averaged.

How well chains order the articles of a story (Kuzey, Vreeken and Weikum, 2014, section 7.2.3).

A pair of articles is claimed when HAPPENED_BEFORE leads from the first one's event to the second
one's; a link of a super-event holds for its parts. It is true when both are of one story and the
second was published over `CLOSE_DAYS` later. Closer pairs of one story count neither way.

How well ranked types agree with labelled ones (Kuzey, Vreeken and Weikum, 2014, section 7.2.1).

For each article and its event's first k types: a hit if any is right; precision, the right ones
over k; recall, the share of its labels that one of them meets. Each is averaged over articles.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import networkx as nx
import numpy as np
import polars as pl
from scipy.sparse import coo_array

from kbuilder.core.corpus import Integers
from kbuilder.core.hierarchy import NO_PARENT

Scores = dict[str, float]

CLOSE_DAYS = 3
PURE = 0.8  # a group is right if this share of its labelled reports belong together

DEPTHS = (1, 3, 5)


def share(part: float, whole: float) -> float:
    """Nothing out of nothing counts as 0, so that no method gains by claiming nothing."""
    return float(part / whole) if whole else 0.0


def with_f1(name: str, precision: float, recall: float) -> Scores:
    f1 = share(2 * precision * recall, precision + recall)
    return {f"{name}.precision": precision, f"{name}.recall": recall, f"{name}.f1": f1}


@dataclass(frozen=True)
class Found:
    """Events are numbered from 0."""

    event_of: Integers  # by article
    parent: Integers  # by event; or NO_PARENT
    links: list[tuple[int, int]]  # (earlier, later)

    @cached_property
    def lineages(self) -> list[list[int]]:
        """For each event: itself, then its super-events, ending with the topmost."""
        parents = self.parent.tolist()
        lineages = [[event] for event in range(len(parents))]
        for lineage in lineages:
            while (parent := parents[lineage[-1]]) != NO_PARENT:
                lineage.append(parent)
        return lineages

    @cached_property
    def root_of(self) -> Integers:
        """Each article's topmost event."""
        return np.array([lineage[-1] for lineage in self.lineages], np.int64)[self.event_of]


def score_grouping(name: str, found: Integers, true: Integers) -> Scores:
    """Both measures, from each article's found and true group."""
    overlap = coo_array((np.ones(len(found)), (found, true))).tocsr()
    found_sizes, true_sizes = overlap.sum(axis=1), overlap.sum(axis=0)
    right = overlap[found, true]  # by article: those in both of its groups, itself included
    pairs = (right - 1).sum()
    return with_f1(
        f"{name}.bcubed",
        float(np.mean(right / found_sizes[found])),
        float(np.mean(right / true_sizes[true])),
    ) | with_f1(
        f"{name}.pairwise",
        share(pairs, (found_sizes[found] - 1).sum()),
        share(pairs, (true_sizes[true] - 1).sum()),
    )


def score_chaining(found: Found, articles: Integers, stories: Integers, days: Integers) -> Scores:
    """`stories` and `days` are those of `articles`, the labelled ones."""
    # Stories are laid end to end on one axis, so that a search counts within a story.
    length = np.ptp(days) + 2 * CLOSE_DAYS + 2
    places = stories * length + days - days.min() + CLOSE_DAYS

    def count(first: Integers, second: Integers) -> tuple[int, int]:
        """Of the pairs from these two lists of places: the true ones, and the close ones."""
        second = np.sort(second)
        story_end = np.searchsorted(second, (first // length + 1) * length)
        close_end = np.searchsorted(second, first + CLOSE_DAYS, side="right")
        close_start = np.searchsorted(second, first - CLOSE_DAYS)
        return int((story_end - close_end).sum()), int((close_end - close_start).sum())

    reports: dict[int, list[int]] = defaultdict(list)
    within: dict[int, list[int]] = defaultdict(list)  # the reports of an event and of its parts
    for position, event in enumerate(found.event_of[articles].tolist()):
        reports[event].append(position)
        for whole in found.lineages[event]:
            within[whole].append(position)
    steps = _steps(found)
    right = claimed = 0
    for event, first in reports.items():
        reached = (later for later in nx.descendants(steps, event) if later in within)
        second = list({position for later in reached for position in within[later]})
        true, close = count(places[first], places[second])
        right += true
        claimed += len(first) * len(second) - close
    return with_f1("chain", share(right, claimed), share(right, count(places, places)[0]))


def _steps(found: Found) -> "nx.DiGraph[int]":
    """From each event to those that directly follow it or one of its super-events."""
    following = defaultdict(list)
    for earlier, later in found.links:
        following[earlier].append(later)
    steps: dict[int, Iterable[int]] = {
        event: [later for whole in lineage for later in following[whole]]
        for event, lineage in enumerate(found.lineages)
    }
    return nx.DiGraph(steps)


def score_structure(found: Found, labels: pl.DataFrame) -> Scores:
    """`labels` has a row for each article of `found`: published, and event and story or null."""
    scores: Scores = {}
    articles, events = labelled(labels["event"])
    if len(articles):
        scores |= score_grouping("event", found.event_of[articles], events)
    articles, stories = labelled(labels["story"])
    if len(articles):
        days = labels["published"].to_physical().to_numpy().astype(np.int64)
        scores |= score_grouping("story", found.root_of[articles], stories)
        scores |= score_chaining(found, articles, stories, days[articles])
    return scores


def labelled(names: pl.Series) -> tuple[Integers, Integers]:
    """The articles that have a label, and their labels as numbers."""
    numbers = names.drop_nulls().rank("dense").to_numpy().astype(np.int64) - 1
    return np.flatnonzero(names.is_not_null().to_numpy()), numbers


def score_typing(ranked: Sequence[Sequence[Set[str]]], labels: Sequence[Set[str]]) -> Scores:
    """By article: its types, best first, each as the labels that it meets; and its labels."""
    scores: Scores = {}
    for depth in DEPTHS:
        met = [
            [kind & wanted for kind in kinds[:depth]]
            for kinds, wanted in zip(ranked, labels, strict=True)
        ]
        scores |= with_f1(
            f"type.at{depth}",
            fmean(sum(map(bool, kinds)) / depth for kinds in met),
            fmean(
                len(set().union(*kinds)) / len(wanted)
                for kinds, wanted in zip(met, labels, strict=True)
            ),
        )
        scores[f"type.at{depth}.hit"] = fmean(map(any, met))
    return scores
