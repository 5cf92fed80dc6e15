"""The linker's input: a row for each thing that an article names, however many ways it names it."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import polars as pl

from kbuilder.entities.entity import PERSON, PLACE, UNJUDGED, Entity, Meaning
from kbuilder.entities.known_names import is_adjective
from kbuilder.entities.lexicon import fixed_meaning
from kbuilder.entities.mentions import resolve_names
from kbuilder.entities.phrases import with_phrases
from kbuilder.entities.spotting import DATELINE, LOOSE, SURE, Spot, decode_names
from kbuilder.text.english import GENERIC
from kbuilder.text.folding import is_acronym, name_key

# Flags, besides those of spots
ADJECTIVE = "a"  # Lebanese is among its forms
LOWER_CASE = "w"

# An article's rows are together, in the order of its text.
NAMES = {
    "article": pl.Int64(),  # a row of the articles
    "entity": pl.Int64(),  # a number in `Reader.entities`
    "key": pl.String(),  # of that entity's name
    "kind": pl.String(),
    "position": pl.Int64(),
    **dict.fromkeys(("flags", "within", "before", "after"), pl.String()),
}
FORMS = {
    "row": pl.Int64(),  # of NAMES
    "key": pl.String(),
    "spelling": pl.String(),
    "positions": pl.String(),  # JSON, from which Polars makes lists far faster than from Python's
    "is_variant": pl.Boolean(),
    "is_telling": pl.Boolean(),  # unlike a surname, it can be looked up by itself
}


class Batch(NamedTuple):
    names: pl.DataFrame  # NAMES
    forms: pl.DataFrame  # FORMS


class Reader:
    def __init__(self, lexicon: Mapping[str, Meaning], common: Collection[str]) -> None:
        self.entities: dict[Entity, int] = {}  # numbered as they come
        self._lexicon, self._common = lexicon, common

    def read(self, articles: pl.DataFrame, first: int = 0) -> Batch:
        """Read a frame[names, phrases] of articles, which are numbered from `first`."""
        names: list[tuple[Any, ...]] = []
        forms: list[tuple[Any, ...]] = []
        for article, encoded in enumerate(articles["names", "phrases"].iter_rows(), first):
            for entity, spots in self._grouped(*map(decode_names, encoded)):
                forms += [self._form(len(names), spot, entity) for spot in spots if spot.key]
                number = self.entities.setdefault(entity, len(self.entities))
                names.append((article, number, name_key(entity.name), entity.kind, *_uses(spots)))
        return Batch(
            pl.DataFrame(names, NAMES, orient="row"), pl.DataFrame(forms, FORMS, orient="row")
        )

    def _grouped(self, spots: list[Spot], phrases: list[Spot]) -> list[tuple[Entity, list[Spot]]]:
        groups: dict[Entity, list[Spot]] = {}
        if phrases:
            spots = with_phrases(spots, phrases)
            # In lower case, turkey is not what the lexicon knows by that key.
            words = [spot for spot in spots if spot.name.islower()]
            groups = {Entity(f"{LOWER_CASE}:{one.key}", one.name, UNJUDGED): [one] for one in words}
            for spot in words:
                spot.flags += LOWER_CASE
            spots = [spot for spot in spots if LOWER_CASE not in spot.flags]
        for spot, entity in resolve_names(spots, self._lexicon):
            if entity or (SURE in spot.flags and not spot.longer.endswith(f" {spot.key}")):
                entity = entity or Entity(spot.key, spot.name, UNJUDGED)
                groups.setdefault(entity, []).append(spot)
        if spots and spots[0].flags == DATELINE:
            dateline, region = spots[0], Spot(spots[0].within, "", [0], DATELINE)
            named = {name_key(entity.name): entity for entity in groups}
            for spot in filter(lambda spot: spot.name, (dateline, region)):
                key = name_key(spot.name)
                entity = (fixed_meaning(key) or Meaning(None)).entity or Entity(key, key, PLACE)
                groups.setdefault(named.get(name_key(entity.name), entity), []).append(spot)
        return sorted(groups.items(), key=lambda group: group[1][0].positions[0])

    def _form(self, row: int, spot: Spot, entity: Entity) -> tuple[Any, ...]:
        is_part = bool(spot.longer or entity.kind == PERSON) and " " not in spot.key
        is_telling = not is_part or spot.name == entity.name or is_acronym(spot.name)
        is_variant = spot.name == entity.name or _is_a_name(spot, entity, self._common)
        return row, spot.key, spot.name, repr(spot.positions), is_variant, is_telling


def _uses(spots: list[Spot]) -> tuple[int, str, str, str, str]:
    first = spots[0]
    if len(spots) == 1:
        flags = first.flags + ADJECTIVE * is_adjective(first.key)
        return first.positions[0], flags, first.within, first.before, first.after
    qualified = min(spots, key=lambda spot: (not spot.within, LOOSE in spot.flags))
    flags = "".join(spot.flags for spot in spots).replace(LOOSE, "")
    flags += LOOSE * (LOOSE in qualified.flags)
    flags += ADJECTIVE * any(is_adjective(spot.key) for spot in spots)
    return first.positions[0], flags, qualified.within, first.before, first.after


def _is_a_name(spot: Spot, entity: Entity, common: Collection[str]) -> bool:
    """Whether a way to refer to an entity is also a name of it, unlike Court or Joe."""
    if spot.key in GENERIC:
        return False
    if SURE not in spot.flags and " " in spot.key and spot.key.partition(" ")[0] in common:
        return False
    described = spot.name.endswith(f" {entity.name}")
    return entity.kind != PERSON or not (described or spot.longer.startswith(f"{spot.key} "))
