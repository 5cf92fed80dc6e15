"""Events into super-events, which have to be stories and not topics.

The parts of a story keep saying what happened: the election, the storm, the final. The parts of a
topic such as "New Zealand" share one name and little else. A group that the code forms and that
proves to be a topic loses its weaker links and is coarsened again, until only stories are left.
Then an event that is still loose gets links to a story if it shares both that story's names and
its kind of happening, and the code decides once more.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.corpus import Integers, Matrix, Reals
from kbuilder.events.coarsening import coarsen
from kbuilder.events.code_length import link_graph
from kbuilder.events.event_links import EventPairs, EventViews
from kbuilder.events.neighbours import heaviest_cells, pair_products, strongest
from kbuilder.events.sparse import present, squared_lengths, summed_rows, with_values

HORIZON = 2**19
BAR = 0.05  # relatedness up to here makes no link
PER_LINK = 0.03
RAISE = 1.5
ROUNDS = 8

ESTABLISHED = 3  # events: fewer are too few to tell a story from a topic, or to draw others
STORY = 0.03  # the least cohesion of a story
BURSTS = 0.8
FITS = 0.12
FIT_NAMES, FIT_WHAT, FIT_BURST = 0.02, 0.02, 0.25
LINKS_IF_FITS = 3


@dataclass(frozen=True)
class Stories:
    graph: Matrix  # between events
    story_of: Integers  # by event; an event that is in no story has a number of its own


def find_stories(events: EventViews, pairs: EventPairs, name_family: Integers) -> Stories:
    """`name_family` gives the forms of one name, such as Romania and Romanian, one number."""
    bars = np.full(len(events.days), BAR)
    for _ in range(ROUNDS):
        excess = pairs.relatedness - np.maximum(bars[pairs.rows], bars[pairs.others])
        graph = link_graph(pairs.rows, pairs.others, excess / PER_LINK, len(bars))
        groups = coarsen(graph, HORIZON)
        is_topic = (np.bincount(groups) > ESTABLISHED) & (
            cohesion(events, groups, name_family) < STORY
        )
        if not is_topic.any():
            break
        bars[is_topic[groups]] *= RAISE
    graph = csr_array(graph + _links_to_stories(events, pairs, groups))
    return Stories(graph, coarsen(graph, HORIZON, groups))


def cohesion(events: EventViews, groups: Integers, name_family: Integers) -> Reals:
    """What two events of each group share on average: what happened, and bursts but the chief."""
    bursts = _shared(events.bursting, groups)
    cells = (bursts.data, name_family[bursts.indices], bursts.indptr)
    by_name = csr_array(cells, shape=bursts.shape, copy=True)
    by_name.sum_duplicates()
    others = bursts.sum(axis=1) - heaviest_cells(by_name, 1).sum(axis=1)
    return np.asarray(_shared(events.what, groups).sum(axis=1) + BURSTS * others, np.float64)


def _shared(vectors: Matrix, groups: Integers) -> Matrix:
    """Groups × terms: what each term adds to the mean product of two members."""
    sizes = np.bincount(groups)
    products = summed_rows(vectors, groups).power(2) - summed_rows(vectors.power(2), groups)
    pairs = np.repeat(np.maximum(sizes * (sizes - 1), 1), np.diff(products.indptr))
    return with_values(products, products.data / pairs)


def _links_to_stories(events: EventViews, pairs: EventPairs, groups: Integers) -> Matrix:
    """Links from each loose event to its neighbours in the story that it fits best."""
    count = len(groups)
    loose: NDArray[np.bool_] = np.bincount(groups)[groups] < ESTABLISHED
    rows, others = np.append(pairs.rows, pairs.others), np.append(pairs.others, pairs.rows)
    reaching = loose[rows] & ~loose[others]
    rows, others = rows[reaching], others[reaching]
    keys, option, neighbours = np.unique(
        rows * count + groups[others], return_inverse=True, return_counts=True
    )
    event, story = np.divmod(keys, count)

    length = np.sqrt(squared_lengths(summed_rows(events.gist, groups)))[story]
    alike, what, bursting = (
        pair_products(events.gist, event, story, summed_rows(view, groups)) / length
        for view in (events.gist, events.what, events.bursting)
    )
    fit = 2 * np.sqrt((alike - what + FIT_NAMES) * (what + FIT_WHAT))
    fit *= (bursting / (alike + 1e-9)) ** FIT_BURST
    links = LINKS_IF_FITS * fit / FITS * (strongest(event, fit, 1) & (fit > FITS))
    # One end asks for these links, so they count in full.
    return link_graph(rows, others, (2 * links / neighbours)[option], count)
