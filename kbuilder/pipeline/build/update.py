"""What an incremental build is asked to do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from kbuilder.edits import Edit


@dataclass(frozen=True)
class Update:
    articles: set[str]  # those that are new, corrected, retracted or edited
    retracting: bool = False
    edits: Sequence[Edit] | None = None  # in place of the stored ones
    regroup: bool = True  # or start from the stored events, so that only the edits move a report
    # Without regrouping, an event stays as it is stored unless its reports change or it is here.
    anew: Collection[str] = ()
    turning: Collection[str] = ()  # then only these, which are hidden or shown, change relations
    undoing: bool = False
    former: pl.DataFrame | None = None  # as `EventGraph.members`: ended ids that may come back

    @property
    def retracted(self) -> set[str]:
        return self.articles if self.retracting else set()
