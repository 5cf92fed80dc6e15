"""Keeping something that is made from a store up to date while other processes write to it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, NamedTuple, TypeVar

from kbuilder.errors import KBuilderError
from kbuilder.store import Store, open_store

T = TypeVar("T")

# An open store would never notice that its folder was deleted and built again.
_REOPEN_SECONDS = 1
_RETRY_SECONDS = 10


class RevisionWatch:
    """Tells any thread the store's revision."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._lock = threading.RLock()
        self._store: Store | None = None
        self._due = 0.0  # when to open the store again
        self._failure = ""

    def __call__(self) -> str:
        with self._lock:
            try:
                if time.monotonic() >= self._due:
                    self.close()
                    self._store = open_store(self._location)
                    self._due = time.monotonic() + _REOPEN_SECONDS
                if self._store:
                    return self._store.revision()
            except KBuilderError as error:
                # Otherwise every request would sit out the driver's timeout in turn.
                self.close()
                self._failure, self._due = str(error), time.monotonic() + _RETRY_SECONDS
            raise KBuilderError(self._failure)

    def close(self) -> None:
        with self._lock:
            if self._store:
                self._store.close()
            self._store = None


class _Loaded(NamedTuple, Generic[T]):
    began: float
    revision: str
    value: T


class Latest(Generic[T]):
    """The value that `load` makes, with its revision, made again when the revision changes.

    Callers wait for the first `patience` seconds of a load. After that, or if the store cannot be
    read, they get the value before it.
    """

    def __init__(
        self, revision: Callable[[], str], load: Callable[[], tuple[str, T]], patience: float
    ) -> None:
        self._revision, self._load, self._patience = revision, load, patience
        self._lock = threading.Lock()
        self._loaded: _Loaded[T] | None = None
        self._loading: tuple[float, Future[None]] | None = None

    def get(self) -> tuple[T, bool]:
        """The value, and whether it may be out of date."""
        try:
            return self._current(), False
        except (TimeoutError, KBuilderError):
            if self._loaded is None:
                raise
            return self._loaded.value, True

    def _current(self) -> T:
        asked = time.monotonic()
        wanted = self._revision()
        while True:
            with self._lock:
                loaded = self._loaded
                if loaded and (loaded.revision == wanted or loaded.began > asked):
                    return loaded.value
                if not self._loading or self._loading[1].done():
                    self._loading = time.monotonic(), Future()
                    threading.Thread(target=self._run, args=self._loading, daemon=True).start()
                began, done = self._loading
            done.result(began + self._patience - time.monotonic() if loaded else None)

    def _run(self, began: float, done: Future[None]) -> None:
        try:
            loaded = _Loaded(began, *self._load())
        except BaseException as error:  # a panic in Rust code is no Exception
            done.set_exception(error)
        else:
            with self._lock:
                self._loaded = loaded
                done.set_result(None)
