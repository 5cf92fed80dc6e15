"""A knowledge base as it would be if it asserted only what users have accepted or given."""

import polars as pl

from kbuilder.edits import linked_by
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.store import Store
from kbuilder.store.memory import MemoryStore
from kbuilder.store.schema import (
    CLUSTER,
    DYNAMIC_RELATION,
    EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    SUB_EVENT_OF,
)

_NEVER_CHOSEN = -1.0


def approved_only(store: Store, *, keeps_links: bool) -> Store:
    """An accepted fact brings its event with it. Other events stay, to pass reports on.

    Links to known events stay if a user made or accepted them, or with `keeps_links`.
    """
    events = store.read(EVENT)
    types, roles = (
        store.read(table).filter(_stands("review")) for table in (HAS_TYPE, PARTICIPATED_IN)
    )
    has_facts = pl.col("estimate").is_not_null()
    is_approved = (pl.col("review") == "accepted").fill_null(has_facts)
    events = events.with_columns(
        confidence=pl.when(is_approved).then("confidence").otherwise(_NEVER_CHOSEN),
        date_asserted=_stands("date_review"),
    )
    if not keeps_links:
        given = [iri for edit in edits_in_force(store) for iri in linked_by(edit)]
        events = events.with_columns(pl.col("same_as").list.filter(pl.element().is_in(given)))
    unreviewed = {table: table.frame() for table in (HAPPENED_BEFORE, DYNAMIC_RELATION, CLUSTER)}
    return MemoryStore.over(
        store, {EVENT: events, HAS_TYPE: types, PARTICIPATED_IN: roles} | unreviewed
    )


def accepted_nesting(store: Store, nesting: pl.DataFrame) -> pl.DataFrame:
    parts = store.read(EVENT, ["id"], {"parent_review": ["accepted"]})["id"].to_list()
    return nesting.join(
        store.read(SUB_EVENT_OF, where={"part": parts}), on=SUB_EVENT_OF.key, how="semi"
    )


def _stands(review: str) -> pl.Expr:
    return pl.col(review).is_in(["accepted", "given"]).fill_null(False)
