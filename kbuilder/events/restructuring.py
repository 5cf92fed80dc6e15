"""Moving reports and parts between the events of a hierarchy."""

from dataclasses import replace

import numpy as np

from kbuilder.core.corpus import Integers
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy

_VOUCHED_FOR = 1.0


def merge(hierarchy: Hierarchy, wholes: list[int], reports: Integers) -> Hierarchy:
    """One new event has the parts of `wholes`, and every report of the events of `reports`."""
    events = np.union1d(np.array(wholes, np.int64), hierarchy.event_of[reports])
    if len(events) < 2:
        return hierarchy
    merged = len(hierarchy)
    renumber = np.append(np.arange(merged + 1), NO_PARENT)  # so that NO_PARENT maps to itself
    renumber[events] = merged
    parent = renumber[hierarchy.parent]
    sizes = np.diff(hierarchy.members.indptr)
    largest = max(events, key=lambda event: sizes[event])
    # It stays in the story of its largest member, or else joins that of another.
    above = [] if wholes else hierarchy.parent[events].tolist()
    stories = [hierarchy.parent[largest], *above]
    story = next((s for s in stories if s != NO_PARENT and s not in events), NO_PARENT)
    # A lone report is all of its own event, but must not give its name to a larger one.
    share = np.ones(merged)
    share[events] = sizes[events] / sizes[largest]
    return _tidied(
        replace(
            hierarchy,
            centrality=hierarchy.centrality * share[hierarchy.event_of],
            event_of=renumber[hierarchy.event_of],
            parent=np.append(parent, story),
            bits=np.append(hierarchy.bits, hierarchy.bits[events].sum()),
            confidence=np.append(hierarchy.confidence, _VOUCHED_FOR),
        ),
    )


def split(hierarchy: Hierarchy, staying: Integers, leaving: Integers) -> Hierarchy:
    """Leave the two sets of articles with no event, and no super-event, in common."""
    event_of, first_new = hierarchy.event_of.copy(), len(hierarchy)
    mixed = leaving[np.isin(event_of[leaving], event_of[staying])]
    event_of[mixed] = first_new
    parent = np.append(hierarchy.parent, [NO_PARENT, NO_PARENT])
    roots = hierarchy.roots[hierarchy.event_of]
    tied = np.unique(event_of[leaving[np.isin(roots[leaving], roots[staying])]])
    parent[tied] = first_new + 1
    return _tidied(
        replace(
            hierarchy,
            event_of=event_of,
            parent=parent,
            bits=np.append(hierarchy.bits, [0, 0]),
            confidence=np.append(hierarchy.confidence, [_VOUCHED_FOR, _VOUCHED_FOR]),
        ),
    )


def set_apart(hierarchy: Hierarchy, reports: Integers) -> Hierarchy:
    """Move some of one event's own reports to a new event in the same story."""
    source, event_of = hierarchy.event_of[reports[0]], hierarchy.event_of.copy()
    event_of[reports] = len(hierarchy)
    story = source if hierarchy.is_whole[source] else hierarchy.parent[source]
    return _tidied(
        replace(
            hierarchy,
            event_of=event_of,
            parent=np.append(hierarchy.parent, story),
            bits=np.append(hierarchy.bits, 0),
            confidence=np.append(hierarchy.confidence, hierarchy.confidence[source]),
        ),
    )


def attach(hierarchy: Hierarchy, parts: list[int], story: int | None) -> Hierarchy:
    """Make events the parts of a story, or of a new one."""
    parent = np.append(hierarchy.parent, NO_PARENT)
    parent[parts] = len(hierarchy) if story is None else story
    return _tidied(
        replace(
            hierarchy,
            parent=parent,
            bits=np.append(hierarchy.bits, 0),
            confidence=np.append(hierarchy.confidence, _VOUCHED_FOR),
        )
    )


def _tidied(hierarchy: Hierarchy) -> Hierarchy:
    """Without empty events, and without super-events of fewer than two parts."""
    event_of, parent = hierarchy.event_of.copy(), hierarchy.parent.copy()
    kept = np.ones(len(parent), bool)
    while True:
        parts = np.bincount(parent[kept & (parent != NO_PARENT)], minlength=len(parent))
        reports = np.bincount(event_of, minlength=len(parent))
        if (empty := kept & (parts == 0) & (reports == 0)).any():
            kept[empty] = False
        elif len(thin := np.flatnonzero(kept & (parts == 1))):
            [part] = np.flatnonzero(kept & (parent == thin[0]))
            event_of[event_of == thin[0]] = part
            parent[part] = parent[thin[0]]
            kept[thin[0]] = False
        else:
            break
    is_with_original = event_of[hierarchy.original] == event_of
    original = np.where(is_with_original, hierarchy.original, np.arange(len(event_of)))
    return replace(hierarchy, event_of=event_of, original=original, parent=parent).without(~kept)
