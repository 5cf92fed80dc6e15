"""The article graph: how strongly two reports seem to be of one event.

The evidence for and against adds up to log odds z, and the pair gets 2·log2(1 + e^z) links. That
fails in a crowd, where dozens of reports of one day are all alike, no name is rare and only the
differences tell. There each report is linked to its nearest, relative to how near theirs are.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kbuilder.core.corpus import Integers, Reals
from kbuilder.core.kernels import ranks, strongest
from kbuilder.core.neighbours import neighbours_in_runs
from kbuilder.core.workers import in_threads
from kbuilder.grouping.bursts import rows_within
from kbuilder.grouping.code_length import link_graph
from kbuilder.grouping.report_pairs import PairMeasurer, Pairs
from kbuilder.grouping.views import Views

HORIZON = 2**14
CANDIDATES = 100
LINKED = 18  # of the candidates, at most

PRIOR = -2.7  # log odds, before the evidence
HOPELESS = -3.0
DISTANT_DAYS = 7
LONGEST_DAYS = 270  # well short of a year, so that no link joins two editions of a yearly event

CROWD = 0.02  # how far the likeness of nearby reports exceeds that of distant ones in a crowd
LOOK_ALIKE = 0.15  # the likeness of distant reports is taken to be this if there are hardly any
CROWD_WORDS = 4  # headlines that share fewer may share no more than a name


@dataclass(frozen=True)
class _Candidates:
    """A run of reports with their candidates. It is small, as 300,000 reports have 30 million."""

    rows: NDArray[np.int32]  # sorted
    others: NDArray[np.int32]
    log_odds: Reals  # before rivals are counted
    gap: NDArray[np.int32]
    nearness: Reals  # as a crowd measures it
    wordy: NDArray[np.bool_]  # they share enough words for that to count


class ReportLinks:
    """The symmetric `graph` between the rows of the views, and how it came about."""

    def __init__(self, views: Views) -> None:
        self._views, days = views, views.published * views.timed
        # By report. Each run fills in its own.
        self._rivals, self._usual_nearness = np.zeros(len(views)), np.zeros(len(views))
        self._nearby_likeness, self._distant_likeness = np.zeros(len(views)), np.zeros(len(views))
        found = neighbours_in_runs(views.gist, days, CANDIDATES)
        self._runs = list(in_threads(partial(self._weighed, PairMeasurer(views)), found))
        self._crowded = self._crowdedness(days) * views.english
        linked = in_threads(self._links, zip(self._runs))
        rows, others, links = map(np.concatenate, zip(*linked, strict=True))
        self.graph = link_graph(rows, others, links, len(views))

    def rivalry_and_crowding(self, one: int, other: int) -> tuple[float, float]:
        """What rivals add to a pair's log odds, and how far it is in a crowd, from 0 to 1."""
        rivalry = crowding = 0.0
        for run in self._runs:
            ends = run.rows, run.others
            if (listed := np.isin(ends, (one, other)).all(axis=0)).any():
                rivalry = min(rivalry, self._rivalry(run)[listed].min())
                crowding = self._crowded[[one, other]].min()
        return float(rivalry), float(crowding)

    def _weighed(self, measure: PairMeasurer, rows: Integers, others: Integers) -> _Candidates:
        comparable = self._views.english[rows] | self._views.english[others]
        rows, others = rows[comparable], others[comparable]
        pairs = measure(rows, others)
        log_odds = sum((added for _, added in pairs.evidence()), np.full(len(rows), PRIOR))
        nearness = _nearness(pairs)

        def add_up(by_report: Reals, values: NDArray[Any]) -> None:
            np.add.at(by_report, rows, values.astype(np.float64))

        def tenth_likest(among: NDArray[np.bool_]) -> NDArray[Any]:
            place = ranks(rows, pairs.words * among, 15)
            return pairs.words * ((place >= 5) & (place < 15)) / 10

        add_up(self._rivals, _plausible_rival(log_odds, pairs.gap))
        add_up(self._usual_nearness, nearness * strongest(rows, nearness, LINKED) / LINKED)
        add_up(self._nearby_likeness, tenth_likest(pairs.published_apart <= 2))
        add_up(self._distant_likeness, tenth_likest(pairs.published_apart > DISTANT_DAYS))
        ends = rows.astype(np.int32), others.astype(np.int32)
        return _Candidates(*ends, log_odds, pairs.gap, nearness, pairs.shared_words >= CROWD_WORDS)

    def _links(self, run: _Candidates) -> tuple[Integers, Integers, Reals]:
        rows, others = run.rows.astype(np.int64), run.others.astype(np.int64)
        log_odds = run.log_odds + self._rivalry(run)
        links = 2 * np.logaddexp(0, log_odds) / np.log(2)
        links *= (log_odds > HOPELESS) & (run.gap <= LONGEST_DAYS)
        links *= strongest(rows, links, LINKED)

        in_crowd = np.minimum(self._crowded[rows], self._crowded[others])
        own, theirs = (self._usual_nearness[end] + 1e-9 for end in (rows, others))
        # A round-up is near to everything, and would join events that are otherwise apart.
        chosen = strongest(rows, (in_crowd > 0) * run.wordy * run.nearness / theirs**1.5, LINKED)
        links += in_crowd * (2 * chosen * run.nearness / np.sqrt(own * theirs) - links)
        return rows[links > 0], others[links > 0], links[links > 0]

    def _rivalry(self, run: _Candidates) -> Reals:
        """A report tells of one event. If it would also do for other weeks, it is of a series."""
        plausible = _plausible_rival(run.log_odds, run.gap)
        others = sum(np.maximum(self._rivals[end] - plausible, 0) for end in (run.rows, run.others))
        penalty: Reals = -4 * run.gap / (run.gap + 2) * np.log1p(others / 2)
        return penalty

    def _crowdedness(self, days: Integers) -> Reals:
        """From 0 to 1, by report. Look-alikes that come every week make no crowd."""
        distant_share = 1 - (rows_within(days, DISTANT_DAYS) + 1) / len(days)
        assumed = LOOK_ALIKE * np.clip(1 - 4 * distant_share, 0, 1)
        excess = self._nearby_likeness - np.maximum(self._distant_likeness, assumed)
        return np.clip(2 * excess / CROWD - 1, 0, 1)


def _plausible_rival(log_odds: Reals, gap: NDArray[np.int32]) -> Reals:
    return np.asarray(expit(log_odds + 1) * (gap > DISTANT_DAYS))


def _nearness(pairs: Pairs) -> Reals:
    """A crowd's names are much the same throughout, so its other words count again."""
    nearness: Reals = (pairs.words + pairs.plain_words) * (1 + pairs.published_apart) ** -0.45
    nearness *= (1 + np.minimum(pairs.happened_apart, 3)) ** -0.3
    return nearness
