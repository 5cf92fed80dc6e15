"""Which events happened before which: the chains of EVIN (Kuzey et al., CIKM 2014).

Only events of one story are chained, and by when they happened, so reports may overlap freely.
An event follows each earlier one that its reports are tied to in the article graph. Strands of a
story that have no such ties stay apart, and so the chain branches. Links that others imply are
left out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import networkx as nx
import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.corpus import Corpus, Integers, Matrix
from kbuilder.events.hierarchy import NO_PARENT, Hierarchy

# A tie counts if it is this strong, relative to the strongest tie of one of its two events.
RELATED = 0.1


def chain_events(corpus: Corpus, hierarchy: Hierarchy, dates: pl.DataFrame) -> pl.DataFrame:
    """Direct HAPPENED_BEFORE links, as event numbers `earlier` and `later`."""
    start, end = (dates[name].to_physical().to_numpy() for name in ("start_date", "end_date"))
    # The day by which an event had surely begun. A mere plan precedes nothing.
    begun = np.where((dates["date_precision"] == "day").to_numpy(), start, end).astype(np.float64)
    begun[dates["planned"].to_numpy()] = np.inf
    ties = _ties(corpus, hierarchy)
    links: list[tuple[int, int]] = []
    for story in _stories(hierarchy, start):
        earlier = _predecessors(ties[story][:, story], start[story], begun[story])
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


def _ties(corpus: Corpus, hierarchy: Hierarchy) -> Matrix:
    """Events × events: the mean weight between their own reports."""
    sizes = np.bincount(hierarchy.event_of, minlength=len(hierarchy))
    cells = (hierarchy.event_of, np.arange(len(corpus)))
    shares = csr_array((1 / sizes[hierarchy.event_of], cells), (len(hierarchy), len(corpus)))
    return csr_array(shares @ hierarchy.graph @ shares.T)


def _stories(hierarchy: Hierarchy, start: Integers) -> list[Integers]:
    """For each topmost super-event, the events in it that have no parts, earliest first."""
    parent = hierarchy.parent
    root = np.arange(len(parent))
    while (nested := parent[root] != NO_PARENT).any():
        root[nested] = parent[root[nested]]
    events = np.setdiff1d(np.flatnonzero(parent != NO_PARENT), parent)
    first_report = hierarchy.members.indices[hierarchy.members.indptr[events]]
    events = events[np.lexsort((first_report, start[events], root[events]))]
    return np.split(events, np.flatnonzero(np.diff(root[events])) + 1)


def _predecessors(ties: Matrix, start: Integers, begun: np.ndarray) -> list[list[int]]:
    ties = ties.tocoo()
    other = ties.row != ties.col
    a, b, weight = ties.row[other], ties.col[other], ties.data[other]
    strongest = np.zeros(len(start))
    np.maximum.at(strongest, a, weight)
    linked = (begun[a] < start[b]) & (weight >= RELATED * np.minimum(strongest[a], strongest[b]))
    earlier: list[list[int]] = [[] for _ in start]
    for first, second in zip(a[linked].tolist(), b[linked].tolist(), strict=True):
        earlier[second].append(first)
    return earlier


def _direct_links(
    earlier: Sequence[Sequence[int]], kept: Sequence[bool]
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
