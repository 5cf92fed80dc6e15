"""The records of a search, and of what lies behind a count."""

from datetime import date
from typing import Literal, TypedDict

from kbuilder.records import Entity, Event, EventSummary, Named, Order

Sort = Literal["relevance", Order]


class TermMatch(TypedDict):
    term: str
    field: str | None  # the best that has it; docs/search.md lists them


class Match(TypedDict):
    relevance: float
    terms: list[TermMatch]
    headline: str | None  # of the report that fits best


class FoundEvent(Event):
    match: Match


class Headline(TypedDict):
    """An article without its text, and the event that it reports."""

    id: str
    title: str
    published: date
    source: str
    url: str
    event: str
    event_name: str


class Namesake(Entity):
    main_event: Named | None


class EventPlace(Named):
    description: str | None
    latitude: float
    longitude: float
    events: int  # whose asserted place it is


class NestedEvent(EventSummary):
    parent: str | None
