"""Users' edits to events, replayed on each build's hierarchy.

Merges and splits come first, and hiding after them, so that no regrouping shows a hidden report or
hides one that was public.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from kbuilder.core.corpus import Corpus, Flags, Integers, Reals
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.edits import (
    Edit,
    EventAsItWas,
    HideEvent,
    MergeEvents,
    OneEventEdit,
    RenameEvent,
    RetypeEvent,
    SplitEvent,
    UnlinkEvent,
    Verdict,
    linked_by,
)
from kbuilder.events.restructuring import attach, merge, set_apart, split

_NEARLY_THE_SAME = 0.75


@dataclass
class Overrides:
    """What users have said about events, by number."""

    hidden: Flags
    names: dict[int, str] = field(default_factory=dict)
    types: dict[int, str] = field(default_factory=dict)
    links: dict[str, int] = field(default_factory=dict)  # by IRI, the latest last
    linked_elsewhere: set[str] = field(default_factory=set)  # IRIs, of events outside the corpus
    unlinked: set[tuple[int, str]] = field(default_factory=set)
    # By a hiding edit's number: the articles that have joined its event, and are hidden with it
    joined: dict[int, list[str]] = field(default_factory=dict)
    said: list[tuple[int, OneEventEdit]] = field(default_factory=list)  # all but hiding, in order


def replay(
    edits: Sequence[Edit],
    corpus: Corpus,
    hierarchy: Hierarchy,
    arrivals: Mapping[str, int],
    *,
    is_regrouped: bool = True,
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
        elif isinstance(edit, Verdict) and is_regrouped:
            state.keep_in_story(edit)
    overrides = state.hide([edit for edit in edits if isinstance(edit, HideEvent)])
    for edit in edits:
        if not isinstance(edit, RenameEvent | RetypeEvent | Verdict):
            continue
        if (event := state.find(edit, edit.event)) is None:
            continue
        overrides.said.append((event, edit))
        if isinstance(edit, RenameEvent):
            overrides.names[event] = edit.name
        elif isinstance(edit, RetypeEvent):
            overrides.types[event] = edit.type
    state.link(edits, overrides)
    return state.hierarchy, overrides


class _Replay:
    def __init__(self, corpus: Corpus, hierarchy: Hierarchy, arrivals: Mapping[str, int]) -> None:
        self.hierarchy, self._days = hierarchy, corpus.days
        self._ids: list[str] = corpus.articles["id"].to_list()
        self._row_of = {article: row for row, article in enumerate(self._ids)}
        self._arrivals = np.array([arrivals.get(article, 0) for article in self._ids])
        self._homeless: dict[str | None, list[Verdict]] = {}  # by the story that is gone

    def find(self, edit: Edit, event: EventAsItWas) -> int | None:
        """The event of the same level that is most like the one described."""
        if self._row_of.keys().isdisjoint(event.articles):
            return None
        jaccard, _ = self._overlaps(edit, event)
        # A verdict is on the reports, and stands if just those turn from an event into a story.
        may_move = isinstance(edit, Verdict) & (jaccard >= _NEARLY_THE_SAME)
        jaccard *= np.where(self.hierarchy.is_whole == event.whole, 1, may_move / 2)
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

    def keep_in_story(self, edit: Verdict) -> None:
        """If the story is gone, two parts that were accepted in it form it again."""
        if not edit.story or (part := self.find(edit, edit.event)) is None:
            return
        story, parts = self.find(edit, edit.story), [part]
        if story is None or not self.hierarchy.is_whole[story]:
            earlier = self._homeless.setdefault(edit.story.id, [])
            found = [
                one for other in earlier[-1:] if (one := self.find(other, other.event)) is not None
            ]
            parts, story = sorted({part, *found}), None
            if len(earlier) > 1 and found and self.hierarchy.parent[found[0]] != NO_PARENT:
                story = int(self.hierarchy.parent[found[0]])
            earlier.append(edit)
        if story is None:
            must_move = len(parts) > 1
        else:
            outside = np.setdiff1d(
                self.hierarchy.articles_of(story), self.hierarchy.articles_of(part)
            )
            must_move = self.hierarchy.parent[part] != story and len(outside) > 0
        if must_move:
            self.hierarchy = attach(self.hierarchy, parts, story)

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
        for edit in (one for one in edits if isinstance(one, OneEventEdit)):
            articles = edit.event.articles
            is_elsewhere = bool(articles) and self._row_of.keys().isdisjoint(articles)
            if isinstance(edit, UnlinkEvent) and is_elsewhere:
                overrides.linked_elsewhere -= {*edit.iris}
            for iri in linked_by(edit):
                links.pop(iri, None)
                overrides.linked_elsewhere.discard(iri)
                overrides.linked_elsewhere |= {iri} if is_elsewhere else set()
                if (event := self.find(edit, edit.event)) is not None:
                    links[iri] = event
            if isinstance(edit, UnlinkEvent) and (event := self.find(edit, edit.event)) is not None:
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
