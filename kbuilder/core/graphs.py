"""Walks over graphs, and chains without the links that others imply."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from typing import TypeVar

import polars as pl

Node = TypeVar("Node")


def reachable(starts: Iterable[Node], step: Callable[[set[Node]], Iterable[Node]]) -> set[Node]:
    """The starts and all that they lead to. `step` gives the neighbours of many nodes at once.

    >>> sorted(reachable([1], lambda nodes: (2 * node % 7 for node in nodes)))
    [1, 2, 4]
    """
    seen = set(starts)
    frontier = seen.copy()
    while frontier := set(step(frontier)) - seen:
        seen |= frontier
    return seen


def reconnect(links: pl.DataFrame, kept: Collection[str]) -> pl.DataFrame:
    """The direct links among `kept` events, bridging those that are left out.

    >>> links = pl.DataFrame({"earlier": ["a", "b"], "later": ["b", "c"]})
    >>> reconnect(links, {"a", "c"}).rows()
    [('a', 'c')]
    """
    before: dict[str, list[str]] = defaultdict(list)
    linked: dict[str, list[str]] = defaultdict(list)
    for earlier, later in links["earlier", "later"].iter_rows():
        before[later].append(earlier)
        linked[later].append(earlier)
        linked[earlier].append(later)
    chain_of: dict[str, str] = {}  # apart, so that the sets of ancestors stay small
    for first in (event for event in linked if event not in chain_of):
        chain = reachable([first], lambda events: (e for event in events for e in linked[event]))
        chain_of |= dict.fromkeys(chain, first)
    chains = defaultdict(list)
    for event in TopologicalSorter(before).static_order():
        chains[chain_of[event]].append(event)
    shown = set(kept)
    bridged = []
    for events in chains.values():
        place = {event: number for number, event in enumerate(events)}
        places_before = [[place[other] for other in before[event]] for event in events]
        direct = direct_links(places_before, [event in shown for event in events])
        bridged += [(events[a], events[b]) for a, b in direct]
    schema = {"earlier": pl.String, "later": pl.String}
    return pl.DataFrame(sorted(bridged), schema=schema, orient="row")


def direct_links(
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
