"""The workers that answer SPARQL, and the RDF that they query."""

import shutil
import tempfile
import uuid
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from queue import LifoQueue
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException

from kbuilder.errors import KBuilderError, QueryError
from kbuilder.rdf_queries import check_sparql
from kbuilder.records import Version
from kbuilder.settings import Settings
from kbuilder.web.latest import Latest
from kbuilder.web.sparql_jobs import write_graph
from kbuilder.web.worker import Worker, WorkerStoppedError

T = TypeVar("T")

_WORKERS = 2
_MEGABYTES = 1_500
_MOST_WAITING = 50
_PATIENCE_SECONDS = 60


class _GraphFolder:
    """Deleted when the last query that uses it has ended."""

    def __init__(self, parent: str) -> None:
        self.path = str(Path(parent, uuid.uuid4().hex))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class SparqlEngine:
    """It starts nothing before the first query."""

    def __init__(
        self,
        settings: Settings,
        prefixes: Mapping[str, str],
        version: Callable[[], Version],
        seconds: float,
    ) -> None:
        self.prefixes = prefixes
        self.seconds = seconds
        self._settings = settings
        self._scratch = tempfile.TemporaryDirectory(prefix="kbuilder-", ignore_cleanup_errors=True)
        self._graph = Latest(version, self._write_graph, _PATIENCE_SECONDS)
        self._writer = Worker()
        self._workers = [Worker(seconds, _MEGABYTES) for _ in range(_WORKERS)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        # Threads of its own, so that slow queries never hold up pages.
        self._turns = CapacityLimiter(_WORKERS)

    async def run(self, job: Callable[..., T], query: str, *arguments: Any) -> tuple[T, bool]:
        """The result of one of `sparql_jobs`, and whether it may be out of date."""
        if self._turns.statistics().tasks_waiting >= _MOST_WAITING:
            raise HTTPException(503, "Too many queries are waiting. Try again in a minute.")
        return await to_thread.run_sync(self._run, job, query, arguments, limiter=self._turns)

    def close(self) -> None:
        for worker in (self._writer, *self._workers):
            worker.close()
        self._scratch.cleanup()

    def _run(self, job: Callable[..., T], query: str, arguments: tuple[Any, ...]) -> tuple[T, bool]:
        self._call(check_sparql, query, self.prefixes)  # before the graph, which may take long
        folder, is_stale = self._graph.get()
        return self._call(job, folder.path, query, self.prefixes, *arguments), is_stale

    def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        worker = self._idle.get()
        try:
            return worker.call(function, *arguments)
        except QueryError:
            raise
        except KBuilderError as error:
            status = 503 if isinstance(error, WorkerStoppedError) else 400
            raise HTTPException(status, str(error)) from None
        finally:
            self._idle.put(worker)

    def _write_graph(self) -> tuple[Version, _GraphFolder]:
        folder = _GraphFolder(self._scratch.name)
        try:
            return self._writer.call(write_graph, self._settings, folder.path), folder
        finally:
            self._writer.stop()  # frees its memory, and its lock on the folder
