"""Users' lists for linking: all of them, or only the entries that a few articles need."""

import polars as pl

from kbuilder.core.frames import slices
from kbuilder.entities.listed import INDEXED, Lists
from kbuilder.progress import step
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.replacing import stage_table
from kbuilder.store.schema import ARTICLE, LISTED, LISTED_OPENING, NOTE
from kbuilder.system import release_freed_memory

# This note holds a fingerprint of all that the last whole link depended on, but the lists.
WHOLE_LINK = "whole link"
_INDEXED = "lists are indexed"  # a note: LISTED_OPENING agrees with LISTED
_ENTRIES_AN_ARTICLE = 1_000  # that can be read in the time of looking up its words


def stage_lists_changed(changes: Changes) -> None:
    changes.delete(NOTE, pl.DataFrame({"id": [_INDEXED, WHOLE_LINK]}))


def index_lists(store: Store) -> None:
    """Now, so that the first build need not."""
    read_lists(store, changes := Changes(), None)
    store.commit(changes)


def read_lists(store: Store, changes: Changes, articles: list[str] | None) -> Lists | None:
    """For these articles, or for all. An index that is out of date is staged anew."""

    def read(ids: list[str]) -> pl.DataFrame:
        return store.read(LISTED, where={"id": ids})

    def find(openings: pl.Series) -> pl.Series:
        rows = store.read(LISTED_OPENING, ["entries"], {"id": openings.to_list()})
        return rows["entries"].explode().drop_nulls()

    if not (count := store.count(LISTED)):
        stage_table(store, changes, LISTED_OPENING, [])
        return None
    is_indexed = store.read(NOTE, where={"id": [_INDEXED]}).height
    with step("Reading the lists"):
        if is_indexed and articles and _ENTRIES_AN_ARTICLE * len(articles) < count:
            lists = Lists([LISTED.frame()], read, find)
            for batch in store.scan(ARTICLE, ("title", "text"), {"id": articles}):
                lists.prepare_for(batch["title"] + "\n" + batch["text"].fill_null(""))
            return lists
        release_freed_memory()  # of loading a list, which may have taken as much as linking
        lists = Lists(store.scan(LISTED, INDEXED), read)
        if not is_indexed:
            stage_table(store, changes, LISTED_OPENING, slices(lists.index()))
            changes.put(NOTE, NOTE.frame([{"id": _INDEXED}]))
        return lists
