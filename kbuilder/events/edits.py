"""Users' edits to events, replayed on each build's hierarchy.

Ids can end, so an edit names an event by the articles that it had when the edit was made.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from kbuilder.corpus import Corpus, Integers
from kbuilder.events.grouping import ALONE
from kbuilder.events.hierarchy import NO_PARENT, Hierarchy

Edit = tuple[str, Mapping[str, Any]]  # an action and its arguments

_VOUCHED_FOR = 1.0


@dataclass
class Overrides:
    """What users have said about events, by number."""

    names: dict[int, str] = field(default_factory=dict)
    types: dict[int, str] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)


def replay(
    edits: Sequence[Edit], corpus: Corpus, hierarchy: Hierarchy
) -> tuple[Hierarchy, Overrides]:
    """Apply the edits whose articles are in this corpus, oldest first."""
    row_of = {article: row for row, article in enumerate(corpus.articles["id"])}

    def rows(ids: Iterable[str]) -> Integers:
        return np.array(sorted(row_of[key] for key in ids if key in row_of), np.int64)

    def find(event: Mapping[str, Any]) -> int | None:
        known = corpus.days <= (date.fromisoformat(event["as_of"]) - date(1970, 1, 1)).days
        return _best_match(hierarchy, rows(event["articles"]), event["whole"], known)

    for action, arguments in edits:
        if action == "merge-events":
            # A super-event is found again; a plain event is exactly its reports.
            wholes = [find(event) for event in arguments["events"] if event["whole"]]
            plain = (event["articles"] for event in arguments["events"] if not event["whole"])
            reports = rows(article for articles in plain for article in articles)
            hierarchy = _merge(hierarchy, [event for event in wholes if event is not None], reports)
        elif action == "split-event":
            staying = rows(arguments["groups"][0])
            for leaving in map(rows, arguments["groups"][1:]):
                hierarchy = _split(hierarchy, staying, leaving)
                staying = np.concatenate([staying, leaving])

    overrides = Overrides()
    for action, arguments in edits:
        if "event" not in arguments or (event := find(arguments["event"])) is None:
            continue
        if action == "rename-event":
            overrides.names[event] = arguments["name"]
        elif action == "retype-event":
            overrides.types[event] = arguments["type"]
        elif action == "hide-event":
            overrides.hidden.add(event)
    return hierarchy, overrides


def article_lists(arguments: Mapping[str, Any]) -> list[list[str]]:
    """The lists of article ids in an edit's arguments."""
    events = [arguments["event"]] if "event" in arguments else arguments.get("events", [])
    return [*(event["articles"] for event in events), *arguments.get("groups", [])]


def _best_match(
    hierarchy: Hierarchy, articles: Integers, whole: bool, known: np.ndarray
) -> int | None:
    """The event most like these articles, among the articles that were `known` at the time."""
    if not len(articles):
        return None
    chosen = np.zeros(len(known))
    chosen[articles] = 1
    shared = hierarchy.members @ chosen
    jaccard = shared / (hierarchy.members @ np.maximum(known, chosen) + len(articles) - shared)
    is_whole = np.isin(np.arange(len(hierarchy)), hierarchy.parent)
    best = int(np.lexsort((is_whole != whole, -jaccard))[0])
    return best if jaccard[best] > 1 / 3 else None


def _merge(hierarchy: Hierarchy, wholes: list[int], reports: Integers) -> Hierarchy:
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
        )
    )


def _split(hierarchy: Hierarchy, staying: Integers, leaving: Integers) -> Hierarchy:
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
            original=np.where(
                event_of[hierarchy.original] == event_of,
                hierarchy.original,
                np.arange(len(event_of)),
            ),
            parent=parent,
            bits=np.append(hierarchy.bits, [0, 0]),
            confidence=np.append(hierarchy.confidence, [_VOUCHED_FOR, _VOUCHED_FOR]),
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
    lone = (parts == 0) & (reports == 1)
    confidence = np.where(lone, np.minimum(hierarchy.confidence, ALONE), hierarchy.confidence)
    renumber = np.append(np.cumsum(kept) - 1, NO_PARENT)
    return replace(
        hierarchy,
        event_of=renumber[event_of],
        parent=renumber[parent[kept]],
        bits=hierarchy.bits[kept],
        confidence=confidence[kept],
    )
