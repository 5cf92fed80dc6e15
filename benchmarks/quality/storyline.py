"""Storyline detection, as Kuzey, Vreeken and Weikum (2014, section 7.1) describe their baseline.

Articles within a distance of each other are joined. A greedy minimum dominating set picks one
article for each event, and every other article goes to the nearest of those. Directed Steiner
trees, approximated by shortest paths forward in time, chain them. The paper gives no distance, so
the one that scores best on the labels is taken.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from benchmarks.quality.paper_baselines import flat_distances
from benchmarks.quality.tasks import Task, flat
from kbuilder.core.corpus import Integers, Reals
from kbuilder.evaluation.measures import Found

MEAN_DEGREES = (1, 2, 4, 8, 16, 32, 64, 128)  # each stands for the distance that yields it


def storyline(task: Task) -> Found:
    distances = flat_distances(task)
    shares = np.minimum((np.array(MEAN_DEGREES) + 1) / len(distances), 1)
    trials = []
    for limit in np.quantile(distances, shares):
        centres = dominating_set(distances <= limit)
        trials.append((distances[:, centres].argmin(axis=1), centres, limit))
    groups, centres, limit = max(trials, key=lambda trial: task.merit(trial[0]))
    forward = (distances <= limit) & (task.corpus.days[:, None] < task.corpus.days)
    links = steiner_links(np.where(forward, distances + 1e-9, 0), centres)
    return Found(groups, flat(np.arange(len(centres))).parent, links)


def dominating_set(joined: NDArray[np.bool_]) -> Integers:
    """Nodes that between them are joined to all, each node being joined to itself."""
    open_nodes, reach = np.ones(len(joined), bool), joined.sum(axis=1)
    chosen = []
    while open_nodes.any():
        chosen.append(reach.argmax())
        covered = joined[chosen[-1]] & open_nodes
        open_nodes &= ~covered
        reach -= joined[:, covered].sum(axis=1)
    return np.sort(chosen)


def steiner_links(lengths: Reals, centres: Integers) -> list[tuple[int, int]]:
    """Pairs of places in `centres`. Each centre in no earlier tree is the root of a new one."""
    graph = csr_array(lengths)
    place = {centre: number for number, centre in enumerate(centres.tolist())}
    follows: dict[int, int] = {}
    for root in place:
        if place[root] in follows:
            continue
        _, previous = dijkstra(graph, indices=root, return_predecessors=True)
        for centre in centres[previous[centres] >= 0].tolist():
            step = previous[centre]
            while step not in place:
                step = previous[step]
            follows.setdefault(place[centre], place[step])
    return [(earlier, later) for later, earlier in follows.items()]
