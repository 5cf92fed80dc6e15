"""Keeping something that is made from a store up to date while other processes write to it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, NamedTuple, TypeVar

from kbuilder.errors import KBuilderError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import Version
from kbuilder.settings import Settings

T = TypeVar("T")

_RETRY_SECONDS = 2


class VersionWatch:
    """Tells any thread the store's version."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.RLock()
        self._kb: KnowledgeBase | None = None
        self._last: Version | None = None
        self._failure, self._failed_until = "", 0.0

    def __call__(self) -> Version:
        with self._lock:
            if time.monotonic() >= self._failed_until:
                try:
                    self._kb = self._kb or KnowledgeBase(**self._settings.model_dump())
                    self._last = self._kb.version(self._last)
                    return self._last
                except KBuilderError as error:
                    # Otherwise every request would sit out the driver's timeout in turn.
                    self.close()
                    self._failure, self._failed_until = (
                        str(error),
                        time.monotonic() + _RETRY_SECONDS,
                    )
            raise KBuilderError(self._failure)

    def close(self) -> None:
        with self._lock:
            if self._kb:
                self._kb.close()
            self._kb = None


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
