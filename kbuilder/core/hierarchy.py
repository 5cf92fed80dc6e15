"""What coarsening yields: the event that each article reports, and the parts of each event."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kbuilder.core.corpus import Flags, Integers, Matrix, Reals

NO_PARENT = -1


@dataclass(frozen=True)
class Hierarchy:
    """Events are numbered from 0. Each has reports, or two or more parts, or both."""

    # By article
    event_of: Integers  # the most specific event that it reports
    original: Integers  # the article that it is a syndicated copy of, or itself
    centrality: Reals  # 0 to 1: how typical of its event it is
    # By event
    parent: Integers  # or NO_PARENT
    bits: Reals  # code length saved by forming it
    confidence: Reals  # 0 to 1
    grounds: dict[int, str] = field(default_factory=dict)  # as the store has them, where known

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def members(self) -> Matrix:
        """Events × articles: 1 where the article reports the event or one of its parts."""
        events, articles = [self.event_of], [np.arange(len(self.event_of))]
        while (nested := self.parent[events[-1]] != NO_PARENT).any():
            articles.append(articles[-1][nested])
            events.append(self.parent[events[-1][nested]])
        cells = (np.concatenate(events), np.concatenate(articles))
        ones = np.ones(len(cells[0]), np.float32)
        return csr_array((ones, cells), shape=(len(self), len(self.event_of)))

    @cached_property
    def roots(self) -> Integers:
        """Each event's topmost super-event, or the event itself."""
        roots = np.arange(len(self))
        while (nested := self.parent[roots] != NO_PARENT).any():
            roots[nested] = self.parent[roots[nested]]
        return roots

    @cached_property
    def is_whole(self) -> Flags:
        """By event: whether it has parts."""
        return np.isin(np.arange(len(self)), self.parent)

    @cached_property
    def heights(self) -> Integers:
        """By event: how many levels of parts it has."""
        heights, wholes = np.zeros(len(self), np.int64), self.parent
        while len(wholes := np.unique(wholes[wholes != NO_PARENT])):
            heights[wholes] += 1
            wholes = self.parent[wholes]
        return heights

    def as_shown(self, hidden: Flags) -> "Hierarchy":
        """With the events that have only hidden reports taken out of stories that have others."""
        is_public = self.members @ ~hidden[self.event_of] > 0
        is_cut = ~is_public & is_public[self.parent]
        return replace(self, parent=np.where(is_cut, NO_PARENT, self.parent))

    def without(self, events: Flags) -> "Hierarchy":
        """Their parts go to their wholes. They have no reports, and none is in another."""
        parent = np.where(
            np.append(events, False)[self.parent], self.parent[self.parent], self.parent
        )
        renumber = np.append(np.cumsum(~events) - 1, NO_PARENT)
        return replace(
            self,
            event_of=renumber[self.event_of],
            parent=renumber[parent[~events]],
            bits=self.bits[~events],
            confidence=self.confidence[~events],
            grounds={int(renumber[n]): text for n, text in self.grounds.items() if not events[n]},
        )

    def articles_of(self, event: int) -> Integers:
        """The reports of an event and of its parts, earliest first."""
        start, end = self.members.indptr[event : event + 2]
        return self.members.indices[start:end].astype(np.int64)
