"""Events as the store holds them: one frame for each table."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from kbuilder.core.graphs import reachable
from kbuilder.pipeline.hiding import without
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.store.table import Table

# For each table, the column that names the event which a row belongs to
OWNERS = {
    EVENT: "id",
    REPORTS: "event",
    PARTICIPATED_IN: "event",
    HAS_TYPE: "event",
    HAPPENED_BEFORE: "earlier",
    SUB_EVENT_OF: "part",
}
_DESCRIPTIONS = (PARTICIPATED_IN, HAS_TYPE)


@dataclass(frozen=True)
class EventGraph:
    """Whole stories: with any event it holds the super-events and all their parts."""

    tables: dict[Table, pl.DataFrame]

    @classmethod
    def read(
        cls, store: Store, events: Collection[str] | None = None, tables: Iterable[Table] = OWNERS
    ) -> Self:
        """The stories of these events, or all. With fewer `tables`, it is only for looking at."""
        if events is None:
            return cls({table: store.read(table) for table in tables})
        ids = with_parts(store, with_wholes(store, events))
        return cls({table: store.read(table, where={OWNERS[table]: ids}) for table in tables})

    def __getitem__(self, table: Table) -> pl.DataFrame:
        return self.tables[table]

    def only(self, events: Collection[str]) -> Self:
        kept = pl.Series(list(events), dtype=pl.String).implode()
        return type(self)({t: self[t].filter(pl.col(of).is_in(kept)) for t, of in OWNERS.items()})

    def __add__(self, other: Self) -> Self:
        return type(self)({table: pl.concat([self[table], other[table]]) for table in OWNERS})

    def renamed(self, ids: Mapping[str, str]) -> Self:
        """With another id for every event."""
        before, after = (pl.Series(list(side), dtype=pl.String) for side in (ids, ids.values()))

        def with_ids(table: Table) -> pl.DataFrame:
            columns = [end for end, nodes in table.ends.items() if nodes is EVENT] or ["id"]
            return self[table].with_columns(pl.col(columns).replace_strict(before, after))

        return type(self)({table: with_ids(table) for table in OWNERS})

    @cached_property
    def members(self) -> pl.DataFrame:
        """Each `event` with each `article` of it or of its parts, and whether it is a `whole`."""
        members = fresh = self[REPORTS].select("event", "article")
        while fresh.height:
            above = fresh.join(self[SUB_EVENT_OF], left_on="event", right_on="part")
            fresh = above.select(event="whole", article="article").unique()
            # Ends even on a cycle, so that a full build can mend a damaged store.
            fresh = fresh.join(members, on=members.columns, how="anti")
            members = pl.concat([members, fresh])
        is_whole = pl.col("event").is_in(self[SUB_EVENT_OF]["whole"].implode())
        return members.with_columns(whole=is_whole)

    @cached_property
    def hidden_articles(self) -> set[str]:
        hidden = self[EVENT].filter("hidden").select(event="id")
        return set(self[REPORTS].join(hidden, on="event")["article"])

    @cached_property
    def shown_members(self) -> pl.DataFrame:
        """The same, for the hierarchy as `Hierarchy.as_shown` has it."""
        if not self.hidden_articles:
            return self.members
        events = without(self.members, "article", self.hidden_articles)["event"].implode()
        kept = self[SUB_EVENT_OF].filter(
            pl.col("part").is_in(events) | ~pl.col("whole").is_in(events)
        )
        return type(self)(self.tables | {SUB_EVENT_OF: kept}).members

    def described_as_in(self, old: Self, anew: Collection[str]) -> Self:
        """With what `old` says of each event that has the same reports there, except those `anew`.

        An edit reads less of the archive than a full build, and would describe them differently.
        """
        before, after = old.shown_members, self.shown_members
        moved = pl.concat([before, after]).unique(keep="none")["event"]
        kept = self.only(set(after["event"]) - set(moved) - set(anew))[EVENT]
        same, others = old.only(kept["id"]), self.only(set(after["event"]) - set(kept["id"]))
        events = same[EVENT].drop("hidden").join(kept["id", "hidden"], on="id")
        tables = self.tables | {
            EVENT: pl.concat([others[EVENT], EVENT.conform(events)]),
            **{table: pl.concat([others[table], same[table]]) for table in _DESCRIPTIONS},
        }
        is_judged = pl.col("review").is_not_null() | pl.col("date_review").is_not_null()
        if moved.is_empty() and old.only(anew)[EVENT].filter(is_judged).is_empty():
            return type(self)(tables | {HAPPENED_BEFORE: old[HAPPENED_BEFORE]})
        starts = dict(tables[EVENT]["id", "start_date"].rows())
        earlier, later = (
            pl.col(end).replace_strict(starts, return_dtype=pl.Date) for end in HAPPENED_BEFORE.key
        )
        return type(self)(
            tables | {HAPPENED_BEFORE: self[HAPPENED_BEFORE].filter(earlier <= later)}
        )

    def stage_over(self, old: Self, changes: Changes, build: str) -> None:
        """Stage the difference from `old`. An event that stays the same keeps its build."""
        described = [name for name in EVENT.columns if name != "build"]
        events = self[EVENT].select(described)
        events = events.join(old[EVENT], on=described, how="left", nulls_equal=True)
        rows = self.tables | {EVENT: events.with_columns(pl.col("build").fill_null(build))}
        for table in OWNERS:
            changes.replace(table, old[table], rows[table])


def events_of(store: Store, articles: Collection[str]) -> set[str]:
    return set(store.read(REPORTS, ["event"], {"article": articles})["event"])


def members_of_stories(store: Store, events: Collection[str]) -> pl.DataFrame:
    """As `EventGraph.members`, for the stories of these events."""
    return EventGraph.read(store, events, (REPORTS, SUB_EVENT_OF)).members


def sharing_reports(members: pl.DataFrame, articles: Collection[str]) -> set[str]:
    """The events in a frame[event, article] that these articles reach through shared reports."""

    def holding(some: pl.Series) -> pl.Series:
        return members.filter(pl.col("article").is_in(some.implode()))["event"]

    return reachable(
        holding(pl.Series(list(articles), dtype=pl.String)),
        lambda events: holding(members.filter(pl.col("event").is_in(list(events)))["article"]),
    )


def with_wholes(store: Store, events: Collection[str]) -> set[str]:
    return reachable(events, lambda ids: store.read(SUB_EVENT_OF, where={"part": ids})["whole"])


def with_parts(store: Store, events: Collection[str]) -> set[str]:
    return reachable(events, lambda ids: store.read(SUB_EVENT_OF, where={"whole": ids})["part"])
