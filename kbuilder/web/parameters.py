"""What a URL's query string and a request's headers ask for."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, Self, TypeVar

from dateutil.parser import isoparse
from dateutil.relativedelta import relativedelta
from mimeparse import best_match
from starlette.exceptions import HTTPException
from starlette.requests import Request

from kbuilder.pipeline.events.selection import EventFilter
from kbuilder.store.schema import CONFIDENT
from kbuilder.web import parameters

T = TypeVar("T", bound=str)

_MAX_TEXT = 300
_TO_LAST_DAY = (relativedelta(month=12, day=31), relativedelta(day=31), relativedelta())


def text(request: Request, name: str) -> str | None:
    value = request.query_params.get(name, "").strip()
    if len(value) > _MAX_TEXT:
        raise HTTPException(400, f"`{name}` takes up to {_MAX_TEXT} characters.")
    return value or None


def number(request: Request, name: str, default: int, least: int = 1, most: int = 10**9) -> int:
    value = text(request, name) or str(default)
    if not (value.isdecimal() and least <= int(value) <= most):
        raise HTTPException(400, f"`{name}` takes a whole number from {least} to {most:,}.")
    return int(value)


def choice(request: Request, name: str, choices: Sequence[T]) -> T:
    """The first choice is the default."""
    value = text(request, name) or choices[0]
    for one in choices:
        if one == value:
            return one
    raise HTTPException(400, f"`{name}` takes one of {', '.join(filter(None, choices))}.")


def flag(request: Request, name: str) -> bool:
    return choice(request, name, ("0", "false", "1", "true")) in ("1", "true")


def period(request: Request) -> tuple[date | None, date | None]:
    """From the first day of `since` to the last day of `until`."""
    first, last = text(request, "since"), text(request, "until")
    since = _day(first) if first else None
    until = _day(last) + _TO_LAST_DAY[last.count("-")] if last else None
    if since and until and since > until:
        raise HTTPException(400, f"The period from {first} to {last} ends before it begins.")
    return since, until


def event_filter(request: Request) -> EventFilter:
    return EventFilter(
        text(request, "q"),
        *period(request),
        type=text(request, "type"),
        entity=text(request, "entity"),
        min_confidence=0 if flag(request, "all") else CONFIDENT,
    )


def accepted(request: Request, offered: Sequence[str]) -> str | None:
    """The media type that the client likes best; among equals, the first on offer."""
    try:
        return best_match(offered[::-1], request.headers.get("accept") or "*/*") or None
    except ValueError:
        raise HTTPException(400, "The Accept header is malformed.") from None


def _day(written: str) -> date:
    try:
        if [len(part) for part in written.split("-")] in ([4], [4, 2], [4, 2, 2]):
            return isoparse(written).date()
    except ValueError:
        pass
    raise HTTPException(400, f"“{written}” is not a date. Write 2010, 2010-01 or 2010-01-12.")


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
