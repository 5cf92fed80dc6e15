"""What a list says of each thing, gathered in any order, and the entities and events that makes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any
from urllib.parse import unquote

from kbuilder.core.graphs import reachable
from kbuilder.entities.entity import KINDS
from kbuilder.events.known_facts import Facts, Reference, days_of
from kbuilder.sources.list_terms import (
    CLASS_KINDS,
    COUNT,
    EVENT,
    EVENT_CLASSES,
    MAX_NAME,
    NAMING,
    NO_ENTITY,
    iso_date,
    last_part,
    point_of,
    term_of,
)

Row = dict[str, Any]
Said = defaultdict[str, list[str]]  # a thing's values by role

_WIKIDATA_PROPERTY = re.compile(r"http://www\.wikidata\.org/(?:entity|prop/.*)/P\d+")
_IRI = re.compile(r"[\w+.-]+://|urn:|tag:")
_WORD_START = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")


class Statements:
    """Each thing's statements are one run of bytes, which takes a third of the memory of lists."""

    def __init__(self) -> None:
        self._said: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._classes: set[str] = set()
        self._kinds_of_class = cache(self._inherited_kinds)

    def add(self, subject: str, role: str, value: str) -> None:
        """The value has no tab or line break.

        Beside the roles of list_terms.toml there are `title`, a table's name for the thing, and
        `called`, a name that does not make it an entry.
        """
        self._said[subject] += f"{role}\t{value}\n".encode()
        if role in ("class", "superclass"):
            self._classes.add(value)
        elif role == "part":
            self.add(value, "parent", subject)

    def entries(self) -> Iterator[tuple[Row | None, Row | None]]:
        """Each thing's row of LISTED and of KNOWN_EVENT. One that only its date suggests to be an
        event has both."""
        for subject in self._said:
            if subject in self._classes or subject.startswith("_:"):
                continue
            said = self._about(subject)
            names = _names(said)
            if not names or said["superclass"] or said["property"]:
                continue
            kinds = set().union(*map(self._kinds_of_class, said["class"]))
            if NO_ENTITY in kinds or _WIKIDATA_PROPERTY.fullmatch(subject):
                continue
            has_iri = not said["title"] or bool(said["same_as"])
            is_event = has_iri and EVENT in kinds
            is_dated = has_iri and not kinds and bool(said["start"] or said["day"])
            yield (
                None if is_event else self._thing(subject, said, names, kinds),
                self._event(subject, said, names) if is_event or is_dated else None,
            )

    def _about(self, subject: str) -> Said:
        said: Said = defaultdict(list)
        for line in self._said.get(subject, b"").decode().split("\n")[:-1]:
            role, _, value = line.partition("\t")
            said[role].append(value)
        return said

    def _inherited_kinds(self, name: str) -> frozenset[str]:
        """Those of the nearest classes that tell one, since far up all classes meet."""

        def told(name: str) -> str | None:
            return CLASS_KINDS.get(term_of(name))

        def broader(names: Iterable[str]) -> Iterator[str]:
            return (up for one in names if not told(one) for up in self._about(one)["superclass"])

        called = (CLASS_KINDS.get(term_of(label)) for label in self._about(name)["called"])
        inherited = {told(one) for one in reachable([name], broader)} - {NO_ENTITY}
        kinds = frozenset(filter(None, (told(name), *called, *inherited)))
        return kinds - {EVENT} or kinds

    def _thing(self, subject: str, said: Said, names: list[str], kinds: set[str]) -> Row:
        kinds = kinds.intersection(KINDS)
        latitude, longitude = self._position(said)
        counts = [int(found[1]) for found in map(COUNT.fullmatch, said["prominence"]) if found]
        born, died = _dates(said["born"] or said["start"]), _dates(said["died"] or said["end"])
        return {
            "identity": subject,
            "name": names[0],
            "kind": kinds.pop() if len(kinds) == 1 else "",
            "variants": sorted(names[1:]),
            "same_as": _iris(subject, said),
            "description": _description(said),
            "start_date": _days(born[:1])[0],
            "end_date": _days(died[-1:])[1],
            "prominence": max(counts, default=None),
            "latitude": latitude,
            "longitude": longitude,
        }

    def _event(self, subject: str, said: Said, names: list[str]) -> Row:
        start = _dates(said["start"] or said["day"] or said["born"])[:1]
        end = _dates(said["end"] or ([] if said["start"] else said["day"]))[-1:]
        classes = sorted(set(said["class"]))
        facts = Facts(
            start="".join(start),
            end="".join(end),
            description=_description(said) or "",
            same_as=_iris(subject, said)[1:],
            types=sorted(set(filter(None, map(self._class_name, classes)))),
            places=self._references(said["place"]),
            participants=self._references(said["participant"]),
            parents=sorted(set(filter(_IRI.match, said["parent"]))),
            follows=sorted(set(filter(_IRI.match, said["follows"]))),
        )
        return {
            "iri": subject,
            "name": names[0],
            "variants": sorted(names[1:]),
            "start_date": _days(start)[0],
            "end_date": _days(end)[1],
            "facts": json.dumps({key: value for key, value in facts._asdict().items() if value}),
        }

    def _class_name(self, name: str) -> str:
        term = term_of(name)
        if term in EVENT_CLASSES or CLASS_KINDS.get(term) == EVENT:
            return EVENT_CLASSES.get(term, "")
        return self._name_of(name).lower()

    def _references(self, values: list[str]) -> list[Reference]:
        found = {
            Reference(value if _IRI.match(value) else "", self._name_of(value)) for value in values
        }
        return sorted(found)

    def _name_of(self, value: str) -> str:
        """A value is a name, or an IRI. One with no label may be made of words, as YAGO's are."""
        said = self._about(value)
        if names := _names(said) or said["called"]:
            return names[0]
        if not _IRI.match(value):
            return "" if value.startswith("_:") else value
        words = _WORD_START.sub(" ", unquote(last_part(value))).split()
        return " ".join(word for word in words if not any(map(str.isdigit, word)))

    def _position(self, said: Said) -> tuple[float | None, float | None]:
        """In its own statements, in a point, or in a node of coordinates."""
        nodes = (said, *map(self._about, said["point"]))
        pairs = [
            pair
            for node in nodes
            for pair in zip(node["latitude"], node["longitude"], strict=False)
        ]
        for pair in sorted([*pairs, *filter(None, map(point_of, said["point"]))]):
            with suppress(ValueError):
                latitude, longitude = map(float, pair)
                if abs(latitude) <= 90 and abs(longitude) <= 180:
                    return latitude, longitude
        return None, None


def _names(said: Said) -> list[str]:
    """The main one first. Triples have no order, but a table's first row counts most."""
    labels = (name for role in NAMING if role in said for name in sorted(said[role]))
    return list(dict.fromkeys((*said["title"], *labels)))


def _iris(subject: str, said: Said) -> list[str]:
    given = said["same_as"] if said["title"] else [subject, *sorted(said["same_as"])]
    return list(dict.fromkeys(given))


def _description(said: Said) -> str | None:
    return min(said["description"])[:MAX_NAME] if said["description"] else None


def _dates(values: list[str]) -> list[str]:
    """The valid ones, earliest first."""
    return sorted(text for text in map(iso_date, values) if days_of(text))


def _days(dates: list[str]) -> tuple[date, date] | tuple[None, None]:
    return days_of("".join(dates)) or (None, None)
