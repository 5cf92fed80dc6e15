"""The files of a store's search index, which can be made again from the store at any time.

A catalogue says which shard has which document. Shards never change, so one that has a document too
many is removed whole, and nothing of that document stays behind.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import polars as pl
from filelock import FileLock

from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE

_CATALOGUE = "catalogue.parquet"
_LOCK = "lock"


class SearchFiles:
    def __init__(
        self, folder: Path, latest_revision: Callable[[], str], *, private: bool = False
    ) -> None:
        self._mode = 0o700 if private else 0o777
        self.folder, self.latest_revision = folder, latest_revision
        self._lock = FileLock(folder / _LOCK)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(self._mode, parents=True, exist_ok=True)
        with self._lock:
            yield

    def catalogue(self) -> pl.DataFrame | None:
        try:
            return pl.read_parquet((self.folder / _CATALOGUE).read_bytes())
        except (OSError, pl.exceptions.PolarsError):
            return None

    def keep_only(self, catalogue: pl.DataFrame | None) -> None:
        """Remove all but its shards, and store it."""
        kept = {_LOCK, *(() if catalogue is None else catalogue["shard"].unique())}
        for entry in self.folder.iterdir():
            if entry.name not in kept:
                shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()
        if catalogue is not None:
            with (self.folder / _CATALOGUE).open("wb") as file:
                catalogue.write_parquet(file)

    @contextmanager
    def forgetting(self, changes: Changes | None = None) -> Iterator[None]:
        """Commit inside it. What may come from the articles that go, or else all, is removed first.

        So a kill leaves nothing behind, and no reader indexes them again before the commit.
        """
        gone = None if changes is None else changes.keys_to_delete(ARTICLE)["id"]
        with ExitStack() as stack:
            if gone is None or len(gone):
                with suppress(OSError):  # then no index can have been written either
                    stack.enter_context(self.locked())
                    self.keep_only(None if gone is None else self._without(gone))
            yield

    def _without(self, articles: pl.Series) -> pl.DataFrame | None:
        if (catalogue := self.catalogue()) is None:
            return None
        is_tainted = pl.col("is_event") | pl.col("id").is_in(articles.implode())
        return catalogue.filter(~is_tainted.any().over("shard")).with_columns(stamp=pl.lit(""))
