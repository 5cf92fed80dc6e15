"""A knowledge base as it would be if it asserted only what users have accepted or given."""

import polars as pl

from kbuilder.edits import linked_by
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.overlay import Overlay, Patch
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast
from kbuilder.store.schema import (
    CLUSTER,
    DYNAMIC_RELATION,
    EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    SUB_EVENT_OF,
)

_STANDING = ("accepted", "given")


def approved_only(store: Store, *, keeps_links: bool) -> tuple[Store, list[str]]:
    """With the approved events, which an accepted fact makes one. Others stay, to pass reports on.

    Links to known events stay if a user made or accepted them, or with `keeps_links`.
    """
    with_facts = store.read(EVENT, where={"estimate": AtLeast(0)}).filter(
        pl.col("review").is_null()
    )
    events = pl.concat([store.read(EVENT, where={"review": ["accepted"]}), with_facts])
    events = events.with_columns(
        date_asserted=pl.col("date_review").is_in(_STANDING).fill_null(False)
    )
    if not keeps_links:
        given = [iri for edit in edits_in_force(store) for iri in linked_by(edit)]
        events = events.with_columns(pl.col("same_as").list.filter(pl.element().is_in(given)))
    ids = events["id"].to_list()
    patches = {
        EVENT: Patch(events.select("id"), events),
        **{
            table: Patch(None, store.read(table, where={"event": ids, "review": _STANDING}))
            for table in (HAS_TYPE, PARTICIPATED_IN)
        },
        **{
            table: Patch(None, table.frame())
            for table in (HAPPENED_BEFORE, DYNAMIC_RELATION, CLUSTER)
        },
    }
    return Overlay(store, patches), ids


def accepted_nesting(store: Store, nesting: pl.DataFrame) -> pl.DataFrame:
    accepted = {"id": nesting["part"].to_list(), "parent_review": ["accepted"]}
    parts = store.read(EVENT, ["id"], accepted)["id"].to_list()
    return nesting.join(
        store.read(SUB_EVENT_OF, where={"part": parts}), on=SUB_EVENT_OF.key, how="semi"
    )
