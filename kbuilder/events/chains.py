"""Which events happened before which: the chains of EVIN (Kuzey et al., CIKM 2014).

Only events of one asserted story are chained, and by when they happened, so reports may overlap.
An event follows the earlier events that it resembles: those whose TF-IDF cosine with it is above
RELATED times that of its closest predecessor. Strands of a story that have little in common stay
apart, and so the chain branches. Links that others imply are left out.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.graphs import direct_links
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.sparse import column_counts, summed_rows, unit_rows, with_values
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
    vectors = _event_vectors(corpus, hierarchy)
    links: list[tuple[int, int]] = []
    for story in _stories(hierarchy, start):
        earlier = _predecessors(vectors[story], start[story], begun[story])
        kept = [True] * len(story)
        links += [(story[a], story[b]) for a, b in direct_links(earlier, kept)]
    schema = {"earlier": pl.Int64, "later": pl.Int64}
    return pl.DataFrame(sorted(links), schema=schema, orient="row")


def _event_vectors(corpus: Corpus, hierarchy: Hierarchy) -> Matrix:
    """Events × stems: TF-IDF of each event's own reports, at unit length."""
    counts = csr_array(corpus.words.text + (corpus.words.lead + 2 * corpus.words.title))
    # The extra reports leave weight to what a handful of reports of one story all share.
    rarity = np.log((len(corpus) + 5) / (column_counts(counts) + 0.5)).astype(np.float32)
    counts = summed_rows(counts, hierarchy.event_of, len(hierarchy))
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * rarity[counts.indices]))


def _stories(hierarchy: Hierarchy, start: Integers) -> list[Integers]:
    """For each topmost asserted story, its asserted events without parts, earliest first."""
    root, above = np.arange(len(hierarchy)), hierarchy.parent.copy()
    while (nested := above != NO_PARENT).any():
        root = np.where(nested & (hierarchy.confidence[above] >= CONFIDENT), above, root)
        above[nested] = hierarchy.parent[above[nested]]
    events = np.flatnonzero(
        (root != np.arange(len(root))) & ~hierarchy.is_whole & (hierarchy.confidence >= CONFIDENT)
    )
    first_report = hierarchy.members.indices[hierarchy.members.indptr[events]]
    events = events[np.lexsort((first_report, start[events], root[events]))]
    return np.split(events, np.flatnonzero(np.diff(root[events])) + 1)


def _predecessors(vectors: Matrix, start: Integers, begun: Reals) -> Iterator[list[int]]:
    """For each event of a story, the earlier ones that it is related to."""
    least = NEXT_DAY * min(len(start) / SPRAWLING, 1)
    first_of_day = np.searchsorted(start, start)
    for first in range(0, len(start), LOOK_BACK):
        rows = slice(first, first + LOOK_BACK)
        others = slice(max(first_of_day[first] - LOOK_BACK, 0), first_of_day[rows][-1] + 1)
        alike = (vectors[rows] @ vectors[others].T).toarray()
        days = start[rows, None] - begun[None, others]
        alike *= (days > 0) & (alike > least / np.maximum(days, 1) ** FADING)
        for row in alike:
            related = np.flatnonzero(row > RELATED * row.max())
            if len(related) > MOST_RELATED:
                related = related[np.lexsort((related, row[related].round(5)))[-MOST_RELATED:]]
            yield (related + others.start).tolist()
