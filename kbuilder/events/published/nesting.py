"""Events and sub-events, read from the order of the merges.

Each node left at the end is an event, and its score is the cumulative gain of the merges that made
it (Kuzey, Vreeken and Weikum, 2014, section 6). The paper reports sub-events but does not say how
it finds them. Here, when a merge joins groups that had each formed alone, they become sub-events.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbuilder.corpus import Integers, Reals
from kbuilder.events.hierarchy import NO_PARENT
from kbuilder.events.published.coarse_graph import Merge


@dataclass
class _Event:
    reports: list[int]
    parts: list["_Event"]
    bits: float


def nest(articles: int, merges: Sequence[Merge]) -> tuple[Integers, Integers, Reals]:
    """Each article's event, and each event's parent and cumulative gain."""
    nodes = {article: _Event([article], [], 0.0) for article in range(articles)}
    for number, merge in enumerate(merges, articles):
        joined = [nodes.pop(part) for part in merge.parts]
        merged = _Event([], [], merge.gain + sum(event.bits for event in joined))
        groups = sum(part >= articles for part in merge.parts)
        for part, event in zip(merge.parts, joined, strict=True):
            if groups > 1 and part >= articles and not event.parts:
                merged.parts.append(event)
            else:
                merged.reports += event.reports
                merged.parts += event.parts
        nodes[number] = merged
    events = [(event, NO_PARENT) for event in nodes.values()]
    events += [(part, whole) for whole, event in enumerate(nodes.values()) for part in event.parts]
    event_of = np.empty(articles, np.int64)
    for number, (event, _) in enumerate(events):
        event_of[event.reports] = number
    parent = np.array([whole for _, whole in events], np.int64)
    return event_of, parent, np.array([event.bits for event, _ in events])
