"""A knowledge base as a whole: what it holds, and copying and emptying it."""

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.history import drift, full_build_reason, past_builds
from kbuilder.progress import step
from kbuilder.records import CONFIDENT, Status
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import AtLeast, Where
from kbuilder.store.replacing import stage_table
from kbuilder.store.schema import (
    ARTICLE,
    ATTACHMENTS,
    CLUSTER,
    DYNAMIC_RELATION,
    EDIT,
    ENTITY,
    EVENT,
    NODES,
    PENDING,
    SUB_EVENT_OF,
    TABLES,
)


def status(store: Store) -> Status:
    with store.reading():
        first, last = (
            min(store.extremes(ARTICLE, "published", 1, {}, highest=end), default=None)
            for end in (False, True)
        )
        confident: Where = {"hidden": [False], "confidence": AtLeast(CONFIDENT)}
        builds = past_builds(store)
        return {
            "store": store.location,
            "articles": store.count(ARTICLE),
            "first_published": first,
            "last_published": last,
            "entities": store.count(ENTITY),
            "events": store.count(EVENT),
            "confident_events": store.count(EVENT, confident),
            "super_events": store.tally(SUB_EVENT_OF, "whole").height,
            "dynamic_relations": store.count(DYNAMIC_RELATION),
            "clusters": store.count(CLUSTER),
            "edits": store.count(EDIT, {"undone": [False]}),
            "pending_articles": store.count(PENDING),
            "last_build": builds[0] if builds else None,
            "full_build_due": (full_build_reason(store) or drift(builds)) if builds else None,
        }


def is_empty(store: Store) -> bool:
    return not any(store.count(table) for table in NODES)


def copy(source: Store, target: Store, *, overwrite: bool = False, attached: bool = True) -> None:
    """Make `target` hold what `source` holds, with what users `attached` to it, in one commit."""
    if is_empty(source):
        raise KBuilderError(f"{source.location} is empty, so there is nothing to copy.")
    changes = Changes()
    with target.writing():
        if not overwrite and not is_empty(target):
            raise KBuilderError(
                f"{target.location} already holds a knowledge base. Add --overwrite to replace it."
            )
        with source.reading(), step("Reading the store", len(TABLES)) as advance:
            for table in TABLES:
                if table not in ATTACHMENTS:
                    stage_table(target, changes, table, source.scan(table))
                advance(1)
            carried = source.read_attachments() if attached else None
        with step("Writing the copy"):
            if carried:
                target.stage_attachments(changes, carried)
            target.commit(changes)


def reset(store: Store) -> None:
    """Delete all that kbuilder stored, and nothing else."""
    if is_empty(store):
        return
    changes = Changes()
    with store.writing(), step("Deleting"):
        # Relationships go in batches of their own: one entity may have more than a batch holds.
        for table in TABLES:
            changes.delete(table, store.read(table, table.key))
        store.commit(changes)
        store.erase_remains()
