"""The files of a store's search index, which can be made again from the store at any time.

A catalogue says which shard has which document. Shards never change, so one that has a document too
many is removed whole, and nothing of that document stays behind.

The backlog names all that may differ from the store at one revision. A commit that does not extend
it, as another machine's, leaves it out of date. Then the whole catalogue has to be compared.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
from filelock import FileLock

from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    ENTITY,
    EVENT,
    HAS_TYPE,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
    TABLES,
)
from kbuilder.store.table import Table

_CATALOGUE = "catalogue.parquet"
_BACKLOG = "backlog.json"
_LOCK = "lock"
_SEARCHED = (ARTICLE, ENTITY, EVENT, REPORTS, PARTICIPATED_IN, HAS_TYPE, SUB_EVENT_OF)
_MOST_ROWS_FOLLOWED = 100_000  # beside a larger commit, comparing everything costs little


class Backlog(NamedTuple):
    version: str  # of the engine
    revision: str
    events: list[str]
    articles: list[str]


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

    def catalogue(self) -> pl.DataFrame | None:
        try:
            return pl.read_parquet((self.folder / _CATALOGUE).read_bytes())
        except (OSError, pl.exceptions.PolarsError):
            return None

    def backlog(self) -> Backlog | None:
        try:
            return Backlog(*json.loads((self.folder / _BACKLOG).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def keep_only(self, catalogue: pl.DataFrame | None, backlog: Backlog | None = None) -> None:
        """Remove all but the catalogue's shards, and store these two."""
        (self.folder / _BACKLOG).unlink(missing_ok=True)
        kept = {_LOCK, *(() if catalogue is None else catalogue["shard"].unique())}
        for entry in self.folder.iterdir():
            if entry.name not in kept:
                shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()
        if catalogue is not None:
            with (self.folder / _CATALOGUE).open("wb") as file:
                catalogue.write_parquet(file)
        if backlog:
            (self.folder / _BACKLOG).write_text(json.dumps(backlog), encoding="ascii")

    @contextmanager
    def following(
        self, changes: Changes, read: Callable[..., pl.DataFrame], revision: Callable[[], str]
    ) -> Iterator[None]:
        """Commit inside it, as the store's writer."""
        if len(gone := changes.keys_to_delete(ARTICLE)["id"]):
            with self.forgetting(gone):
                yield
            return
        is_small = sum(map(changes.count_to_put, TABLES)) <= _MOST_ROWS_FOLLOWED
        if not (is_small and (known := self.backlog()) and known.revision == revision()):
            yield
            return
        events = _touched(changes, EVENT)
        if entities := _touched(changes, ENTITY, (ENTITY,)):
            events.update(read(PARTICIPATED_IN, ["event"], {"entity": entities})["event"])
        yield
        extended = known._replace(
            revision=revision(),
            events=sorted(events.union(known.events)),
            articles=sorted(_touched(changes, ARTICLE).union(known.articles)),
        )
        with suppress(OSError), self.locked():
            if self.backlog() == known:
                (self.folder / _BACKLOG).write_text(json.dumps(extended), encoding="ascii")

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


def _touched(changes: Changes, nodes: Table, tables: tuple[Table, ...] = _SEARCHED) -> set[str]:
    """The ids of these nodes in the rows that are written or deleted."""
    return {
        id_
        for table in changes.touching(tables)
        for column, end in (table.ends or {"id": table}).items()
        if end is nodes
        for rows in (changes.rows_to_put(table), changes.keys_to_delete(table))
        for id_ in rows[column]
    }
