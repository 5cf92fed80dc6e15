"""The default coarsening: reports into events, and events into super-events.

Both levels build a sparse graph and merge its nodes for as long as that shortens the code of
`code_length`. docs/grouping.md has the whole method.
"""

from collections.abc import Collection

import numpy as np

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.hierarchy import ALONE, NO_PARENT, Hierarchy
from kbuilder.core.kernels import pair_products
from kbuilder.core.sparse import summed_rows, unit_rows
from kbuilder.grouping import report_links, stories
from kbuilder.grouping.coarsening import coarsen
from kbuilder.grouping.code_length import savings
from kbuilder.grouping.copies import find_copies
from kbuilder.grouping.event_links import in_order_of_day, relate_events, view_events
from kbuilder.grouping.views import Views, make_views

HALFWAY_BITS = 40  # an event that saves this much is halfway from 0.5 to 1
IN_STORY, UNREADABLE = 0.4, 0.1  # like ALONE, the confidence of an event with one report


def group_articles(
    corpus: Corpus, type_scores: Matrix | None = None, without: Collection[str] = ()
) -> Hierarchy:
    """Events come first, in order of the day of their middle report, and super-events follow.

    `type_scores` is articles × types. `without` drops some of `views.VIEWS`, to measure their use.
    """
    copies = find_copies(corpus)
    views = make_views(corpus, copies, type_scores, without)
    graph = report_links.ReportLinks(views).graph
    event_of, days = in_order_of_day(coarsen(graph, report_links.HORIZON), views.published)
    events = view_events(views, event_of, days)
    found = stories.find_stories(events, relate_events(events), views.family)

    wholes = np.flatnonzero(np.bincount(found.story_of) > 1)
    number = np.full(len(days), NO_PARENT)
    number[wholes] = len(days) + np.arange(len(wholes))
    parent = np.append(number[found.story_of], np.full(len(wholes), NO_PARENT))
    bits = np.append(
        savings(graph, event_of, report_links.HORIZON),
        savings(found.graph, found.story_of, stories.HORIZON)[wholes],
    )
    node_of = np.searchsorted(views.articles, copies.original)
    return Hierarchy(
        event_of=event_of[node_of],
        original=copies.original,
        centrality=_centrality(views, event_of)[node_of],
        parent=parent,
        bits=bits,
        confidence=_confidence(views, event_of, parent, bits),
    )


def _centrality(views: Views, event_of: Integers) -> Reals:
    """The cosine of each report with the sum of its event's reports."""
    centres = unit_rows(summed_rows(views.gist, event_of))
    cosines = pair_products(centres, event_of, np.arange(len(views)), views.gist)
    return np.clip(cosines * np.where(views.english, 1, 0.5), 0, 1).astype(np.float64)


def _confidence(views: Views, event_of: Integers, parent: Integers, bits: Reals) -> Reals:
    """Above 0.5 for an event whose forming saved bits, and higher the more it saved."""
    readable = views.english & (np.diff(views.words.indptr) > 0)
    single = np.where(parent == NO_PARENT, ALONE, IN_STORY)
    single[event_of[~readable]] = UNREADABLE
    saved = np.maximum(bits, 0)
    return np.where(saved > 0, 0.5 + 0.5 * saved / (saved + HALFWAY_BITS), single)
