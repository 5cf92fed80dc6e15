"""Which events happened before which: the chains of EVIN (Kuzey et al., CIKM 2014).

Only events of one story are chained, and by when they happened, so reports may overlap freely.
An event follows the earlier events that it resembles: those whose TF-IDF cosine with it is above
RELATED times that of its closest predecessor. Strands of a story that have little in common stay
apart, and so the chain branches. Links that others imply are left out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import networkx as nx
import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.linalg import norm

from kbuilder.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.events.hierarchy import NO_PARENT, Hierarchy

RELATED = 0.2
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
        links += [(story[a], story[b]) for a, b in _direct_links(earlier, kept)]
    schema = {"earlier": pl.Int64, "later": pl.Int64}
    return pl.DataFrame(sorted(links), schema=schema, orient="row")


def reconnect(links: pl.DataFrame, kept: Collection[str]) -> pl.DataFrame:
    """The direct links among `kept` events, bridging those that are left out.

    >>> links = pl.DataFrame({"earlier": ["a", "b"], "later": ["b", "c"]})
    >>> reconnect(links, {"a", "c"}).rows()
    [('a', 'c')]
    """
    graph: nx.DiGraph[str] = nx.DiGraph(links.select("earlier", "later").rows())
    chain_of = {
        event: number
        for number, events in enumerate(nx.weakly_connected_components(graph))
        for event in events
    }
    chains = defaultdict(list)
    for event in nx.topological_sort(graph):
        chains[chain_of[event]].append(event)
    shown = set(kept)
    bridged = []
    for events in chains.values():
        place = {event: number for number, event in enumerate(events)}
        earlier = [[place[other] for other in graph.predecessors(event)] for event in events]
        direct = _direct_links(earlier, [event in shown for event in events])
        bridged += [(events[a], events[b]) for a, b in direct]
    schema = {"earlier": pl.String, "later": pl.String}
    return pl.DataFrame(sorted(bridged), schema=schema, orient="row")


def _event_vectors(corpus: Corpus, hierarchy: Hierarchy) -> Matrix:
    """Events × stems: TF-IDF of each event's own reports, at unit length."""
    counts = csr_array(corpus.words.text + corpus.words.lead + 2 * corpus.words.title)
    uses = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log((len(corpus) + 1) / (uses + 0.5)).astype(np.float32)
    cells = (hierarchy.event_of, np.arange(len(corpus)))
    reports = csr_array((np.ones(len(corpus), np.float32), cells), (len(hierarchy), len(corpus)))
    vectors = csr_array(reports @ counts)
    vectors.data = (1 + np.log(vectors.data)) * rarity[vectors.indices]
    vectors.data /= np.repeat(norm(vectors, axis=1), np.diff(vectors.indptr))
    return vectors


def _stories(hierarchy: Hierarchy, start: Integers) -> list[Integers]:
    """For each topmost super-event, the events in it that have no parts, earliest first."""
    parent, root = hierarchy.parent, hierarchy.roots
    events = np.setdiff1d(np.flatnonzero(parent != NO_PARENT), parent)
    first_report = hierarchy.members.indices[hierarchy.members.indptr[events]]
    events = events[np.lexsort((first_report, start[events], root[events]))]
    return np.split(events, np.flatnonzero(np.diff(root[events])) + 1)


def _predecessors(vectors: Matrix, start: Integers, begun: Reals) -> Iterator[list[int]]:
    """For each event of a story, the earlier ones that it is related to."""
    first_of_day = np.searchsorted(start, start)
    for first in range(0, len(start), LOOK_BACK):
        rows = slice(first, first + LOOK_BACK)
        others = slice(max(first_of_day[first] - LOOK_BACK, 0), first_of_day[rows][-1] + 1)
        alike = (vectors[rows] @ vectors[others].T).toarray()
        alike *= begun[None, others] < start[rows, None]
        for row in alike:
            related = np.flatnonzero(row > RELATED * row.max())
            if len(related) > MOST_RELATED:
                related = related[np.lexsort((related, row[related].round(5)))[-MOST_RELATED:]]
            yield (related + others.start).tolist()


def _direct_links(
    earlier: Iterable[Sequence[int]], kept: Sequence[bool]
) -> Iterator[tuple[int, int]]:
    """The transitive reduction, over kept nodes, of a graph whose edges all run upwards."""
    ancestors: list[int] = []  # bit sets
    nearest: list[list[int]] = []  # the kept nodes that a node stands for
    for node, before in enumerate(earlier):
        reached, direct = 0, []
        for other in sorted({other for step in before for other in nearest[step]}, reverse=True):
            if not reached >> other & 1:
                reached |= ancestors[other] | 1 << other
                direct.append(other)
        ancestors.append(reached)
        nearest.append([node] if kept[node] else direct)
        if kept[node]:
            yield from ((other, node) for other in direct)
