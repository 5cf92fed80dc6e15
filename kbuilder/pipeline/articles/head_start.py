"""Annotating rows while the sources are still read and matched, when workers would be idle.

It is a guess that a row will be stored as it is. An annotation is used only for the very title,
text, day and source that it was made from, so a wrong guess changes nothing.
"""

from concurrent.futures import Future

from kbuilder.core.disk_list import DiskList
from kbuilder.core.workers import cluster, process_count, result_of, start_in_process
from kbuilder.entities.annotating import Annotation, Unread, annotate
from kbuilder.pipeline.annotations import TASK_ARTICLES, is_worth_workers
from kbuilder.sources.spool import Spool

_LONG_TEXT = 100_000  # characters; a task of such texts would be too large
_TASKS_A_WORKER = 3


class HeadStart:
    """Rows are taken in runs, the latest first. Their annotations wait on disk."""

    def __init__(self, spool: Spool, stored: int) -> None:
        self._spool, self._stored = spool, stored
        self._runs_seen = 0
        self._untaken: list[int] = []
        self._running: dict[int, tuple[list[int], Future[list[Annotation]]]] = {}
        self._finished: DiskList[dict[int, Annotation]] = DiskList()  # by the article's hash
        self._places: dict[int, int] = {}  # of the runs in that list

    def keep_busy(self) -> None:
        """Call it often."""
        rows = len(self._spool)
        # Otherwise most rows may be stored already.
        is_mostly_new = rows > 2 * self._stored
        if cluster.get() or not (is_mostly_new and is_worth_workers(rows, self._spool.characters)):
            return
        self._untaken += range(self._runs_seen, rows // TASK_ARTICLES)
        self._runs_seen = max(self._runs_seen, rows // TASK_ARTICLES)
        for run in [run for run, (_, task) in self._running.items() if task.done()]:
            self._collect(run)
        while self._untaken and len(self._running) < _TASKS_A_WORKER * process_count():
            self._start(self._untaken.pop())

    def annotation_of(self, row: int, article: Unread) -> Annotation | None:
        if (run := row // TASK_ARTICLES) in self._running:
            self._collect(run)
        if run not in self._places:
            return None
        return self._finished[self._places[run]].get(hash(article))

    def _start(self, run: int) -> None:
        numbers = range(len(self._spool))[run * TASK_ARTICLES :][:TASK_ARTICLES]
        articles = [
            Unread(draft.title, draft.text, published.day, draft.source, draft.language)
            for draft, published in map(self._spool.__getitem__, numbers)
            if len(draft.text) < _LONG_TEXT
        ]
        self._running[run] = list(map(hash, articles)), start_in_process(annotate, articles)

    def _collect(self, run: int) -> None:
        hashes, task = self._running.pop(run)
        self._places[run] = len(self._finished)
        self._finished.append(dict(zip(hashes, result_of(task), strict=True)))
        self._finished.end_page()
