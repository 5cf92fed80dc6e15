"""Bringing the search index up to date, by writing only the shards that differ from the store."""

from contextlib import suppress

import polars as pl

from kbuilder.pipeline.search.documents import changed_stories, wanted_rows
from kbuilder.pipeline.search.shards import SHARD_DOCUMENTS, Indexed, indexed, listed
from kbuilder.search.engine import VERSION, open_shard
from kbuilder.search.index import SearchIndex
from kbuilder.store import Store
from kbuilder.store.search_files import SearchFiles, State
from kbuilder.store.trail import changed_since

_SETTLED_FOR_EACH_RECENT = 10  # rows, below which the catalogue is written anew
_UNWRITABLE = (OSError, ValueError)  # tantivy raises the second


def open_index(store: Store) -> SearchIndex:
    """The index of what the store holds now. Where no files can be kept, it is made in memory."""
    revision = store.revision()
    if not (store.search_index and store.search_index.revision == revision):
        found = _from_files(store, revision) or indexed(store, wanted_rows(store), None)
        store.search_index = SearchIndex(revision, *found)
    return store.search_index


def update_index(store: Store) -> None:
    """After a commit, so that the next search need not."""
    store.search_index = None
    if files := _writable_files(store):
        with suppress(*_UNWRITABLE), files.locked():
            _update(store, files, store.revision(), files.state())


def _writable_files(store: Store) -> SearchFiles | None:
    return None if store.is_read_only() else store.search_files


def _from_files(store: Store, revision: str) -> Indexed | None:
    if files := _writable_files(store):
        with suppress(*_UNWRITABLE), files.locked():
            for state in (files.state(), None):  # the second, if it turns out to be damaged
                if _update(store, files, revision, state) and (found := _opened(files)):
                    return found
    return None


def _opened(files: SearchFiles) -> Indexed | None:
    if (catalogue := files.catalogue(pl.col("is_live"))) is None:
        return None
    names = catalogue["shard"].unique()
    shards = {name: shard for name in names if (shard := open_shard(files.folder / name))}
    return Indexed(catalogue, shards) if len(shards) == len(names) else None


def _update(store: Store, files: SearchFiles, revision: str, state: State | None) -> bool:
    """False for a reader of an earlier revision, which might bring back what has been retracted."""
    if state and (state.version, state.revision) == (VERSION, revision):
        return True
    if files.latest_revision() != revision:
        return False
    before = [entry.name for entry in files.folder.iterdir()]
    settled = _caught_up(store, files, state) if state and state.version == VERSION else None
    if settled is None:
        settled = _settle(store, files, wanted_rows(store))
    if store.revision() != revision:  # Neo4j has no snapshots, and another machine has committed
        files.keep_only(files.catalogue(pl.col("shard").is_in(before)))
        return False
    files.declare(State(VERSION, revision, settled))
    return True


def _caught_up(store: Store, files: SearchFiles, state: State) -> dict[str, int] | None:
    """Read only the stories that have changed. Returns the settled shards, or None if it cannot."""
    changed, recent = changed_since(store, state.revision), files.recent()
    if changed is None or recent is None:
        return None
    if not (stories := changed_stories(store, changed)):
        return state.settled
    wanted = wanted_rows(store, stories)
    is_theirs = pl.when("is_event").then("id").otherwise("within").is_in(list(stories))
    if changed.hides or _SETTLED_FOR_EACH_RECENT * recent.height > sum(state.settled.values()):
        others = files.catalogue(pl.col("is_live"), ~is_theirs)
        if others is None:
            return None
        return _settle(store, files, pl.concat([wanted, others.drop("shard")], how="diagonal"))
    if (old := files.catalogue(is_theirs | pl.col("key").is_in(wanted["key"].implode()))) is None:
        return None
    outdated = old.join(wanted, "key", "anti").with_columns(is_live=False)
    same = listed(wanted).join(old["key", "shard"], "key")
    recent = pl.concat([recent, outdated, same]).unique("key", keep="last")
    new = wanted.join(old, "key", "anti")
    is_joined = pl.col("shard").is_in(_outgrown(recent, new, state))
    new = pl.concat([new, recent.filter(is_joined, "is_live").drop("shard")], how="diagonal")
    files.keep_recent(recent := recent.filter(~is_joined), state.settled)
    added = indexed(store, new, files.folder).catalogue
    files.keep_recent(pl.concat([recent, added]), state.settled)
    return state.settled


def _outgrown(recent: pl.DataFrame, new: pl.DataFrame, state: State) -> list[str]:
    """The recent shards that join the new rows, so that they stay few and are seldom rewritten."""
    young = recent.filter(~pl.col("shard").is_in(list(state.settled)))
    sizes, joined = dict(new.group_by("is_event").len().rows()), []
    for shard, kind, size in young.group_by("shard", "is_event").len().sort("len").rows():
        if size <= min(2 * sizes.get(kind, 0), SHARD_DOCUMENTS // 2):
            sizes[kind] += size
            joined.append(shard)
    return joined


def _settle(store: Store, files: SearchFiles, wanted: pl.DataFrame) -> dict[str, int]:
    """Make the files hold these rows and nothing else. Returns the size of each shard."""
    files.keep_only(kept := _reusable(files, wanted))
    new = indexed(store, wanted.join(kept, "key", "anti"), files.folder)
    files.keep_only(catalogue := pl.concat([kept, new.catalogue]))
    return dict(catalogue.group_by("shard").len().rows())


def _reusable(files: SearchFiles, wanted: pl.DataFrame) -> pl.DataFrame:
    """The rows of shards that hold only what is wanted. Small ones give way to join new rows."""
    rows = listed(wanted)
    if (old := files.catalogue()) is None:
        return rows.clear().with_columns(shard=pl.lit(""))
    sound = [name for name in old["shard"].unique() if open_shard(files.folder / name)]
    is_whole = pl.col("key").is_in(wanted["key"].implode()).all().over("shard")
    kept = rows.join(old.filter(is_whole, pl.col("shard").is_in(sound))["key", "shard"], "key")
    growing = rows.join(kept, "key", "anti")["is_event"].unique().implode()
    is_small = pl.len().over("shard") < SHARD_DOCUMENTS // 2
    return kept.filter(~(is_small & pl.col("is_event").is_in(growing)))
