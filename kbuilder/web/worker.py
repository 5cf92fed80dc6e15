"""Calling functions in another process, which is killed if one takes too much time or memory."""

import faulthandler
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar, cast

import psutil

from kbuilder.errors import KBuilderError

T = TypeVar("T")

_POLL_SECONDS = 0.05
_ORPHAN_GRACE_SECONDS = 5


class WorkerStoppedError(KBuilderError):
    """The process has ended without an answer."""


class Worker:
    """For one thread at a time. It starts its process when it needs one."""

    def __init__(self, seconds: float | None = None, megabytes: int | None = None) -> None:
        self._seconds, self._megabytes = seconds, megabytes
        self._running: tuple[multiprocessing.context.SpawnProcess, Connection] | None = None
        self._is_closed = False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Its result. A `KBuilderError` that it raises is raised here."""
        try:
            process, pipe = self._started()
            pipe.send((function, arguments))
            pipe.recv()  # the function's module is imported, so the clock may start
            self._await_answer(pipe, psutil.Process(process.pid))
            failure, result = pipe.recv()
        except (EOFError, OSError, psutil.Error):
            self.stop()
            raise WorkerStoppedError("The query engine stopped unexpectedly.") from None
        except WorkerStoppedError:
            self.stop()
            raise
        if failure:
            raise failure
        return cast(T, result)

    def stop(self) -> None:
        """Any thread may call it."""
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()

    def close(self) -> None:
        """Stop, and start no more."""
        self._is_closed = True
        self.stop()

    def _started(self) -> tuple[multiprocessing.context.SpawnProcess, Connection]:
        if self._is_closed:
            raise WorkerStoppedError("The server is stopping.")
        if not (self._running and self._running[0].is_alive()):
            context = multiprocessing.get_context("spawn")  # forking would copy held locks
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(theirs, self._seconds), daemon=True)
            process.start()
            theirs.close()
            self._running = process, ours
        return self._running

    def _await_answer(self, pipe: Connection, process: psutil.Process) -> None:
        began = time.monotonic()
        while not pipe.poll(_POLL_SECONDS):
            if self._seconds and time.monotonic() - began > self._seconds:
                raise WorkerStoppedError(
                    f"The query ran for over {self._seconds:g} s and was stopped. Narrow it, "
                    "or run it with `kbuilder sparql`."
                )
            if self._megabytes and process.memory_info().rss > self._megabytes << 20:
                raise WorkerStoppedError(
                    f"The query needed over {self._megabytes:,} MB of memory and was stopped. "
                    "Sort or group fewer rows."
                )


def _work(pipe: Connection, seconds: float | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which stops this
    with suppress(EOFError, ConnectionError), Path(os.devnull).open("w") as nowhere:
        while True:
            function, arguments = pipe.recv()
            pipe.send(None)
            if seconds:  # in case the server dies first; this timer needs no interpreter lock
                patience = seconds + _ORPHAN_GRACE_SECONDS
                faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)
            answer: tuple[KBuilderError | None, Any]
            try:
                answer = None, function(*arguments)
            except KBuilderError as error:
                answer = error, None
            faulthandler.cancel_dump_traceback_later()
            pipe.send(answer)
