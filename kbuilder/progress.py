"""How long work reports its progress without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _unwatched(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None


watcher: ContextVar[Watcher] = ContextVar("watcher", default=_unwatched)


def step(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a piece of work; the context gives a function that counts steps done."""
    return watcher.get()(description, total)
