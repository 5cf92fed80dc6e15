"""The events under evaluation, whichever method or store they come from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kbuilder.corpus import Integers
from kbuilder.events.hierarchy import NO_PARENT


@dataclass(frozen=True)
class Found:
    """Events are numbered from 0."""

    event_of: Integers  # by article
    parent: Integers  # by event; or NO_PARENT
    links: list[tuple[int, int]]  # (earlier, later)

    @cached_property
    def lineages(self) -> list[list[int]]:
        """For each event: itself, then its super-events, ending with the topmost."""
        parents = self.parent.tolist()
        lineages = [[event] for event in range(len(parents))]
        for lineage in lineages:
            while (parent := parents[lineage[-1]]) != NO_PARENT:
                lineage.append(parent)
        return lineages

    @cached_property
    def root_of(self) -> Integers:
        """Each article's topmost event."""
        return np.array([lineage[-1] for lineage in self.lineages], np.int64)[self.event_of]
