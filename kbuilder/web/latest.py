"""Keeping something that is made from a store up to date while other processes write to it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar

from kbuilder.errors import KBuilderError
from kbuilder.store import Store, open_store
from kbuilder.store.protocol import retried
from kbuilder.store.schema import ARTICLE, BUILD, EDIT, RETRACTED

T = TypeVar("T")

# An open store would never notice that its folder was deleted and built again.
_REOPEN_SECONDS = 1
_RETRY_SECONDS = 2


class Version(NamedTuple):
    revision: str
    withdrawals: str  # changes whenever something that was public may have stopped being so


def version_of(store: Store) -> Version:
    with store.reading():
        first_build = store.read(BUILD, ["finished_at"], {"id": ["1"]})  # tells of a reset
        marks = (store.read(EDIT), store.read(RETRACTED, ["id"]), first_build)
        text = "".join(rows.write_ndjson() for rows in marks) + str(store.count(ARTICLE) > 0)
        return Version(store.revision(), sha256(text.encode()).hexdigest())


class VersionWatch:
    """Tells any thread the store's version."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._lock = threading.RLock()
        self._store: Store | None = None
        self._due = 0.0  # when to open the store again
        self._failure = ""
        self._last: Version | None = None

    def __call__(self) -> Version:
        with self._lock:
            try:
                if time.monotonic() >= self._due:
                    self.close()
                    self._store = open_store(self._location)
                    self._due = time.monotonic() + _REOPEN_SECONDS
                if self._store:
                    return self._read(self._store)
            except KBuilderError as error:
                # Otherwise every request would sit out the driver's timeout in turn.
                self.close()
                self._failure, self._due = str(error), time.monotonic() + _RETRY_SECONDS
            raise KBuilderError(self._failure)

    def _read(self, store: Store) -> Version:
        if self._last is None or self._last.revision != store.revision():
            self._last = retried(lambda: version_of(store))
        return self._last

    def close(self) -> None:
        with self._lock:
            if self._store:
                self._store.close()
            self._store = None


class _Loaded(NamedTuple, Generic[T]):
    began: float
    version: Version
    value: T


class Latest(Generic[T]):
    """The value that `load` makes, with its version, made again when the revision changes.

    Callers wait for the first `patience` seconds of a load, and then get the value before it. They
    never do if something has been withdrawn since, or if the store cannot be read to find out.
    """

    def __init__(
        self, version: Callable[[], Version], load: Callable[[], tuple[Version, T]], patience: float
    ) -> None:
        self._version, self._load, self._patience = version, load, patience
        self._lock = threading.Lock()
        self._loaded: _Loaded[T] | None = None
        self._loading: tuple[float, Future[None]] | None = None

    def get(self) -> tuple[T, bool]:
        """The value, and whether it may be out of date."""
        asked = time.monotonic()
        wanted = self._version()
        while True:
            with self._lock:
                loaded = self._loaded
                if loaded and (loaded.version == wanted or loaded.began > asked):
                    return loaded.value, False
                if loaded and loaded.version.withdrawals != wanted.withdrawals:
                    self._loaded = loaded = None
                if not self._loading or self._loading[1].done():
                    self._loading = time.monotonic(), Future()
                    threading.Thread(target=self._run, args=self._loading, daemon=True).start()
                began, done = self._loading
            patience = began + self._patience - time.monotonic() if loaded else None
            if not wait([done], patience).done and loaded:
                return loaded.value, True
            done.result()

    def _run(self, began: float, done: Future[None]) -> None:
        try:
            loaded = _Loaded(began, *self._load())
        except BaseException as error:  # a panic in Rust code is no Exception
            done.set_exception(error)
        else:
            with self._lock:
                self._loaded = loaded
                done.set_result(None)
