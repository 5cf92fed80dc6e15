"""One page of a long list."""

from typing import NamedTuple, Self

from starlette.requests import Request

from kbuilder.web import parameters


class Paging(NamedTuple):
    number: int  # from 1
    pages: int
    start: int
    stop: int
    total: int

    @classmethod
    def of(cls, request: Request, total: int, size: int) -> Self:
        """A page past the end is the last one: the list may have shrunk since the link was made."""
        pages = max(-(-total // size), 1)
        number = min(parameters.number(request, "page", 1), pages)
        return cls(number, pages, (number - 1) * size, min(number * size, total), total)

    @property
    def rows(self) -> slice:
        return slice(self.start, self.stop)
