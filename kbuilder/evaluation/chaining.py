"""How well chains order the articles of a story (Kuzey, Vreeken and Weikum, 2014, section 7.2.3).

A pair of articles is claimed when HAPPENED_BEFORE leads from the first one's event to the second
one's; a link of a super-event holds for its parts. It is true when both are of one story and the
second was published over `CLOSE_DAYS` later. Closer pairs of one story count neither way.
"""

from collections import defaultdict
from collections.abc import Iterable

import networkx as nx
import numpy as np

from kbuilder.corpus import Integers
from kbuilder.evaluation.found import Found
from kbuilder.evaluation.ratios import Scores, share, with_f1

CLOSE_DAYS = 3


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
