"""The connections through which requests read the store."""

from collections.abc import Callable
from queue import Empty, LifoQueue
from typing import TypeVar

from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import Version
from kbuilder.settings import Settings

T = TypeVar("T")

_READERS = 3


class Readers:
    """Each serves one request at a time. They are opened as they are needed."""

    def __init__(self, settings: Settings, version: Callable[[], Version]) -> None:
        self._settings, self._version = settings, version
        self._idle: LifoQueue[KnowledgeBase | None] = LifoQueue()
        for _ in range(_READERS):
            self._idle.put(None)

    def read(self, view: Callable[[KnowledgeBase], T]) -> T:
        """What `view` makes of one moment of all that is public."""
        is_there = self._version().revision  # it fails at once while the store is out of reach
        kb = self._idle.get()
        try:
            if kb and not is_there:  # something else may have taken the folder's place
                kb.close()
                kb = None
            kb = kb or KnowledgeBase(**self._settings.model_dump())
            return kb.read_public(view)
        finally:
            self._idle.put(kb)

    def close(self) -> None:
        try:
            while True:
                if kb := self._idle.get_nowait():
                    kb.close()
        except Empty:
            self._idle.put(None)  # for a request that is still on its way
