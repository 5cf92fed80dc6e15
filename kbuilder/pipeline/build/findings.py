"""Events that a build has found, and how they take the place of stored ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from kbuilder.core.frames import among
from kbuilder.edits import Edit, HideEvent, OneEventEdit
from kbuilder.events.lineage import Taken, trace_lineage
from kbuilder.pipeline.build.differences import compare
from kbuilder.pipeline.build.ids import Anchors, stage_ids
from kbuilder.pipeline.edit_log import stage_arguments, stage_arrivals
from kbuilder.pipeline.event_graph import OWNERS, EventGraph, sharing_reports
from kbuilder.pipeline.types import stage_taxonomy
from kbuilder.pipeline.verdicts import with_verdicts, without_verdicts
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EVENT, HAS_TYPE, REPORTS


@dataclass(frozen=True)
class Findings:
    """Until they are identified, events have drafts for ids: see `Discovery.drafts`."""

    graph: EventGraph = field(default_factory=lambda: EventGraph({t: t.frame() for t in OWNERS}))
    said: list[tuple[str, OneEventEdit]] = field(default_factory=list)
    joined: dict[int, list[str]] = field(default_factory=dict)  # as `Overrides.joined`
    origins: Mapping[str, str] = field(default_factory=dict)  # as `Lineage.origins`

    @property
    def articles(self) -> list[str]:
        return self.graph[REPORTS]["article"].to_list()

    def __add__(self, other: Self) -> Self:
        said, joined = self.said + other.said, self.joined | other.joined
        return type(self)(self.graph + other.graph, said, joined)

    def only(self, events: set[str]) -> Self:
        """They are whole stories."""
        said = [one for one in self.said if one[0] in events]
        return replace(self, graph=self.graph.only(events), said=said)

    def without(self, events: Collection[str]) -> Self:
        return self.only(set(self.graph[EVENT]["id"]).difference(events))

    def tied(
        self, claims: pl.DataFrame, articles: Collection[str] = (), events: Collection[str] = ()
    ) -> set[str]:
        """The drafts and stored ids that reach these articles or events, or a report not found yet.

        `claims` are those on its articles, as `claims_on` gives them.
        """
        links = pl.concat([self.graph.members.select(claims.columns), claims])
        needed = set(claims["article"]).difference(self.articles).union(articles)
        needed.update(links.filter(among(pl.col("event"), events))["article"])
        return sharing_reports(links, needed)

    def identified(
        self, before: pl.DataFrame, anchors: Anchors, taken: Taken
    ) -> tuple[Self, dict[str, str]]:
        """With ids that continue the members `before`, and the id of each draft."""
        drafts = self.graph[EVENT]["id"]
        numbers = pl.col("event").replace_strict(drafts, range(len(drafts)), return_dtype=pl.Int64)
        seeds = [draft.partition("\n")[0] for draft in drafts]
        members = self.graph.members.with_columns(numbers)
        lineage = trace_lineage(before, members, anchors.rows, seeds, taken)
        ids = dict(zip(drafts, lineage.ids, strict=True))
        said = [(ids[draft], edit) for draft, edit in self.said]
        return type(self)(self.graph.renamed(ids), said, self.joined, lineage.origins), ids

    def stage_over(
        self,
        store: Store,
        changes: Changes,
        old: EventGraph,
        anchors: Anchors,
        edits: Sequence[Edit],
        build: str,
    ) -> pl.DataFrame:
        """Put them, once identified, in the place of `old`. Returns the differences."""
        new = with_verdicts(store, changes, without_verdicts(self.graph), self.said)
        successors = stage_ids(store, changes, old, new, anchors)
        stage_taxonomy(store, changes, set(new[HAS_TYPE]["type"]))
        newcomers = new[REPORTS].join(old[REPORTS], "article", "anti")["article"]
        stage_arrivals(store, changes, newcomers)
        new.stage_over(old, changes, build)
        # A report that has been hidden with its event stays hidden, wherever later builds put it.
        grown = [one for one in edits if isinstance(one, HideEvent) and one.number in self.joined]
        for edit in grown:
            hidden = new.hidden_articles.intersection(self.joined[edit.number])
            edit.reports = sorted(hidden.union(edit.reports))
        stage_arguments(store, changes, grown)
        return compare(old, new, {**self.origins, **successors})
