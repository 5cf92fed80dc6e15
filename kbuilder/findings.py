"""The records of a search, and of what lies behind a count."""

from typing import Literal, TypedDict

from kbuilder.records import Event, Order

Sort = Literal["relevance", Order]


class TermMatch(TypedDict):
    term: str
    field: str | None  # the first of date, name, participants, keywords, headline and text with it


class Match(TypedDict):
    relevance: float
    terms: list[TermMatch]
    headline: str | None  # of the report that fits best


class FoundEvent(Event):
    match: Match
