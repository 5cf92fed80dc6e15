"""What the terms and values of users' lists mean. data/list_terms.toml has the terms."""

import re
import tomllib
from functools import lru_cache

from pyoxigraph import NamedNode

from kbuilder.events.known_facts import days_of
from kbuilder.resources import DATA
from kbuilder.sources.rows import plain_name

MAX_NAME = 300  # characters
MAX_IRI = 1_000
WIKIDATA = "http://www.wikidata.org/entity/"
ITEM = re.compile(r"Q\d+")
EVENT, NO_ENTITY = "event", "none"

_TERMS = tomllib.loads((DATA / "list_terms.toml").read_text(encoding="utf-8"))
ROLES: dict[str, str] = {term: role for role, terms in _TERMS["roles"].items() for term in terms}
EVENT_CLASSES: dict[str, str] = _TERMS["event_classes"]
CLASS_KINDS: dict[str, str] = dict.fromkeys(EVENT_CLASSES, EVENT) | {
    term: kind for kind, terms in _TERMS["kinds"].items() for term in terms
}
NAMING = ("preferred", "label", "name", "variant")  # the first that a thing has gives its name
LINKING = ("class", "superclass", "same_as", "place", "participant", "parent", "part", "follows")
_DATING = ("start", "end", "day", "born", "died")

# Wikidata and YAGO 4.5 write a year or a month as midnight on its first day.
_PADDED = re.compile(r"(?:-01)?-01T00:00:00Z$")
_DATE = re.compile(r"\+?(\d{4}(?:-(?!00)\d\d){0,2})(?:-00)*(?:$|[TZ+]|(?:-|\s)\d\d:|\.0$)")
COUNT = re.compile(r"(\d{1,17})(?:\.0+)?")
_NUMBER = r"([-+]?[\d.]+(?:[eE][-+]?\d+)?)"
_POINT = re.compile(rf"point\s*\(\s*{_NUMBER}\s+{_NUMBER}\s*\)", re.IGNORECASE)


def last_part(iri: str) -> str:
    return iri.rpartition("/")[2].rpartition("#")[2]


@lru_cache(maxsize=1 << 16)
def term_of(iri: str) -> str:
    return plain_name(last_part(iri))


def full_iri(text: str) -> str:
    if ITEM.fullmatch(text):
        return WIKIDATA + text
    iri = text.removeprefix("<").removesuffix(">")
    try:
        # A prefixed name such as wd:Q76 is a valid IRI, but not the one that was meant.
        if len(iri) <= MAX_IRI and re.match(r"[\w+.-]+://|urn:|tag:", iri):
            return NamedNode(iri).value
    except ValueError:
        pass
    raise ValueError(f"{text[:80]} is not a full IRI, such as {WIKIDATA}Q76")


def iso_date(text: str) -> str:
    """A year, month or day of our era, or nothing.

    >>> [iso_date(text) for text in ("2005-08-29T00:00:00Z", "2005-01-01T00:00:00Z", "-0044")]
    ['2005-08-29', '2005', '']
    """
    found = _DATE.match(_PADDED.sub("", text))
    return found[1] if found else ""


def unreadable(role: str, text: str) -> str | None:
    """Why a date or a number cannot be used. Wikidata's unknown and ancient dates are no fault."""
    if role in _DATING and not (days_of(iso_date(text)) or text.startswith(("-", "http"))):
        return f"the date {text[:40]} is not written like 2010-01-12, 2010-01 or 2010"
    if role == "prominence" and not COUNT.fullmatch(text):
        return f"the count {text[:40]} is not written like 1200"
    if role in ("latitude", "longitude") and not re.fullmatch(_NUMBER, text):
        return f"the {role} {text[:40]} is not written like -72.5"
    return None


def point_of(text: str) -> tuple[str, str] | None:
    """The latitude and longitude in well-known text. A point on another globe begins otherwise."""
    found = _POINT.match(text)
    return (found[2], found[1]) if found else None
