"""Taking an edit back exactly, by keeping the rows that it replaced until the next build.

Deriving the events again would not do, since that reads less of the archive than a full build.
"""

import json
from collections.abc import Collection

import polars as pl

from kbuilder.pipeline.event_graph import OWNERS, EventGraph
from kbuilder.pipeline.past.journal import replaced_rows, stored_rows
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ANCHOR,
    CLUSTER,
    DYNAMIC_RELATION,
    EVENT,
    FORMER_EVENT,
    MEMBER_OF,
    REVERSAL,
    SUPPORTS,
)
from kbuilder.store.table import DATE, TEXT, Table

_TABLES = (*OWNERS, FORMER_EVENT, ANCHOR, DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS)

Rows = dict[Table, pl.DataFrame]


def stage_reversal(store: Store, changes: Changes, number: int, events: Collection[str]) -> None:
    """Keep what an edit's `changes` replace. `events` are all in the stories that it edits."""
    after = {table: changes.rows_to_put(table) for table in _TABLES}
    before = {table: replaced_rows(store, changes, table) for table in _TABLES}
    rows = [{t.name: frame.rows() for t, frame in side.items()} for side in (before, after)]
    row = {
        "id": str(number),
        "events": sorted({*events, *after[EVENT]["id"]}),
        "rows": json.dumps(rows, default=str),
    }
    changes.put(REVERSAL, REVERSAL.frame([row]))


def stage_reversing(
    store: Store, changes: Changes, number: int
) -> tuple[EventGraph, EventGraph] | None:
    """Put back what an edit replaced, and return its stories as they are and as they will be.

    None if a build or a later edit has changed them since.
    """
    kept = {int(id_): events for id_, events in store.read(REVERSAL, ["id", "events"]).rows()}
    events = set(kept.get(number, ()))
    if not events or any(later > number and events.intersection(kept[later]) for later in kept):
        return None
    reversal = store.read(REVERSAL, where={"id": [str(number)]})
    before, after = (
        {table: _frame(table, side[table.name]) for table in _TABLES}
        for side in json.loads(reversal["rows"].item())
    )
    if not all(_can_restore(store, table, before, after) for table in _TABLES):
        return None
    for table in _TABLES:
        changes.replace(table, after[table], before[table])
    changes.delete(REVERSAL, reversal)
    now = EventGraph.read(store, events)
    unchanged = {table: now[table].join(after[table], table.key, how="anti") for table in OWNERS}
    return now, EventGraph({t: pl.concat([unchanged[t], before[t]]) for t in OWNERS})


def stage_forgetting_reversals(store: Store, changes: Changes) -> None:
    changes.delete(REVERSAL, store.read(REVERSAL, ["id"]))


def _can_restore(store: Store, table: Table, before: Rows, after: Rows) -> bool:
    """Whether the rows are as the edit left them, and the old ones would have both their ends."""
    keys = pl.concat([before[table], after[table]])
    for end, nodes in table.ends.items():
        needed = set(before[table][end]) - set(before.get(nodes, nodes.frame())["id"])
        if needed and needed != set(store.read(nodes, ["id"], {"id": needed})["id"]):
            return False
    return stored_rows(store, table, keys).sort(table.key).equals(after[table])


def _frame(table: Table, rows: list[list[object]]) -> pl.DataFrame:
    dates = [name for name, kind in table.columns.items() if kind == DATE]
    frame = pl.DataFrame(rows, {**table.columns, **dict.fromkeys(dates, TEXT)}, orient="row")
    return frame.with_columns(pl.col(name).str.to_date("%F") for name in dates)
