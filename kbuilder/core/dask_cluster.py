"""A Dask cluster as the place where `workers.distributed` runs its tasks.

No data is scattered: the scheduler holds each task's arguments, so it can give the task to another
worker when one dies.
"""

from __future__ import annotations

import gc
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from kbuilder.core.workers import Result, Tasks, cluster, kept_ahead
from kbuilder.errors import KBuilderError, needing_extra

if TYPE_CHECKING:
    from distributed import Client, Future

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 60  # long enough for a cluster to replace its last worker
_POLL_SECONDS = 2
_TASKS_PER_THREAD = 8


@contextmanager
def using_scheduler(address: str | None) -> Iterator[None]:
    """Send the distributed tasks of this context to the scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    with needing_extra("dask", "--scheduler"):
        import dask
        from distributed import Client
    # The client logs tracebacks of what the errors below say in one line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    gc.collect()  # a client that failed, if collected while another starts, deadlocks with it
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise KBuilderError(
            f"Cannot reach a Dask scheduler at {address}. Check the address, which looks like "
            "tcp://127.0.0.1:8786, and that `dask scheduler` is running there."
        ) from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 GB"}):
        token = cluster.set(_Cluster(client, address))
        try:
            yield
        finally:
            cluster.reset(token)


class _Cluster:
    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        with self._explained():
            self._await_a_worker()

            # Defined here, so that it travels whole and runs where kbuilder is missing too.
            def installed() -> str | None:
                from importlib.metadata import distributions

                return next((found.version for found in distributions(name="kbuilder")), None)

            for worker, theirs in client.run(installed, on_error="ignore").items():
                if theirs != _version():
                    raise KBuilderError(_mismatch(worker, theirs))

    def __call__(self, function: Callable[..., Result], tasks: Tasks) -> Iterator[Result]:
        futures = (self._submit(_Call(function, task)) for task in tasks)
        with self._explained():
            ahead = _TASKS_PER_THREAD * max(self._threads(), 1)
        return map(self._result, kept_ahead(futures, ahead))

    def _submit(self, call: _Call) -> Future[Any]:
        with self._explained():
            future: Future[Any] = self._client.submit(call, pure=False)
            return future

    def _result(self, future: Future[Any]) -> Any:
        with self._explained():
            while True:
                try:
                    return future.result(_POLL_SECONDS)
                except TimeoutError:
                    self._await_a_worker()

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _await_a_worker(self) -> None:
        deadline = time.monotonic() + _WORKERLESS_SECONDS
        while not self._threads():
            if time.monotonic() > deadline:
                raise KBuilderError(
                    f"The Dask scheduler at {self._address} has no workers. Start some with "
                    f"`dask worker {self._address}`, and run the command again."
                )
            time.sleep(_POLL_SECONDS / 10)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise KBuilderError(
                f"Several workers of {self._address} died on the same task. See their logs, give "
                "them more memory, and run the command again."
            ) from None
        except (OSError, CancelledError, RuntimeError) as error:
            raise KBuilderError(
                f"The Dask cluster at {self._address} failed ({type(error).__name__}). What was "
                "stored is whole: run the command again to do the rest."
            ) from error


class _Call:
    """One task as one object, since Dask would search plain arguments for tasks of its own."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._function, self._arguments, self._version = function, arguments, _version()
        self.__name__ = function.__name__.lstrip("_")  # for Dask's dashboard

    def __call__(self) -> Any:
        if _version() != self._version:  # the worker may have joined after the check at the start
            raise KBuilderError(_mismatch("that joined late", _version()))
        return self._function(*self._arguments)


@cache
def _version() -> str:
    return version("kbuilder")


def _mismatch(worker: str, theirs: str | None) -> str:
    has = f"kbuilder {theirs}" if theirs else "no kbuilder"
    return f"The Dask worker {worker} has {has}. Install the version that runs this command."
