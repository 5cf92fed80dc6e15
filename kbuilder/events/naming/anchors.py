"""The places and participants that can tell one event from others of its kind."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kbuilder.entities.entity import PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.events.naming.reading import Report
from kbuilder.text.english import word_set
from kbuilder.text.folding import name_key

MOST_IN_A_SLOT = 3

_NOT_ADJECTIVES = word_set("events", "not_adjectives")
_TAKES_THE = re.compile(r"^United |(?:lands|ines|Republic|Strip|East|Bank)$")


class Participant(NamedTuple):
    name: str
    kind: str
    variants: list[str] | None
    role: str
    probability: float | None
    asserted: bool


class Anchor(NamedTuple):
    name: str
    text: str  # as it stands in a name: "Iraqi", for Iraq
    is_asserted: bool
    signs: frozenset[str]  # single words by which reports refer to it
    features: dict[str, float]


def find_anchors(
    participants: Sequence[Participant], reports: Sequence[Report]
) -> dict[str, list[Anchor]]:
    """By slot of a pattern, best first."""
    slots: dict[str, list[Anchor]] = defaultdict(list)
    for one in participants:
        name = re.split(r",| \(", one.name)[0]
        region = gazetteer().regions.get(name_key(name)) if one.kind == PLACE else None
        is_country = region is not None and len(region.regions) == 1
        adjectives = _adjectives()[name] if is_country else []
        forms = [name, *(one.variants or ()), *adjectives]
        signs = frozenset(form.split()[-1] for form in forms if form)
        features = {
            "probability": one.asserted if one.probability is None else one.probability,
            "reports": sum(not signs.isdisjoint(r.words) for r in reports) / len(reports),
            "headlines": sum(not signs.isdisjoint(r.headline_words) for r in reports)
            / len(reports),
            "a country": is_country,
            "a person": one.kind == PERSON,
            "the scene": one.role == "place",
            "words": len(name.split()),
        }
        for slot in _slots(one, is_country, bool(adjectives)):
            text = adjectives[0] if slot == "adjective" else name
            text = f"the {text}" if slot == "destination" and _TAKES_THE.search(text) else text
            slots[slot].append(Anchor(name, text, one.asserted, signs, features))
    return {slot: own[:MOST_IN_A_SLOT] for slot, own in slots.items()}


def _slots(one: Participant, is_country: bool, has_adjective: bool) -> Iterator[str]:
    if is_country:
        yield from ("place", "destination", "country", "adjective")[: 3 + has_adjective]
    elif one.role == "place":
        yield from ("place", "destination")
    else:
        yield "actor"
        if one.kind != PLACE:
            yield "person" if one.kind == PERSON else "thing"


@cache
def _adjectives() -> dict[str, list[str]]:
    adjectives = defaultdict(list)
    for key, known in known_names().items():
        if known.adjective and key.split()[-1] not in _NOT_ADJECTIVES:
            adjectives[known.name].append(key.title())
    return adjectives
