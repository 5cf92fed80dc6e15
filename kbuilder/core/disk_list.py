"""More objects than should be held in memory."""

import pickle
from array import array
from bisect import bisect
from collections.abc import Iterator
from typing import IO, Generic, TypeVar

Item = TypeVar("Item")

_PAGE_ITEMS = 32  # pickled together, which takes half the time
_PAGES_HELD = 16


class DiskList(Generic[Item]):
    """A list in a file that only this process writes. Neighbouring items are read most quickly."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        # Of each page, and then of the open one: its first item's number, and its place in the file
        self._firsts, self._offsets = array("q", [0]), array("q", [0])
        self._open: list[Item] = []
        self._held: dict[int, list[Item]] = {}

    def append(self, item: Item) -> None:
        self._open.append(item)
        if len(self._open) == _PAGE_ITEMS:
            self.end_page()

    def end_page(self) -> None:
        """Call it after a large item, since a page is always read whole."""
        if self._open:
            self._file.seek(self._offsets[-1])
            pickle.dump(self._open, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
            self._firsts.append(len(self))
            self._offsets.append(self._file.tell())
            self._open = []

    def cut(self, length: int) -> None:
        """Keep only the first items."""
        page = bisect(self._firsts, length) - 1
        self._open = self._page(page)[: length - self._firsts[page]]
        del self._firsts[page + 1 :], self._offsets[page + 1 :]
        self._held.clear()

    def __len__(self) -> int:
        return self._firsts[-1] + len(self._open)

    def __getitem__(self, number: int) -> Item:
        page = bisect(self._firsts, number) - 1
        return self._page(page)[number - self._firsts[page]]

    def __iter__(self) -> Iterator[Item]:
        for page in range(len(self._firsts)):
            yield from self._page(page)

    def _page(self, page: int) -> list[Item]:
        if page == len(self._firsts) - 1:
            return self._open
        if page not in self._held:
            if len(self._held) == _PAGES_HELD:
                del self._held[next(iter(self._held))]
            self._file.seek(self._offsets[page])
            self._held[page] = pickle.load(self._file)
        return self._held[page]
