"""What a user's list says of an event."""

import json
from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import polars as pl


class Reference(NamedTuple):
    """A place or a participant. Either field may be empty."""

    iri: str
    name: str


class Facts(NamedTuple):
    """The `facts` of KNOWN_EVENT, which leave out what is empty."""

    start: str = ""  # a year, month or day in ISO 8601
    end: str = ""
    description: str = ""
    same_as: Sequence[str] = ()
    types: Sequence[str] = ()  # the names of its classes
    places: Sequence[Reference] = ()
    participants: Sequence[Reference] = ()
    parents: Sequence[str] = ()  # IRIs
    follows: Sequence[str] = ()  # IRIs


class KnownEvent(NamedTuple):
    """A row of KNOWN_EVENT."""

    list: str
    iri: str
    name: str
    variants: Sequence[str]
    facts: Facts


def as_known_events(rows: pl.DataFrame) -> list[KnownEvent]:
    """In an order that does not depend on the rows' ids."""
    columns = rows.sort("iri", "list")["list", "iri", "name", "variants", "facts"]
    return [KnownEvent._make((*row, read_facts(facts))) for *row, facts in columns.iter_rows()]


def read_facts(stored: str) -> Facts:
    facts = Facts(**json.loads(stored))
    return facts._replace(
        places=list(map(Reference._make, facts.places)),
        participants=list(map(Reference._make, facts.participants)),
    )


def days_of(text: str) -> tuple[date, date] | None:
    """The first and last day of a year, month or day in ISO 8601, if it is a valid one."""
    try:
        match [int(part) for part in text.split("-")]:
            case [year]:
                return date(year, 1, 1), date(year, 12, 31)
            case [year, month]:
                return date(year, month, 1), date(year, month, monthrange(year, month)[1])
            case [year, month, day]:
                return date(year, month, day), date(year, month, day)
    except ValueError:
        pass
    return None
