"""Opening a store, and bringing one of an earlier format up to date in one commit."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial

from kbuilder.progress import step
from kbuilder.store import Store, open_store
from kbuilder.store.embedded import EmbeddedStore
from kbuilder.store.schema import FORMAT_VERSION


def open_migrated(location: str) -> Store:
    store = open_store(location)
    try:
        _migrate(store)
    except BaseException:
        store.close()
        raise
    return store


@contextmanager
def open_target(location: str, *, overwrite: bool) -> Iterator[Store]:
    """The store to copy into. With `overwrite`, a folder's old content need not be readable."""
    with closing(open_store(location)) as store:
        if overwrite and isinstance(store, EmbeddedStore):
            with store.replacement() as draft:
                yield draft
        else:
            _migrate(store)
            yield store


def _migrate(store: Store) -> None:
    if store.format() >= FORMAT_VERSION:
        return
    from kbuilder.pipeline.format_1 import stage_from_format_1  # late, as few runs need it

    with nullcontext() if store.is_read_only() else store.writing(), step("Migrating the store"):
        if store.format() < FORMAT_VERSION:  # another process may have come first
            store.migrate(partial(stage_from_format_1, store))
            store.erase_remains()  # also those of earlier retractions
