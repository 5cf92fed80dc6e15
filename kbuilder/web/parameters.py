"""What a URL's query string and a request's headers ask for."""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeVar, get_args

from mimeparse import best_match
from starlette.exceptions import HTTPException
from starlette.requests import Request

from kbuilder import ArticleFilter, EventFilter
from kbuilder.errors import KBuilderError
from kbuilder.periods import Period
from kbuilder.records import CONFIDENT, Kind

T = TypeVar("T", bound=str)

_MAX_TEXT = 300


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


def page_number(request: Request) -> int:
    return number(request, "page", 1)


def choice(request: Request, name: str, choices: Sequence[T]) -> T:
    """The first choice is the default."""
    value = text(request, name) or choices[0]
    for one in choices:
        if one == value:
            return one
    raise HTTPException(400, f"`{name}` takes one of {', '.join(filter(None, choices))}.")


def flag(request: Request, name: str) -> bool:
    return choice(request, name, ("0", "false", "1", "true")) in ("1", "true")


def period(request: Request) -> Period:
    try:
        return Period.of(text(request, "since"), text(request, "until"))
    except KBuilderError as error:
        raise HTTPException(400, str(error)) from None


def kind(request: Request) -> str:
    return choice(request, "kind", ("", *get_args(Kind)))


def event_filter(request: Request) -> EventFilter:
    return EventFilter(
        text(request, "q"),
        *period(request),
        type=text(request, "type"),
        entity=text(request, "entity"),
        place=text(request, "place"),
        min_confidence=0 if flag(request, "all") else CONFIDENT,
    )


def article_filter(request: Request) -> ArticleFilter:
    """An empty `source` stands for the articles that have none."""
    entities = [name for one in ("entity", "other") if (name := text(request, one))]
    source, id = request.query_params.get("source"), request.query_params.get("id")
    return ArticleFilter(
        entities, text(request, "event"), source, *period(request), [id] if id else None
    )


def wants_csv(request: Request) -> bool:
    return choice(request, "format", ("", "csv")) == "csv"


def require_known(request: Request, known: Sequence[str]) -> None:
    """A parameter that was ignored would pass for a filter that kept everything."""
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(f"`{one}`" for one in known) or "none"
            raise HTTPException(400, f"There is no parameter `{name[:50]}` here. It takes {takes}.")
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(400, f"Give `{name}` once.")


def accepted(request: Request, offered: Sequence[str]) -> str | None:
    """The media type that the client likes best; among equals, the first on offer."""
    try:
        return best_match(offered[::-1], request.headers.get("accept") or "*/*") or None
    except ValueError:
        raise HTTPException(400, "The Accept header is malformed.") from None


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
        page = min(page_number(request), pages)
        return cls(page, pages, (page - 1) * size, min(page * size, total), total)

    @property
    def rows(self) -> slice:
        return slice(self.start, self.stop)
