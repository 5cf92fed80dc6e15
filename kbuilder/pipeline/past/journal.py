"""The journal: what each commit replaced, so that the state after any build can be had again.

An entry has the rows of one table as they were before a commit, and the number of the last build
at that time. So its size follows the changes, and the first build needs none.
"""

from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime, time

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.periods import read_day
from kbuilder.pipeline.event_graph import OWNERS
from kbuilder.pipeline.past.images import EXISTED, packed
from kbuilder.pipeline.past.scrubbing import stage_scrubbing
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    FORMER_EVENT,
    JOURNAL,
    MEMBER_OF,
    NOTE,
    SUBCLASS_OF,
    SUPPORTS,
)
from kbuilder.store.table import Table

Since = int | str | date  # a build's number, or a day

# These are exported only where something refers to them, so one that came later does no harm.
_REFERRED_TO = (ARTICLE, ENTITY, EVENT_TYPE, SUBCLASS_OF)
_KEPT = (*OWNERS, FORMER_EVENT, DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS, *_REFERRED_TO)
_LEFT_OUT = {ARTICLE: "text", EVENT: "grounds"}
_ROWS_AN_ENTRY = 5_000
_BEGINS = "journal begins with build"


def commit(store: Store, changes: Changes, retracted: Collection[str] = ()) -> None:
    """Commit changes to what is exported, keep what they replace, and index what they bring."""
    if build := store.count(BUILD):
        slices = (
            (table, rows)
            for table in _KEPT
            for images in _images(store, changes, table)
            for rows in images.iter_slices(_ROWS_AN_ENTRY)
        )
        for number, (table, rows) in enumerate(slices, store.count(JOURNAL)):
            entry = {"id": f"{number:010}", "build": build, "of": table.name, "rows": packed(rows)}
            changes.put(JOURNAL, JOURNAL.frame([entry]))
        changes.is_journaled = not stage_scrubbing(store, changes, retracted)
    store.commit(changes)
    if changes.touching((BUILD, EVENT)):
        from kbuilder.pipeline.search.indexing import update_index  # late, as it loads the engine

        update_index(store)


def stage_beginning(store: Store, changes: Changes) -> None:
    """For a store whose builds so far kept no journal."""
    if builds := store.count(BUILD):
        changes.put(NOTE, NOTE.frame([{"id": _BEGINS, "value": str(builds + 1)}]))


def find_build(store: Store, since: Since) -> int:
    """The build of this number, or the last before this day began here. 0 stands for none."""
    last = store.count(BUILD)
    if (text := str(since).strip()).isascii() and text.isdigit() and len(text) < 10:
        if (number := int(text)) > last:
            raise KBuilderError(
                f"There is no build {number}: the last is {last}. Write a day as 2010-01-12."
            )
    else:
        midnight = datetime.combine(
            read_day(since if isinstance(since, date) else text, last=False), time()
        )
        moment = midnight.astimezone(UTC).isoformat() if midnight.year > 1970 else ""
        number = store.read(BUILD, ["finished_at"]).filter(pl.col("finished_at") < moment).height
    for first in store.read(NOTE, where={"id": [_BEGINS]})["value"].cast(pl.Int64):
        if 0 < number < first:
            raise KBuilderError(
                f"Changes are kept from build {first} on. The builds before it kept none."
            )
    return number


def _images(store: Store, changes: Changes, table: Table) -> Iterator[pl.DataFrame]:
    for before, added in _replaced(store, changes, table):
        images = [before.drop(_LEFT_OUT.get(table, ())).with_columns(pl.lit(True).alias(EXISTED))]
        if table not in _REFERRED_TO:
            images.append(added.with_columns(pl.lit(False).alias(EXISTED)))
        yield pl.concat(images, how="diagonal")


def replaced_rows(store: Store, changes: Changes, table: Table) -> pl.DataFrame:
    """The stored rows that the changes overwrite or delete."""
    batches = (before for before, _ in _replaced(store, changes, table))
    return pl.concat([table.frame(), *batches]).unique(table.key).sort(table.key)


def _replaced(
    store: Store, changes: Changes, table: Table
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """In batches: stored rows that go or change, of which some may repeat, and new keys."""
    none = table.frame().select(table.key)
    for rows in changes.batches_to_put(table):
        before = stored_rows(store, table, rows)
        yield before, rows.select(table.key).join(before, table.key, how="anti")
    deleted = changes.keys_to_delete(table)
    for keys in deleted.iter_slices(_ROWS_AN_ENTRY):
        yield stored_rows(store, table, keys), none
    for end, nodes in table.ends.items():
        if len(ids := changes.keys_to_delete(nodes)["id"]):
            for rows in store.scan(table, where={end: ids.to_list()}):
                yield rows.join(deleted, table.key, how="anti"), none


def stored_rows(store: Store, table: Table, keys: pl.DataFrame) -> pl.DataFrame:
    if keys.is_empty():
        return table.frame()
    first = table.key[0]
    return store.read(table, where={first: set(keys[first])}).join(keys, table.key, how="semi")
