"""Event ids in the store: their anchors, and where those that have ended lead.

An anchor is stored only once its event has moved on. Until then it is the event's own reports.
"""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

import polars as pl

from kbuilder.events.lineage import ANCHORS, UNASSERTED, find_successors, with_new_anchors
from kbuilder.pipeline.event_graph import EventGraph, events_of, members_of_stories
from kbuilder.pipeline.hiding import without
from kbuilder.records import CONFIDENT
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ANCHOR, EVENT, FORMER_EVENT, REPORTS

_IS_ASSERTED = (pl.col("confidence") >= CONFIDENT) & ~pl.col("hidden")


@dataclass(frozen=True)
class Anchors:
    """Those of some stored events, and of the ended ids that are anchored in them."""

    rows: pl.DataFrame
    stored: pl.DataFrame
    retracted: set[str]

    @classmethod
    def read(
        cls,
        store: Store,
        old: EventGraph,
        retracted: Collection[str] = (),
        *,
        undoing: bool = False,
    ) -> Self:
        """What is being undone was a mistake, and anchors nothing."""
        near = store.read(ANCHOR, ["event"], {"article": old[REPORTS]["article"].to_list()})
        ended = store.read(FORMER_EVENT, ["id"], {"id": set(near["event"])})["id"]
        stored = store.read(ANCHOR, list(ANCHORS), {"event": [*old[EVENT]["id"], *ended]})
        asserted = old[EVENT].select(event="id", asserted=_IS_ASSERTED & (not undoing))
        members, gone = old.members.join(asserted, on="event"), set(retracted)
        rows = with_new_anchors(without(stored, "article", gone), without(members, "article", gone))
        return cls(rows, stored, gone)


def ever_used(store: Store, ids: Collection[str]) -> set[str]:
    tables = (EVENT, FORMER_EVENT)
    return {one for table in tables for one in store.read(table, ["id"], {"id": ids})["id"]}


def claims_on(store: Store, articles: Collection[str]) -> pl.DataFrame:
    """Frame[event, article] of the stored ids that hold or are anchored to any of these articles.

    Each comes with all its reports and anchors, and with the other events of its story.
    """
    near = set(store.read(ANCHOR, ["event"], {"article": articles})["event"])
    members = members_of_stories(store, near | events_of(store, articles)).drop("whole")
    anchors = store.read(ANCHOR, members.columns, {"event": near | set(members["event"])})
    return pl.concat([members, anchors])


def stage_ids(
    store: Store, changes: Changes, old: EventGraph, new: EventGraph, anchors: Anchors
) -> dict[str, str | None]:
    """For `new` taking the place of `old`. Returns the successor of each id that ends."""
    before, after = set(old[EVENT]["id"]), set(new[EVENT]["id"])
    _stage_anchors(changes, old, new, anchors)
    if anchors.retracted:
        changes.delete(ANCHOR, store.read(ANCHOR, ["id"], {"article": anchors.retracted}))
    near = pl.concat([anchors.rows, anchors.stored]).join(old.members, on="article", how="semi")
    stored = pl.concat(
        store.read(FORMER_EVENT, where=where)
        for where in ({"id": {*near["event"], *(after - before)}}, {"successor": before - after})
    ).unique("id")
    former = sorted({*stored["id"], *before} - after)
    own = anchors.rows.filter(pl.col("event").is_in(former))
    found = find_successors(own, pl.concat([new.members, _members_outside(store, own, old)]))
    heirs: dict[str, str | None] = dict.fromkeys(before - after)
    heirs |= {one: heir for one, heir in found["id", "successor"].rows() if one in heirs}
    # An id with no anchor left follows its successor.
    leads = dict(stored["id", "successor"].rows())
    unanchored = FORMER_EVENT.frame(
        {
            "id": one,
            "successor": heirs.get(leads.get(one, one), leads.get(one)),
            "dissolved_into": [],
        }
        for one in set(former) - set(found["id"])
    )
    changes.replace(FORMER_EVENT, stored, pl.concat([FORMER_EVENT.conform(found), unanchored]))
    changes.hand_over(EVENT, {one: heir for one, heir in heirs.items() if heir})
    return heirs


def _stage_anchors(changes: Changes, old: EventGraph, new: EventGraph, anchors: Anchors) -> None:
    """Those that can no longer be told from their events."""
    before, after = (
        graph.members.join(graph[EVENT].select(event="id", asserted=_IS_ASSERTED), on="event")
        for graph in (old, new)
    )
    moved = pl.concat([before, after]).unique(keep="none").join(before, on="event", how="semi")
    has_ended = ~pl.col("event").is_in(new[EVENT]["id"].implode())
    rows = anchors.rows.join(moved, on="event", how="semi")
    rows = rows.filter(has_ended | (pl.col("stage") > UNASSERTED))
    rows = rows.join(anchors.stored, on=("event", "stage", "article"), how="anti")
    keys = [blake2b(repr(row).encode(), digest_size=10).hexdigest() for row in rows.iter_rows()]
    changes.put(ANCHOR, rows.with_columns(id=pl.Series(keys, dtype=pl.String)))


def _members_outside(store: Store, anchors: pl.DataFrame, old: EventGraph) -> pl.DataFrame:
    outside = set(anchors["article"]) - set(old[REPORTS]["article"])
    return members_of_stories(store, events_of(store, outside))
