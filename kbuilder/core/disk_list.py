"""More small objects than should be held in memory."""

from array import array
from bisect import bisect
from collections.abc import Iterator
from typing import Generic, TypeVar

from kbuilder.core.spill import Spill

Item = TypeVar("Item")

_PAGE_ITEMS = 32  # pickled together, which takes half the time
_PAGES_HELD = 16


class DiskList(Generic[Item]):
    """A list that waits on disk, in pages. Neighbouring items are read most quickly."""

    def __init__(self) -> None:
        self._pages: Spill[list[Item]] = Spill()
        self._firsts = array("q", [0])  # the first item of each page, and then of the open one
        self._open: list[Item] = []
        self._held: dict[int, list[Item]] = {}

    def append(self, item: Item) -> None:
        self._open.append(item)
        if len(self._open) == _PAGE_ITEMS:
            self.end_page()

    def end_page(self) -> None:
        """Call it after a large item, since a page is always read whole."""
        if self._open:
            self._pages.append(self._open)
            self._firsts.append(len(self))
            self._open = []

    def cut(self, length: int) -> None:
        """Keep only the first items."""
        page = bisect(self._firsts, length) - 1
        self._open = self._page(page)[: length - self._firsts[page]]
        del self._firsts[page + 1 :]
        self._pages.cut(page)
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
            self._held[page] = self._pages[page]
        return self._held[page]
