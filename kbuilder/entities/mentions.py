"""What each name in one article stands for, before the linker chooses among namesakes."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from kbuilder.entities.census import last_word
from kbuilder.entities.entity import (
    ORGANISATION,
    PERSON,
    PLACE,
    Entity,
    Meaning,
    Reach,
    reading_key,
)
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.headlines import find_in_headline
from kbuilder.entities.known_names import known_names
from kbuilder.entities.lexicon import fixed_meaning
from kbuilder.entities.spotting import (
    CAPITALS,
    HEADLINE,
    LOOSE,
    PLACED,
    SPORTING,
    SURE,
    TITLED,
    Spot,
)
from kbuilder.text.english import GENERIC, word_set
from kbuilder.text.folding import is_acronym, name_key

_COMPASS = word_set("names", "parts_of_regions")
_UNKNOWN = Meaning(None)
_LOCAL_BODIES = "|".join(sorted(map(str.title, word_set("names", "local_bodies"))))
_TOWN_OF_A_BODY = re.compile(
    rf"(\S+(?: \S+){{0,2}}?(?: County| Parish)?+) (?:{_LOCAL_BODIES})\b(?!(?<=City)$)"
)

IN_A_BODY = "b"  # a flag of spots


def resolve_names(
    spots: list[Spot], lexicon: Mapping[str, Meaning]
) -> Iterator[tuple[Spot, Entity | None]]:
    """Each spot with its entity. A longer name in the same article outranks the lexicon."""
    named = {spot.key: spot for spot in spots if spot.key}
    article = _Article(named, lexicon)
    resolved = {key: article.entity_of(spot) for key, spot in named.items()}
    yield from ((spot, resolved[key]) for key, spot in named.items())
    yield from _regions_inside(named, resolved)
    yield from _towns_inside(named)
    for headline in (spot.name for spot in spots if spot.flags == CAPITALS):
        people = {last_word(k): e for k, e in reversed(resolved.items()) if e and e.kind == PERSON}
        local = people | {key: entity for key, entity in resolved.items() if entity}
        yield from _in_headline(headline, local, lexicon)


def _regions_inside(
    spots: Mapping[str, Spot], resolved: Mapping[str, Entity | None]
) -> Iterator[tuple[Spot, Entity]]:
    """The countries and states that an article names only as in US Senate or Northern Italy."""
    named = set(resolved.values())
    for key, entity in resolved.items():
        if entity and " " in key and (inner := _region_in(spots[key].name, entity.kind)):
            offset, name = inner
            region = (fixed_meaning(name_key(name)) or _UNKNOWN).entity
            if region and region not in named:
                positions = [at + offset for at in spots[key].positions]
                yield Spot(name, name_key(name), positions, SURE), region


def _towns_inside(spots: Mapping[str, Spot]) -> Iterator[tuple[Spot, None]]:
    """What may be a town or a county that is named only as in Dayton Police Department."""
    for key, spot in spots.items():
        town = " " in key and _TOWN_OF_A_BODY.match(spot.name)
        if town and (own := name_key(town[1])) not in spots and own not in known_names():
            yield Spot(town[1], own, spot.positions, SURE + IN_A_BODY), None


@lru_cache(maxsize=1 << 16)
def _region_in(name: str, kind: str) -> tuple[int, str] | None:
    """The offset and spelling of the region with which a body's name begins, or an area's ends."""
    words, regions = name.split(" "), gazetteer().regions
    if name_key(name) in regions or name_key(name) in known_names():
        return None
    if kind == PLACE and words[0].lower() in _COMPASS and name_key(" ".join(words[1:])) in regions:
        return len(words[0]) + 1, " ".join(words[1:])
    for length in range(min(len(words) - 1, 3), 0, -1) if kind == ORGANISATION else ():
        start = " ".join(words[:length])
        if (key := name_key(start)) in regions or key in known_names() or gazetteer().is_city(key):
            return (0, start) if key in regions and not gazetteer().is_city(key) else None
    return None


def _in_headline(
    headline: str, local: Mapping[str, Entity], lexicon: Mapping[str, Meaning]
) -> Iterator[tuple[Spot, Entity | None]]:
    def entity_of(key: str, spelling: str) -> Entity | None:
        if key in local and key not in GENERIC:
            return None if _only_looks_like(spelling, local[key]) else local[key]
        entity, reach = lexicon.get(key) or fixed_meaning(key) or _UNKNOWN
        believed = reach == Reach.HEADLINES or (is_acronym(spelling) and not headline.isupper())
        return entity if believed and not _only_looks_like(spelling, entity) else None

    for spot in find_in_headline(headline, lambda *name: entity_of(*name) is not None):
        yield spot, entity_of(spot.key, spot.name)


def _only_looks_like(name: str, entity: Entity | None) -> bool:
    """Who is not WHO, nor is Un the UN. Longer acronyms are also written as words: Nato."""
    if not entity or len(name) > 3 or not (name.isalpha() and name.istitle()):
        return False
    return entity.kind != PERSON and name not in entity.name


class _Article:
    def __init__(self, spots: Mapping[str, Spot], lexicon: Mapping[str, Meaning]) -> None:
        self._spots = spots
        self._lexicon = lexicon

    def entity_of(self, spot: Spot) -> Entity | None:
        entity, reach = self._lexicon.get(spot.key, _UNKNOWN)
        if not (entity or spot.longer):
            return None
        is_doubtful = SURE not in spot.flags and reach == Reach.MID_SENTENCE
        if is_doubtful or _only_looks_like(spot.name, entity):
            entity = None
        longer = self._lexicon.get(spot.longer, _UNKNOWN).entity if spot.longer else None
        if longer and self._is_short_for(spot, entity, longer):
            return longer
        if entity and (second := self._second_reading(spot)):
            is_team = longer and longer.kind == second.kind == ORGANISATION
            entity = longer if is_team else second
        return entity

    def _second_reading(self, spot: Spot) -> Entity | None:
        if PLACED in spot.flags or (spot.within in gazetteer().regions and LOOSE not in spot.flags):
            kind = PLACE
        elif SPORTING in spot.flags:
            kind = ORGANISATION
        else:
            return None
        return self._lexicon.get(reading_key(spot.key, kind), _UNKNOWN).entity

    def _is_short_for(self, spot: Spot, own: Entity | None, longer: Entity) -> bool:
        first = spot.longer.startswith(f"{spot.key} ")
        if not first and f" {spot.key}" not in spot.longer:  # its initials
            is_a_place = own and own.kind == PLACE and gazetteer().is_anchor(spot.key)
            return not is_a_place and longer.kind != PERSON
        if longer.kind != PERSON:
            sure = SURE in spot.flags and longer.kind != PLACE
            return sure and not first and not (own and own.kind == PLACE)
        if own is None or (first and own.kind == PERSON):
            return SURE in spot.flags or not first
        if first:
            return False
        # A surname used before the full name is someone, or somewhere, that readers already know.
        full = self._spots.get(spot.longer)
        in_text = spot.positions[HEADLINE in spot.flags :]
        early = bool(full and in_text and in_text[0] < full.positions[0])
        return not early or (TITLED in spot.flags and own.kind != PERSON)
