"""Independent tasks on every core, or on a cluster if the user named one.

A task is the arguments of one call. Results come in the order of the tasks, so that where the work
ran never shows in them.
"""

import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from itertools import islice, starmap
from typing import Any, Protocol, TypeVar

from kbuilder.errors import KBuilderError
from kbuilder.system import collect_garbage_seldom

# More would gain little, and each thread holds a task's worth of memory.
_THREADS = min(os.cpu_count() or 1, 8)
_IDLE_SECONDS = 20  # then a process ends by itself
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")

Item = TypeVar("Item")
Result = TypeVar("Result")
Tasks = Iterable[tuple[Any, ...]]


class _Sliceable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, run: slice, /) -> Any: ...


Sliceable = TypeVar("Sliceable", bound=_Sliceable)


class Runner(Protocol):
    def __call__(self, function: Callable[..., Result], tasks: Tasks) -> Iterator[Result]: ...


cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)
_own = threading.local()  # each thread has its own processes, so that it can end them


def distributed(function: Callable[..., Result], tasks: Tasks, local: Runner) -> Iterator[Result]:
    """On the cluster, if there is one. Each task must then hold all the data that it needs."""
    return (cluster.get() or local)(function, tasks)


def in_turn(function: Callable[..., Result], tasks: Tasks) -> Iterator[Result]:
    """For work that is too small to share, or that uses every core by itself."""
    return starmap(function, tasks)


def in_threads(
    function: Callable[..., Result], tasks: Tasks, threads: int = _THREADS
) -> Iterator[Result]:
    """For compiled code and for waiting, which leave the interpreter free."""
    with ThreadPoolExecutor(threads) as pool:
        for future in kept_ahead((pool.submit(function, *task) for task in tasks), threads + 1):
            yield future.result()


def in_processes(function: Callable[..., Result], tasks: Tasks) -> Iterator[Result]:
    """For Python code. Work on all the tasks begins at once."""
    if len(tasks := list(tasks)) < 2 or process_count() < 2:
        return in_turn(function, tasks)
    started = deque(start_in_process(function, *task) for task in tasks)
    return (result_of(started.popleft()) for _ in range(len(started)))


def start_in_process(function: Callable[..., Result], *arguments: Any) -> Future[Result]:
    try:
        started: Future[Result] = _processes().submit(function, *arguments)
    except BrokenExecutor:
        raise _worker_lost() from None
    return started


def result_of(started: Future[Result]) -> Result:
    try:
        return started.result()
    except BrokenExecutor:
        raise _worker_lost() from None


def _worker_lost() -> KBuilderError:
    end_processes()
    return KBuilderError(
        "A worker process died, most likely for lack of memory. What was stored is whole: "
        "run the command again to do the rest."
    )


def end_processes() -> None:
    """Free the workers' memory at once. Later tasks of this thread start new ones."""
    if pool := vars(_own).pop("pool", None):
        pool.shutdown(kill_workers=True)


@cache
def process_count() -> int:
    from joblib import effective_n_jobs

    with warnings.catch_warnings(action="ignore"):  # that a daemon can have only one
        return int(effective_n_jobs(-1))


def _processes() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    if not hasattr(_own, "pool"):
        # loky replaces a worker whose caches have grown large, and loses no task by it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        _own.pool = ProcessPoolExecutor(
            process_count(),
            timeout=_IDLE_SECONDS,
            initializer=_start_process,
            initargs=(os.getpid(),),
            env=_ONE_THREAD,
        )
    return _own.pool


def pieces(items: Sliceable, size: int) -> Iterator[tuple[Sliceable]]:
    """Tasks whose one argument is a run of the items."""
    return ((items[start : start + size],) for start in range(0, len(items), size))


def kept_ahead(items: Iterator[Item], count: int) -> Iterator[Item]:
    """The same items. `count` of them are drawn at once, and one more for each that is taken."""
    waiting = deque(islice(items, count))

    def taken() -> Iterator[Item]:
        while waiting:
            yield waiting.popleft()
            waiting.extend(islice(items, 1))

    return taken()


def _start_process(parent: int) -> None:
    def end_with_parent() -> None:  # loky's workers would outlive a parent that is killed
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    collect_garbage_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()
