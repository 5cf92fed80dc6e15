"""Bringing the search index up to date, by writing only the shards that differ from the store."""

import uuid
from contextlib import suppress
from pathlib import Path

import polars as pl
from tantivy import Searcher

from kbuilder.core.workers import in_threads
from kbuilder.pipeline.search.documents import article_documents, article_rows, event_documents
from kbuilder.progress import step
from kbuilder.search.engine import EVENT_FIELDS, VERSION, open_shard, write_shard
from kbuilder.search.index import SearchIndex
from kbuilder.store import Store
from kbuilder.store.search_files import SearchFiles

_SHARD_DOCUMENTS = 2_000
_UNWRITABLE = (OSError, ValueError)  # tantivy raises the second


def open_index(store: Store) -> SearchIndex:
    """The index of what the store holds now. Where no files can be kept, it is made in memory."""
    revision = store.revision()
    if store.search_index and store.search_index.revision == revision:
        return store.search_index
    index = _from_files(store, revision)
    if index is None:
        catalogue, shards = _indexed(store, _wanted(store), None)
        index = SearchIndex(revision, catalogue, shards)
    store.search_index = index
    return index


def update_index(store: Store) -> None:
    """After a commit, so that the next search need not."""
    store.search_index = None
    _from_files(store, store.revision())


def _from_files(store: Store, revision: str) -> SearchIndex | None:
    if (files := store.search_files) and not store.is_read_only():
        with suppress(*_UNWRITABLE), files.locked():
            return _updated(store, files, revision)
    return None


def _updated(store: Store, files: SearchFiles, revision: str) -> SearchIndex | None:
    """None for a reader of an earlier revision, which might bring back what has been retracted."""
    stamp, old = f"{VERSION} {revision}", files.catalogue()
    names = () if old is None else old["shard"].unique()
    shards = {name: shard for name in names if (shard := open_shard(files.folder / name))}
    if old is not None and set(old["stamp"].unique()) == {stamp} and len(shards) == len(names):
        return SearchIndex(revision, old, [*shards.values()])
    if files.latest_revision() != revision:
        return None
    wanted = _wanted(store)
    kept = _reusable(wanted, None if old is None else old.filter(pl.col("shard").is_in([*shards])))
    files.keep_only(kept.with_columns(stamp=pl.lit("")))
    new, written = _indexed(store, wanted.join(kept, "key", "anti"), files.folder)
    catalogue = pl.concat([kept, new])
    is_latest = files.latest_revision() == revision
    files.keep_only(
        (catalogue if is_latest else kept).with_columns(stamp=pl.lit(stamp * is_latest))
    )
    return SearchIndex(
        revision, catalogue, [*map(shards.__getitem__, set(kept["shard"])), *written]
    )


def _wanted(store: Store) -> pl.DataFrame:
    """A store without files is a past or partial state, of which only events are searched."""
    events = event_documents(store)
    if store.search_files is None:
        return events
    return pl.concat([events, article_rows(store, events["id"])], how="diagonal")


def _reusable(wanted: pl.DataFrame, old: pl.DataFrame | None) -> pl.DataFrame:
    """The rows of shards that hold only what is wanted. Small ones give way to join new rows."""
    rows = wanted.drop(EVENT_FIELDS)
    if old is None:
        return rows.clear().with_columns(shard=pl.lit(""))
    is_whole = pl.col("key").is_in(wanted["key"].implode()).all().over("shard")
    kept = rows.join(old.filter(is_whole).select("key", "shard"), "key")
    growing = rows.join(kept, "key", "anti")["is_event"].unique().implode()
    is_small = pl.len().over("shard") < _SHARD_DOCUMENTS // 2
    return kept.filter(~(is_small & pl.col("is_event").is_in(growing)))


def _indexed(
    store: Store, rows: pl.DataFrame, folder: Path | None
) -> tuple[pl.DataFrame, list[Searcher]]:
    """Their catalogue and new shards. These are in the order of time, as updates mostly are."""
    parts = [
        part.with_columns(shard=pl.lit(uuid.uuid4().hex))
        for kind in rows.sort("start_date", "key").partition_by("is_event")
        for part in kind.iter_slices(_SHARD_DOCUMENTS)
    ]

    def documents(part: pl.DataFrame) -> tuple[pl.DataFrame, Path | None]:
        is_events = part["is_event"][0]
        fields = part.select("key", *EVENT_FIELDS) if is_events else article_documents(store, part)
        return fields, folder and folder / part["shard"][0]

    with step("Indexing for search"):
        shards = list(in_threads(write_shard, map(documents, parts)))
    empty = rows.clear().with_columns(shard=pl.lit(""))
    return pl.concat([empty, *parts]).drop(EVENT_FIELDS), shards
