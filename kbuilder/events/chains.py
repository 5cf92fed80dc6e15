"""Which events happened before which: the chains of EVIN (Kuzey et al., CIKM 2014).

Only events of one asserted story are chained, and by when they happened, so reports may overlap.
An event follows the earlier events that it resembles: those whose TF-IDF cosine with it is above
RELATED times that of its closest predecessor. Strands of a story that have little in common stay
apart, and so the chain branches. Links that others imply are left out.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.graphs import direct_links
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.products import dense_product
from kbuilder.core.sparse import column_counts, masked, unit_rows, with_values
from kbuilder.records import CONFIDENT

RELATED = 0.2
# In a story of SPRAWLING events or more, two may just run side by side. A day apart, they need this
# cosine. It falls slowly with the days between them, and in proportion for a smaller story.
NEXT_DAY, FADING, SPRAWLING = 0.15, 0.15, 12
# This bounds the links in a story that has hundreds of events a day.
MOST_RELATED = 50
# An event is compared with at least this many of earlier days.
LOOK_BACK = 200


def chain_events(corpus: Corpus, hierarchy: Hierarchy, dates: pl.DataFrame) -> pl.DataFrame:
    """Direct HAPPENED_BEFORE links, as event numbers `earlier` and `later`."""
    start, end = (dates[name].to_physical().to_numpy() for name in ("start_date", "end_date"))
    # The day by which an event had surely begun. A mere plan precedes nothing.
    begun = np.where((dates["date_precision"] == "day").to_numpy(), start, end).astype(np.float64)
    begun[dates["planned"].to_numpy()] = np.inf
    events, firsts = _stories(hierarchy, start)
    vectors = _event_vectors(corpus, hierarchy, events)
    earlier = list(_predecessors(vectors, firsts, start[events], begun[events]))
    links = [
        (first + one, first + other)
        for first, stop in pairwise([*np.unique(firsts).tolist(), len(events)])
        for one, other in direct_links(earlier[first:stop], [True] * (stop - first))
    ]
    ends = events[np.array(links, np.int64).reshape(-1, 2)]
    return pl.DataFrame({"earlier": ends[:, 0], "later": ends[:, 1]}).sort("earlier", "later")


def _event_vectors(corpus: Corpus, hierarchy: Hierarchy, events: Integers) -> Matrix:
    """These events × stems: TF-IDF of each event's own reports, at unit length."""
    words, reports = corpus.words, hierarchy.members[events]
    in_both = column_counts(masked(words.title, words.text))
    using = column_counts(words.text) + column_counts(words.title) - in_both
    # The extra reports leave weight to what a handful of reports of one story all share.
    rarity = np.log((len(corpus) + 5) / (using + 0.5)).astype(np.float32)
    counts = csr_array(reports @ words.text + reports @ (words.lead + 2 * words.title))
    counts.sort_indices()
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * rarity[counts.indices]))


def _stories(hierarchy: Hierarchy, start: Integers) -> tuple[Integers, Integers]:
    """Story after story, the asserted events without parts, earliest first.

    With each is the place where its story begins. A story is the topmost asserted one.
    """
    root, above = np.arange(len(hierarchy)), hierarchy.parent.copy()
    while (nested := above != NO_PARENT).any():
        root = np.where(nested & (hierarchy.confidence[above] >= CONFIDENT), above, root)
        above[nested] = hierarchy.parent[above[nested]]
    events = np.flatnonzero(
        (root != np.arange(len(root))) & ~hierarchy.is_whole & (hierarchy.confidence >= CONFIDENT)
    )
    first_report = hierarchy.members.indices[hierarchy.members.indptr[events]]
    events = events[np.lexsort((first_report, start[events], root[events]))]
    return events, np.searchsorted(root[events], root[events])


def _predecessors(
    vectors: Matrix, firsts: Integers, start: Integers, begun: Reals
) -> Iterator[list[int]]:
    """For each event, the earlier ones that it is related to, counted from its story's first."""
    places = np.arange(len(start))
    least = NEXT_DAY * np.minimum(np.bincount(firsts)[firsts] / SPRAWLING, 1)
    is_new = (places == firsts) | (start != np.roll(start, 1))
    first_of_day = np.maximum.accumulate(places * is_new)
    since = np.maximum(first_of_day[places - (places - firsts) % LOOK_BACK] - LOOK_BACK, firsts)
    # One product serves many small stories.
    for first in range(0, len(start), LOOK_BACK):
        rows = slice(first, first + LOOK_BACK)
        others = slice(since[first], first_of_day[rows][-1] + 1)
        alike = dense_product(vectors[others], csr_array(vectors[rows].T)).T
        days = start[rows, None] - begun[None, others]
        alike *= (days > 0) & (since[rows, None] <= places[others])
        alike *= (places[others] < first_of_day[rows, None]) & (
            alike > least[rows, None] / np.maximum(days, 1) ** FADING
        )
        is_related = alike > RELATED * alike.max(axis=1, keepdims=True)
        for row, flags, own_first in zip(alike, is_related, firsts[rows], strict=True):
            related = flags.nonzero()[0]
            if len(related) > MOST_RELATED:
                related = related[np.lexsort((related, row[related].round(5)))[-MOST_RELATED:]]
            yield (related + (others.start - own_first)).tolist()
