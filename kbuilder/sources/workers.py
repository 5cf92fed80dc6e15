"""Pure batch functions on every core, through whichever back end joblib is set to."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from joblib import Parallel, delayed

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_workers(
    function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], per_task: int
) -> Iterator[Result]:
    """The results for all items, in order. Work begins at once; one task's worth stays here."""
    if len(items) <= per_task:
        return iter(function(items))
    parallel = Parallel(
        n_jobs=-1,
        return_as="generator",
        pre_dispatch="all",
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
    )
    tasks = (items[start : start + per_task] for start in range(0, len(items), per_task))
    return chain.from_iterable(parallel(map(delayed(function), tasks)))


def _end_with_parent(parent: int) -> None:
    """joblib's workers would outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
