"""Events into super-events, which have to be stories and not topics.

The code first groups events by their links. A loose event then gets links to a group if it shares
both that group's names and its kind of happening, and the code decides again.

The parts of a story keep saying what happened: the election, the storm, the final. The parts of a
topic share one name and little else ("New Zealand"), or go on at one rate all year ("earthquakes"),
or share no entity ("shootings on New Year's Eve"). A group that proves to be a topic loses its
weaker links, and all is repeated.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.kernels import heaviest_cells, pair_products, strongest
from kbuilder.core.sparse import (
    by_cell,
    row_sums,
    scaled_rows,
    squared_lengths,
    summed_rows,
    with_values,
)
from kbuilder.core.workers import in_threads
from kbuilder.grouping.bursts import BACKGROUND_DAYS
from kbuilder.grouping.coarsening import coarsen
from kbuilder.grouping.code_length import link_graph
from kbuilder.grouping.event_links import EventPairs, EventViews

HORIZON = 2**19
RELATED, PER_LINK = 0.05, 0.03  # a pair gets a link for each step of relatedness above the first
FITS, LINKS_IF_FITS = 0.07, 3  # about what a large group asks of a new member
BEFORE_DAYS, AFTER_DAYS = 60, 2000  # the fit halves this long before and after a group

STORY = 0.032  # the least that a story's events share besides one name
LARGE, ROUTINE = 15, 0.003  # a group of more events than this needs at least this much in bursts
ANCHOR = 0.025  # the least that they share in entities
DOUBT = 1.5  # each round multiplies RELATED and FITS by this for the events of a topic
ROUNDS = 8


@dataclass(frozen=True)
class Stories:
    graph: Matrix  # between events
    story_of: Integers  # by event; an event that is in no story has a number of its own


def find_stories(events: EventViews, pairs: EventPairs, name_family: Integers) -> Stories:
    """`name_family` gives the forms of one name, such as Romania and Romanian, one number."""
    doubt = np.ones(len(events.days))
    for _ in range(ROUNDS):
        excess = pairs.relatedness - RELATED * np.maximum(doubt[pairs.rows], doubt[pairs.others])
        graph = link_graph(pairs.rows, pairs.others, excess / PER_LINK, len(doubt))
        cores = coarsen(graph, HORIZON)
        graph = csr_array(graph + _links_to_groups(events, pairs, cores, doubt))
        groups = coarsen(graph, HORIZON, cores)
        is_topic = _are_topics(events, groups, name_family)
        if not is_topic.any():
            break
        doubt[is_topic[groups]] *= DOUBT
    return Stories(graph, groups)


def _links_to_groups(
    events: EventViews, pairs: EventPairs, groups: Integers, doubt: Reals
) -> Matrix:
    """Links from each loose event to its neighbours in the group that it fits best."""
    count, sizes = len(groups), np.bincount(groups)
    loose = sizes[groups] == 1
    outward = loose[pairs.rows] & ~loose[pairs.others]
    inward = loose[pairs.others] & ~loose[pairs.rows]
    rows = np.append(pairs.rows[outward], pairs.others[inward])
    others = np.append(pairs.others[outward], pairs.rows[inward])
    keys, option, neighbours = np.unique(
        rows * count + groups[others], return_inverse=True, return_counts=True
    )
    event, group = np.divmod(keys, count)

    views = (events.gist, events.what, events.bursting)
    sums = list(in_threads(summed_rows, ((scaled_rows(view, ~loose), groups) for view in views)))
    length = np.sqrt(squared_lengths(sums[0]))[group]
    by_group = np.argsort(group, kind="stable")  # so that a group's long row is read only once
    alike, what, bursting = products = np.zeros((len(sums), len(keys)))
    for product, summed in zip(products, sums, strict=True):
        product[by_group] = pair_products(summed, group[by_group], event[by_group], events.gist)
    products /= length
    fit = 2 * np.sqrt((alike - what + 0.001) * (what + 0.015)) * (bursting / (alike + 1e-9)) ** 0.35
    # The sum of a few events still has much in it that is peculiar to one of them.
    fit /= FITS * doubt[event] * (1 + 1 / sizes[group])
    # Days to the nearest neighbour there. What came before a story is seldom a part of it.
    days = np.append(pairs.days_apart[outward], pairs.days_apart[inward])
    named = np.append(pairs.names_year[outward], pairs.names_year[inward])
    slowness = np.full(len(keys), np.inf)
    np.minimum.at(
        slowness, option, days / np.where((rows < others) & ~named, BEFORE_DAYS, AFTER_DAYS)
    )
    fit /= 1 + slowness
    links = LINKS_IF_FITS * fit * (strongest(event, fit, 1) & (fit > 1))
    # Only one end asks for these links, so its half is doubled.
    return link_graph(rows, others, (2 * links / neighbours)[option], count)


def _are_topics(events: EventViews, groups: Integers, name_family: Integers) -> NDArray[np.bool_]:
    """By group. Two events are too few to tell."""
    sizes, bursts = np.bincount(groups), _shared(events.bursting, groups)
    # A story that fills most of a short corpus has little to stand out from.
    covered = np.clip((events.days[-1] - events.days[0]) / BACKGROUND_DAYS, 0.2, 1)
    cells = (bursts.data / covered, name_family[bursts.indices], bursts.indptr)
    by_name = csr_array(cells, shape=bursts.shape, copy=True)
    by_name.sum_duplicates()
    besides_one_name = (
        row_sums(_shared(events.what, groups))
        + 0.06 * row_sums(_shared(events.types, groups))
        + 1.5 * (row_sums(by_name) - row_sums(heaviest_cells(by_name, 1)))
    )
    routine = (sizes > LARGE) & (row_sums(by_name) < ROUTINE)
    # Each has people and places of its own. Only a sharp burst, as of an epidemic, outweighs that.
    have_entities = np.bincount(groups, np.diff(events.entities.indptr) > 0) > sizes / 2
    anchor = row_sums(_shared(events.entities, groups)) + 0.4 * row_sums(bursts)
    scattered = have_entities & (anchor < ANCHOR)
    return (sizes > 2) & ((besides_one_name < STORY) | routine | scattered)


def _shared(vectors: Matrix, groups: Integers) -> Matrix:
    """Groups × terms: what each term adds to the mean product of two members."""
    sizes = np.bincount(groups)
    vectors = scaled_rows(vectors, sizes[groups] > 1)  # most events are alone, and share nothing
    sums = summed_rows(vectors, groups)
    squares = summed_rows(with_values(vectors, vectors.data**2), groups)
    products = with_values(sums, sums.data**2) - squares
    pairs = np.maximum(sizes * (sizes - 1), 1)
    return with_values(products, products.data / by_cell(products, pairs))
