"""The files of a store's search index, which can be made again from the store at any time.

A catalogue says which shard has which document, and whether that `is_live`. An update only writes
the recent rows, which stand in for those with the same `key`. Shards never change, so one with a
document that has to go is removed whole, and nothing of that document stays behind.
"""

import json
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
from filelock import FileLock

from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE

_CATALOGUE = "catalogue.parquet"
_RECENT = "recent.parquet"
_STATE = "state.json"
_LOCK = "lock"


class State(NamedTuple):
    """It is written last, so the files are whole if it is there."""

    version: str  # of the engine
    revision: str
    settled: dict[str, int]  # the shards that the catalogue's own file lists, with their sizes


class SearchFiles:
    def __init__(
        self, folder: Path, latest_revision: Callable[[], str], *, private: bool = False
    ) -> None:
        self.folder, self.latest_revision = folder, latest_revision
        self._mode = 0o700 if private else 0o777
        self._lock = FileLock(folder / _LOCK)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(self._mode, parents=True, exist_ok=True)
        with self._lock:
            yield

    def catalogue(self, *tests: pl.Expr) -> pl.DataFrame | None:
        """The rows that pass, recent or not. None if it is gone or damaged."""
        rows, recent = self._read(_CATALOGUE, *tests), self.recent()
        if rows is None or recent is None:
            return None
        replaced = pl.col("key").is_in(recent["key"].implode())
        return pl.concat([rows.filter(~replaced), recent.filter(True, *tests)])

    def recent(self) -> pl.DataFrame | None:
        return self._read(_RECENT)

    def state(self) -> State | None:
        try:
            return State(*json.loads((self.folder / _STATE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def keep_only(self, catalogue: pl.DataFrame | None) -> None:
        """Remove all but its shards, and store it."""
        self._remove_all_but(() if catalogue is None else catalogue["shard"].unique().to_list())
        if catalogue is not None:
            self._write(_CATALOGUE, catalogue.sort("is_event", "key"))
            self._write(_RECENT, catalogue.clear())

    def keep_recent(self, recent: pl.DataFrame, settled: Collection[str]) -> None:
        self._remove_all_but([*settled, *recent["shard"].unique(), _CATALOGUE, _RECENT])
        self._write(_RECENT, recent)

    def declare(self, state: State) -> None:
        (self.folder / _STATE).write_text(json.dumps(state), encoding="ascii")

    def committing(self, changes: Changes) -> AbstractContextManager[None]:
        """Commit inside it, as the store's writer."""
        gone = changes.keys_to_delete(ARTICLE)["id"]
        return self.forgetting(gone) if len(gone) else nullcontext()

    @contextmanager
    def forgetting(self, articles: pl.Series | None = None) -> Iterator[None]:
        """Delete these articles, or all, inside it. What may come from them is removed first.

        So a kill leaves nothing behind, and no reader indexes them again before the commit.
        """
        with ExitStack() as stack:
            with suppress(OSError):  # then no index can have been written either
                stack.enter_context(self.locked())
                self.keep_only(None if articles is None else self._without(articles))
            yield

    def _without(self, articles: pl.Series) -> pl.DataFrame | None:
        if (catalogue := self.catalogue()) is None:
            return None
        is_tainted = pl.col("is_event") | pl.col("id").is_in(articles.implode())
        return catalogue.filter(~is_tainted.any().over("shard"))

    def _remove_all_but(self, names: Collection[str]) -> None:
        (self.folder / _STATE).unlink(missing_ok=True)
        kept = {_LOCK, *names}
        for entry in self.folder.iterdir():
            if entry.name not in kept:
                shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()

    def _read(self, name: str, *tests: pl.Expr) -> pl.DataFrame | None:
        try:
            return pl.scan_parquet((self.folder / name).read_bytes()).filter(True, *tests).collect()
        except (OSError, pl.exceptions.PolarsError):
            return None

    def _write(self, name: str, rows: pl.DataFrame) -> None:
        with (draft := self.folder / "draft").open("wb") as file:
            rows.write_parquet(file, compression="lz4")
        draft.replace(self.folder / name)
