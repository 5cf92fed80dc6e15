"""Opening a store, and bringing one of an earlier format up to date in one commit."""

from kbuilder.progress import stage
from kbuilder.store import Store, open_store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import FORMAT_VERSION


def open_migrated(location: str) -> Store:
    store = open_store(location)
    try:
        if store.format() < FORMAT_VERSION:
            _migrate(store)
    except BaseException:
        store.close()
        raise
    return store


def _migrate(store: Store) -> None:
    from kbuilder.pipeline.migrations import articles, edits  # late, as few runs need them

    def stage_all(changes: Changes) -> None:
        articles.stage_from_format_1(store, changes)
        edits.stage_from_format_1(store, changes)

    with store.writing(), stage("Migrating the store"):
        if store.format() < FORMAT_VERSION:  # another process may have come first
            store.migrate(stage_all)
