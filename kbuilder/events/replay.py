"""Users' edits to events, replayed on each build's hierarchy.

Merges and splits come first, and hiding after them, so that no regrouping shows a hidden report or
hides one that was public.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from kbuilder.core.corpus import Corpus, Flags, Integers, Reals
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.edits import (
    Edit,
    EventAsItWas,
    HideEvent,
    LinkEvent,
    MergeEvents,
    RenameEvent,
    RetypeEvent,
    SplitEvent,
    UnlinkEvent,
)
from kbuilder.events.restructuring import merge, set_apart, split


@dataclass
class Overrides:
    """What users have said about events, by number."""

    hidden: Flags
    names: dict[int, str] = field(default_factory=dict)
    types: dict[int, str] = field(default_factory=dict)
    links: dict[str, int] = field(default_factory=dict)  # by IRI, the latest last
    unlinked: set[tuple[int, str]] = field(default_factory=set)
    # By a hiding edit's number: the articles that have joined its event, and are hidden with it
    joined: dict[int, list[str]] = field(default_factory=dict)


def replay(
    edits: Sequence[Edit], corpus: Corpus, hierarchy: Hierarchy, arrivals: Mapping[str, int]
) -> tuple[Hierarchy, Overrides]:
    """Apply the edits whose articles are in this corpus, oldest first.

    `arrivals` says how many edits had been made when an article was first built, if any had.
    """
    state = _Replay(corpus, hierarchy, arrivals)
    for edit in edits:
        if isinstance(edit, MergeEvents):
            state.merge(edit)
        elif isinstance(edit, SplitEvent):
            state.split(edit)
    overrides = state.hide([edit for edit in edits if isinstance(edit, HideEvent)])
    for edit in edits:
        if not isinstance(edit, RenameEvent | RetypeEvent):
            continue
        if (event := state.find(edit, edit.event)) is None:
            continue
        if isinstance(edit, RenameEvent):
            overrides.names[event] = edit.name
        else:
            overrides.types[event] = edit.type
    state.link(edits, overrides)
    return state.hierarchy, overrides


class _Replay:
    def __init__(self, corpus: Corpus, hierarchy: Hierarchy, arrivals: Mapping[str, int]) -> None:
        self.hierarchy, self._days = hierarchy, corpus.days
        self._ids: list[str] = corpus.articles["id"].to_list()
        self._row_of = {article: row for row, article in enumerate(self._ids)}
        self._arrivals = np.array([arrivals.get(article, 0) for article in self._ids])

    def find(self, edit: Edit, event: EventAsItWas) -> int | None:
        """The event of the same level that is most like the one described."""
        jaccard, _ = self._overlaps(edit, event)
        jaccard[self.hierarchy.is_whole != event.whole] = 0
        best = int(np.argmax(jaccard))
        return best if jaccard[best] > 1 / 3 else None

    def merge(self, edit: MergeEvents) -> None:
        # A super-event is found again; a plain event is exactly its reports.
        events = edit.events
        found = (self.find(edit, event) for event in events if event.whole)
        plain = (event.articles for event in events if not event.whole)
        reports = self._rows(article for articles in plain for article in articles)
        self.hierarchy = merge(self.hierarchy, [one for one in found if one is not None], reports)

    def split(self, edit: SplitEvent) -> None:
        staying, *others = map(self._rows, edit.groups)
        for leaving in others:
            self.hierarchy = split(self.hierarchy, staying, leaving)
            staying = np.concatenate([staying, leaving])

    def hide(self, edits: Sequence[HideEvent]) -> Overrides:
        is_hidden = np.zeros(len(self._ids), bool)  # by article
        for edit in edits:
            is_hidden[self._rows(edit.reports)] = True
        joined = {}
        for edit in edits:
            if len(rows := self._isolate(edit, is_hidden)):
                joined[edit.number] = [self._ids[row] for row in rows]
        hidden = self.hierarchy.members @ ~is_hidden == 0
        for edit in edits:
            hidden |= self._stories_of(edit)
        return Overrides(hidden, joined=joined)

    def link(self, edits: Sequence[Edit], overrides: Overrides) -> None:
        links = overrides.links
        for edit in edits:
            if isinstance(edit, LinkEvent):
                links.pop(edit.iri, None)
                if (event := self.find(edit, edit.event)) is not None:
                    links[edit.iri] = event
            elif (
                isinstance(edit, UnlinkEvent) and (event := self.find(edit, edit.event)) is not None
            ):
                overrides.unlinked.update((event, iri) for iri in edit.iris)
                for iri in [iri for iri in edit.iris if links.get(iri) == event]:
                    del links[iri]

    def _isolate(self, edit: HideEvent, is_hidden: Flags) -> Integers:
        """Leave the edit's reports in events with no public one. Returns those that join them.

        A report that has arrived since the edit goes with the greater part of its event.
        """
        reports, joined = self._rows(edit.reports), [np.array([], np.int64)]
        _, firsts = np.unique(self.hierarchy.event_of[reports], return_index=True)
        for report in reports[firsts]:
            event = self.hierarchy.event_of[report]
            own = np.flatnonzero(self.hierarchy.event_of == event)
            others = own[~is_hidden[own]]
            is_new = self._arrivals[others] >= edit.number
            if len(own) - len(others) >= np.count_nonzero(~is_new):
                joined.append(others[is_new])
                is_hidden[others[is_new]] = True
            in_public_story = self.hierarchy.is_whole[event] and not self._stories_of(edit)[event]
            if in_public_story or not is_hidden[own].all():
                self.hierarchy = set_apart(self.hierarchy, own[is_hidden[own]])
        return np.concatenate(joined)

    def _stories_of(self, edit: HideEvent) -> Flags:
        """By event: whether it is the super-event that the edit hid, or has split from it."""
        story, found = edit.event, np.zeros(len(self.hierarchy), bool)
        if story.whole:
            jaccard, share = self._overlaps(edit, story)
            stories = np.flatnonzero(self.hierarchy.is_whole & (share >= 0.5))
            stories = stories[np.argsort(-jaccard[stories], kind="stable")]
            # Of stories inside one another, only the best match is on the same level.
            found[stories[np.unique(self.hierarchy.roots[stories], return_index=True)[1]]] = True
        return found

    def _overlaps(self, edit: Edit, event: EventAsItWas) -> tuple[Reals, Reals]:
        """By event: its Jaccard index with the described one, and how much of it was in that one.

        Both leave out the articles that came later.
        """
        chosen = np.zeros(len(self._ids))
        chosen[self._rows(event.articles)] = 1
        last_day = (event.as_of - date(1970, 1, 1)).days
        known = (self._days <= last_day) & (self._arrivals < edit.number)
        shared, sizes = (self.hierarchy.members @ v for v in (chosen, np.maximum(known, chosen)))
        return shared / np.maximum(sizes + chosen.sum() - shared, 1), shared / np.maximum(sizes, 1)

    def _rows(self, ids: Iterable[str]) -> Integers:
        return np.array(sorted(self._row_of[key] for key in ids if key in self._row_of), np.int64)
