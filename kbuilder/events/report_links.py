"""The article graph: how strongly two reports seem to be of one event.

The evidence for and against adds up to log odds z, and the pair gets 2·log2(1 + e^z) links. That
fails in a crowd, where dozens of reports of one day are all alike, no name is rare and only the
differences tell. There each report is linked to its nearest, relative to how near theirs are.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kbuilder.corpus import Integers, Matrix, Reals
from kbuilder.events.bursts import BACKGROUND_DAYS, rows_within, uses_within
from kbuilder.events.code_length import link_graph
from kbuilder.events.neighbours import find_neighbours, pair_products, ranks, strongest
from kbuilder.events.sparse import present, scaled_columns, unit_rows, with_values
from kbuilder.events.views import Views

HORIZON = 2**14
CANDIDATES = 100
LINKED = 18  # of the candidates, at most

PRIOR = -2.7  # log odds, before the evidence
HOPELESS = -3.0
DISTANT_DAYS = 7
LONGEST_DAYS = 270  # well short of a year, so that no link joins two editions of a yearly event

RARE = 8  # a name counts half with this many other uses, or with RARE_SHARE of all reports
RARE_SHARE = 1 / 120
CROWD = 0.02  # how far the likeness of nearby reports exceeds that of distant ones in a crowd
LOOK_ALIKE = 0.15  # the likeness of distant reports is taken to be this if there are hardly any
CROWD_WORDS = 4  # headlines that share fewer may share no more than a name

# Single precision, since 300,000 reports make 30 million pairs.
_Measures = NDArray[np.float32]
_Days = NDArray[np.int32]


@dataclass(frozen=True)
class Pairs:
    """What is known of some pairs of reports, which are rows of the views."""

    rows: Integers  # sorted
    others: Integers
    words: _Measures  # cosine
    plain_words: _Measures  # cosine, without the names
    shared_words: _Measures  # how many
    entities: _Measures  # cosine
    types: _Measures  # cosine
    headline: _Measures  # the share of one headline that the other report bears out
    rare_names: _Measures  # how many they share
    rare_people: _Measures
    other_places: NDArray[np.bool_]  # both name places, and none is the same
    published_apart: _Days  # days
    happened_apart: _Days

    @property
    def gap(self) -> _Days:
        """A late report is as near as the day that it speaks of."""
        return np.minimum(self.published_apart, self.happened_apart)

    def evidence(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """What each kind of evidence adds to the log odds."""
        yield "wording", 2.5 * np.log(5 * self.words + self.entities + 0.1)
        yield "headlines", 2.3 * self.headline
        yield "rare names", 1.7 * np.log1p(self.rare_names)
        yield "people", 1.5 * np.log1p(self.rare_people)
        yield "places", -0.7 * self.other_places
        yield "types", 0.3 * self.types
        other_day = np.log1p(np.minimum(self.happened_apart, 3))
        yield "time", -1.5 * other_day - 0.4 * np.log1p(self.gap) - self.gap / 180


@dataclass(frozen=True)
class ReportLinks:
    """The graph, and by pair how it came about."""

    graph: Matrix
    pairs: Pairs
    rivalry: Reals  # what rivals add to the log odds
    in_crowd: Reals  # 0 to 1


def link_reports(views: Views) -> ReportLinks:
    """The symmetric graph between the rows of `views`."""
    rows, others = find_neighbours(views.gist, views.published * views.timed, CANDIDATES)
    comparable = views.english[rows] | views.english[others]
    rows, others = rows[comparable], others[comparable]
    pairs = describe_pairs(views, rows, others)
    log_odds = sum((added for _, added in pairs.evidence()), np.full(len(rows), PRIOR))
    rivalry = _rivalry(pairs, log_odds, len(views))
    log_odds += rivalry
    links = 2 * np.logaddexp(0, log_odds) / np.log(2)
    links *= (log_odds > HOPELESS) & (pairs.gap <= LONGEST_DAYS)
    links *= strongest(rows, links, LINKED)
    crowded = _crowdedness(pairs, views.published * views.timed) * views.english
    in_crowd = np.minimum(crowded[rows], crowded[others])
    links += in_crowd * (_crowd_links(pairs, in_crowd > 0, len(views)) - links)
    return ReportLinks(link_graph(rows, others, links, len(views)), pairs, rivalry, in_crowd)


def describe_pairs(views: Views, rows: Integers, others: Integers) -> Pairs:
    """Measure any pairs of reports."""

    def products(view: Matrix, other_view: Matrix | None = None) -> _Measures:
        return pair_products(view, rows, others, other_view).astype(np.float32)

    def rare_shared(view: Matrix, among: NDArray[np.bool_]) -> _Measures:
        return products(_by_rarity(scaled_columns(view, among), views.published * views.timed))

    def apart(days: Integers) -> _Days:
        return np.asarray(np.abs(days[rows] - days[others]) * views.timed, np.int32)

    uses, shares = present(views.words), with_values(views.headline, views.headline.data**2)
    places = scaled_columns(views.entities, views.is_place)
    placed = np.diff(places.indptr) > 0
    return Pairs(
        rows=rows,
        others=others,
        words=products(views.words),
        plain_words=products(unit_rows(scaled_columns(views.words, ~views.is_name))),
        shared_words=products(uses),
        entities=products(views.entities),
        types=products(views.types),
        headline=np.maximum(products(uses, shares), products(shares, uses)),
        rare_names=rare_shared(views.words, views.is_name),
        rare_people=rare_shared(views.entities, views.is_person),
        other_places=placed[rows] & placed[others] & (products(places) == 0),
        published_apart=apart(views.published),
        happened_apart=apart(views.happened),
    )


def _by_rarity(names: Matrix, days: Integers) -> Matrix:
    """Rows whose product counts the shared names, each by how rare it is."""
    ever = np.bincount(names.indices, minlength=1)[names.indices] - 1
    uses = (ever + uses_within(names, names, days, BACKGROUND_DAYS)) / 2
    counts_half = min(RARE, max(len(days) * RARE_SHARE, 2))
    return with_values(names, (1 + (uses / counts_half) ** 2) ** -0.5)


def _rivalry(pairs: Pairs, log_odds: Reals, size: int) -> Reals:
    """A report tells of one event. If it would also do for other weeks, it belongs to a series."""
    gap = pairs.gap
    plausible = expit(log_odds + 1) * (gap > DISTANT_DAYS)
    rivals = np.bincount(pairs.rows, plausible, size)
    others = sum(np.maximum(rivals[end] - plausible, 0) for end in (pairs.rows, pairs.others))
    penalty: Reals = -4 * gap / (gap + 2) * np.log1p(others / 2)
    return penalty


def _crowdedness(pairs: Pairs, days: Integers) -> Reals:
    """From 0 to 1, by report. Look-alikes that come every week make no crowd."""

    def tenth_likest(among: NDArray[np.bool_]) -> Reals:
        place = ranks(pairs.rows, pairs.words * among, 15)
        return np.bincount(pairs.rows, pairs.words * ((place >= 5) & (place < 15)), len(days)) / 10

    gap = pairs.published_apart
    distant_share = 1 - (rows_within(days, DISTANT_DAYS) + 1) / len(days)
    assumed = LOOK_ALIKE * np.clip(1 - 4 * distant_share, 0, 1)
    excess = tenth_likest(gap <= 2) - np.maximum(tenth_likest(gap > DISTANT_DAYS), assumed)
    return np.clip(2 * excess / CROWD - 1, 0, 1)


def _crowd_links(pairs: Pairs, among: NDArray[np.bool_], size: int) -> Reals:
    rows, others = pairs.rows, pairs.others
    # A crowd's names are much the same throughout, so its other words count again.
    near = (pairs.words + pairs.plain_words) * (1 + pairs.published_apart) ** -0.45
    near *= (1 + np.minimum(pairs.happened_apart, 3)) ** -0.3
    usual = np.bincount(rows, near * strongest(rows, near, LINKED), size) / LINKED + 1e-9
    among = among & (pairs.shared_words >= CROWD_WORDS)
    # A round-up is near to everything, and would join events that are otherwise apart.
    chosen = strongest(rows, among * near / usual[others] ** 1.5, LINKED)
    links: Reals = 2 * chosen * near / np.sqrt(usual[rows] * usual[others])
    return links
