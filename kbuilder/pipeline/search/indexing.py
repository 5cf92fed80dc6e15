"""Bringing the search index up to date, by writing only the shards that differ from the store."""

import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
from tantivy import Searcher

from kbuilder.core.workers import in_threads
from kbuilder.pipeline.event_graph import with_parts, with_wholes
from kbuilder.pipeline.search.documents import (
    article_documents,
    article_rows,
    event_documents,
    event_rows,
)
from kbuilder.progress import step
from kbuilder.search.engine import EVENT_FIELDS, VERSION, open_shard, write_shard
from kbuilder.search.index import SearchIndex
from kbuilder.store import Store
from kbuilder.store.search_files import Backlog, SearchFiles

_SHARD_DOCUMENTS = 2_000
_UNWRITABLE = (OSError, ValueError)  # tantivy raises the second


class _Indexed(NamedTuple):
    catalogue: pl.DataFrame
    shards: list[Searcher]


def open_index(store: Store) -> SearchIndex:
    """The index of what the store holds now. Where no files can be kept, it is made in memory."""
    revision = store.revision()
    if not (store.search_index and store.search_index.revision == revision):
        indexed = _from_files(store, revision) or _indexed(store, _wanted(store), None)
        store.search_index = SearchIndex(revision, *indexed)
    return store.search_index


def update_index(store: Store) -> None:
    """After a commit, so that the next search need not."""
    store.search_index = None
    _from_files(store, store.revision())


def _from_files(store: Store, revision: str) -> _Indexed | None:
    if (files := store.search_files) and not store.is_read_only():
        with suppress(*_UNWRITABLE), files.locked():
            return _updated(store, files, revision)
    return None


def _updated(store: Store, files: SearchFiles, revision: str) -> _Indexed | None:
    """None for a reader of an earlier revision, which might bring back what has been retracted."""
    old, backlog, done = files.catalogue(), files.backlog(), Backlog(VERSION, revision, [], [])
    names = () if old is None else old["shard"].unique()
    shards = {name: shard for name in names if (shard := open_shard(files.folder / name))}
    if old is not None and backlog == done and len(shards) == len(names):
        return _Indexed(old, [*shards.values()])
    if files.latest_revision() != revision:
        return None
    if old is not None and backlog and (backlog.version, backlog.revision) == (VERSION, revision):
        wanted = _caught_up(store, old, backlog)
    else:
        wanted = _wanted(store)
    kept = _reusable(wanted, None if old is None else old.filter(pl.col("shard").is_in([*shards])))
    files.keep_only(kept)
    new = _indexed(store, wanted.join(kept, "key", "anti"), files.folder)
    catalogue = pl.concat([kept, new.catalogue])
    if files.latest_revision() == revision:
        files.keep_only(catalogue, done)
    else:
        files.keep_only(kept)
    return _Indexed(catalogue, [*map(shards.__getitem__, set(kept["shard"])), *new.shards])


def _wanted(store: Store, stories: set[str] | None = None) -> pl.DataFrame:
    """A store without files is a past or partial state, of which only events are searched."""
    events = event_rows(store, stories)
    if store.search_files is None:
        return events
    return pl.concat([events, article_rows(store, events["id"], stories)], how="diagonal")


def _caught_up(store: Store, old: pl.DataFrame, backlog: Backlog) -> pl.DataFrame:
    """What `_wanted` would give, from reading only the stories that the backlog touches."""
    is_event, events = pl.col("is_event"), pl.col("id").is_in(backlog.events)
    were_inside = old.filter(is_event & pl.col("within").is_in(backlog.events))["id"]
    were_around = old.filter(
        pl.when(is_event).then(events).otherwise(pl.col("id").is_in(backlog.articles))
    )["within"].drop_nulls()
    stories = with_parts(store, with_wholes(store, {*backlog.events, *were_inside, *were_around}))
    owner = pl.when(is_event).then("id").otherwise("within")
    untouched = old.filter(~owner.is_in(list(stories))).drop("shard")
    return pl.concat([_wanted(store, stories), untouched], how="diagonal")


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


def _indexed(store: Store, rows: pl.DataFrame, folder: Path | None) -> _Indexed:
    """New shards are in the order of time, as updates mostly are."""
    parts = [
        part.with_columns(shard=pl.lit(uuid.uuid4().hex))
        for kind in rows.sort("start_date", "key").partition_by("is_event")
        for part in kind.iter_slices(_SHARD_DOCUMENTS)
    ]

    def documents(part: pl.DataFrame) -> tuple[pl.DataFrame, Path | None]:
        read = event_documents if part["is_event"][0] else article_documents
        return read(store, part), folder and folder / part["shard"][0]

    with step("Indexing for search"):
        shards = list(in_threads(write_shard, map(documents, parts)))
    empty = rows.clear().with_columns(shard=pl.lit(""))
    return _Indexed(pl.concat([empty, *parts]).drop(EVENT_FIELDS), shards)
