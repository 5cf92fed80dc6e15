"""The graph between events: how strongly two of them seem to be parts of one story.

Two events are related if they are alike, and if what they share is news of their own time. Two
shootings in one city share words that the corpus uses every week; two days of a war do not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.kernels import heaviest_cells, pair_products, strongest
from kbuilder.core.neighbours import find_neighbours
from kbuilder.core.sparse import (
    masked,
    present,
    scaled_columns,
    scaled_rows,
    summed_rows,
    unit_rows,
    with_values,
)
from kbuilder.grouping.bursts import burst_strengths
from kbuilder.grouping.report_links import LONGEST_DAYS
from kbuilder.grouping.views import GIST_TERMS, Views

CANDIDATES = 40
LINKED = 30  # of the candidates, at most
HALVING_DAYS = 300
SAME_PLACES = 0.05  # cosine
NEW_YEAR_DAYS = 30  # events this close may name two years and still be one story

# A preview or a look-back that names the year of another event counts as this near and as bursting.
NAMED_DAYS, NAMED_BURST = 150, 0.05


@dataclass(frozen=True)
class EventViews:
    """One row for each event, in order of day."""

    days: Integers
    year: Integers  # of those days
    named_year: Integers  # the year that weighs most in the gist, or 0
    gist: Matrix  # rows of length 1
    what: Matrix  # the cells of `gist` that say what happened, as against who and where
    bursting: Matrix  # the cells of `gist`, each times its burst
    entities: Matrix
    places: Matrix
    types: Matrix


@dataclass(frozen=True)
class EventPairs:
    rows: Integers  # sorted
    others: Integers
    relatedness: Reals
    days_apart: Reals
    names_year: NDArray[np.bool_]  # one is a preview of the other's year, or looks back to it


def in_order_of_day(groups: Integers, published: Integers) -> tuple[Integers, Integers]:
    """The groups renumbered by the day of their middle report, and those days."""
    sizes = np.bincount(groups)
    middles = np.argsort(groups, kind="stable")[np.cumsum(sizes) - sizes + (sizes - 1) // 2]
    order = np.argsort(middles)
    return np.argsort(order)[groups], published[middles[order]]


def view_events(views: Views, event_of: Integers, days: Integers) -> EventViews:
    """An event's views are the sums of its English reports' views."""

    def summed(view: Matrix) -> Matrix:
        return summed_rows(scaled_rows(view, views.english), event_of)

    whole_gist = summed(views.gist)
    gist = unit_rows(heaviest_cells(whole_gist, GIST_TERMS))
    # Bursts are counted in events, so that many reports of one incident do not make its town burst.
    bursts = burst_strengths(gist, summed_rows(views.words, event_of), days) if views.timed else 1
    mostly_what = 2 * summed(views.what) - whole_gist
    years = heaviest_cells(scaled_columns(gist, views.year > 0), 1)
    return EventViews(
        days=days * views.timed,
        year=days.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + 1970,
        named_year=(present(years) @ views.year).astype(np.int64) * views.timed,
        gist=gist,
        what=masked(gist, with_values(mostly_what, mostly_what.data > 0)),
        bursting=with_values(gist, gist.data * bursts),
        entities=unit_rows(summed(views.entities)),
        places=unit_rows(summed(scaled_columns(views.entities, views.is_place))),
        types=unit_rows(summed(views.types)),
    )


def relate_events(events: EventViews) -> EventPairs:
    """Each event's likeliest partners. Those that are not to be linked have a relatedness of 0."""
    rows, others = find_neighbours(events.gist, events.days, CANDIDATES)
    gap, named = _days_apart(events, rows, others)
    possible = np.isfinite(gap)
    rows, others, gap, named = rows[possible], others[possible], gap[possible], named[possible]

    alike = pair_products(events.gist, rows, others)
    bursting = pair_products(events.bursting, rows, others) / (alike + 1e-9)
    share_a_name = pair_products(events.gist - events.what, rows, others) > 0
    related = alike + 0.3 * pair_products(events.entities, rows, others)
    placed = np.diff(events.places.indptr) > 0
    elsewhere = placed[rows] & placed[others]
    elsewhere &= pair_products(events.places, rows, others) < SAME_PLACES
    # Events in different places are look-alikes, unless much of what they share is in a burst.
    related *= np.maximum(bursting, NAMED_BURST * named) ** np.where(elsewhere, 0.6, 0.25)
    related *= np.where(share_a_name, 1, 0.5) / (1 + gap / HALVING_DAYS)
    return EventPairs(rows, others, related * strongest(rows, related, LINKED), gap, named)


def _days_apart(
    events: EventViews, rows: Integers, others: Integers
) -> tuple[Reals, NDArray[np.bool_]]:
    """The gap, infinite for two editions of a yearly event; and if one names the other's year."""
    gap = np.abs(events.days[rows] - events.days[others])
    one, other = events.named_year[rows], events.named_year[others]
    at_new_year = (gap <= NEW_YEAR_DAYS) & (events.year[rows] != events.year[others])
    editions = (one > 0) & (other > 0) & (one != other) & ~at_new_year

    about = np.where(events.named_year > 0, events.named_year, events.year)
    looks_away = about != events.year
    named = (about[rows] == about[others]) & (looks_away[rows] | looks_away[others])
    unnamed_gap = np.where(editions | (gap > LONGEST_DAYS), np.inf, gap)
    return np.where(named, np.minimum(gap, NAMED_DAYS), unnamed_gap), named
