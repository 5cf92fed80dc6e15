"""The graph between events: how strongly two of them seem to be parts of one story.

Two events are related if they are alike, and if what they share is news of their own time. Two
shootings in one city share words that the corpus uses every week; two days of a war do not.
"""

from dataclasses import dataclass

import numpy as np

from kbuilder.corpus import Integers, Matrix, Reals
from kbuilder.events.bursts import burst_strengths
from kbuilder.events.neighbours import find_neighbours, heaviest_cells, pair_products, strongest
from kbuilder.events.report_links import LONGEST_DAYS
from kbuilder.events.sparse import present, scaled_rows, summed_rows, unit_rows, with_values
from kbuilder.events.views import GIST_TERMS, Views

CANDIDATES = 40
LINKED = 30
ENTITIES = 0.3
BURST_POWER = 0.25
HALVING_DAYS = 300
TYPES = 0.0


@dataclass(frozen=True)
class EventViews:
    """One row for each event, in order of day."""

    days: Integers
    gist: Matrix  # rows of length 1
    what: Matrix  # the cells of `gist` that say what happened, as against who and where
    bursting: Matrix  # the cells of `gist`, each times its burst
    entities: Matrix
    types: Matrix


@dataclass(frozen=True)
class EventPairs:
    rows: Integers  # sorted
    others: Integers
    relatedness: Reals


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

    gist = unit_rows(heaviest_cells(summed(views.gist), GIST_TERMS))
    bursts = burst_strengths(gist, summed_rows(views.words, event_of), days) if views.timed else 1
    says_what = summed(2 * views.gist.multiply(views.says_what) - views.gist) > 0
    return EventViews(
        days=days * views.timed,
        gist=gist,
        what=gist.multiply(present(says_what)),
        bursting=with_values(gist, gist.data * bursts),
        entities=unit_rows(summed(views.entities)),
        types=unit_rows(summed(views.types)),
    )


def relate_events(events: EventViews) -> EventPairs:
    """Each event's likeliest partners. Those that are not to be linked have a relatedness of 0."""
    rows, others = find_neighbours(events.gist, events.days, CANDIDATES)
    near = np.abs(events.days[rows] - events.days[others]) <= LONGEST_DAYS
    rows, others = rows[near], others[near]
    related = relatedness(events, rows, others)
    return EventPairs(rows, others, related * strongest(rows, related, LINKED))


def relatedness(events: EventViews, rows: Integers, others: Integers) -> Reals:
    """Likeness, times a root of the share of it that is in bursts, falling with the days apart."""
    alike = pair_products(events.gist, rows, others)
    bursting = pair_products(events.bursting, rows, others) / (alike + 1e-9)
    alike += ENTITIES * pair_products(events.entities, rows, others)
    alike *= 1 + TYPES * (pair_products(events.types, rows, others) - 0.3)
    gap = np.abs(events.days[rows] - events.days[others])
    related: Reals = alike * bursting**BURST_POWER / (1 + gap / HALVING_DAYS)
    return related
