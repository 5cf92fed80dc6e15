"""The places that every reader knows: continents, countries, US states and large cities.

Spotting and the judging of kinds use their names. Which place a name means is for the linker.
"""

from collections.abc import Collection
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import polars as pl

from kbuilder.entities.known_names import known_names
from kbuilder.resources import DATA
from kbuilder.text.english import word_set
from kbuilder.text.folding import name_key

PLACES = DATA / "places.parquet"  # scripts/make-places-table.py makes it
AREAS = word_set("names", "areas")
LARGE = 100_000

_STATES_WITH_NAMESAKES = ("georgia", "new york", "washington")
_RIVAL = 15_000
_FAMOUS, _FAMOUS_IN_US = 750_000, 250_000
_DOMINANCE = 8  # times the population of the next town of that name


class Level(IntEnum):
    CONTINENT = 0
    COUNTRY = 1
    REGION = 2  # a state or a province
    COUNTY = 3
    TOWN = 4


class Match(IntEnum):
    """What a name is to a place."""

    OWN = 0
    SPELLING = 1
    ALIAS = 2
    BARE = 3  # Laurel, for Laurel County
    REWORDED = 4  # Kano State, for Kano. In the table, a key that counts only so.


class Region(NamedTuple):
    name: str
    regions: frozenset[str]  # the codes of its country and, in the US, of its state


class Gazetteer:
    def __init__(self) -> None:
        level, code, population = pl.col("level"), pl.col("code"), pl.col("population")
        is_region = (level <= Level.COUNTRY) | code.str.contains("^US-")
        table = pl.scan_parquet(PLACES)
        regions = table.filter(is_region).select("name", "code").collect().rows()
        by_code = {c: Region(name, frozenset({c, c[:2]})) for name, c in regions if c}
        # Countries, states and continents by name key, without names that mean several as often
        self.regions = {name_key(n): by_code.get(c) or Region(n, frozenset()) for n, c in regions}
        self.regions |= {key: by_code[one.code] for key, one in known_names().items() if one.code}
        for key in _STATES_WITH_NAMESAKES:
            del self.regions[key]

        areas = table.filter(level < Level.TOWN).select("geonames", "parent", "code").collect()
        self._countries: dict[str, set[str]] = {}  # of the large cities of each name
        self.famous: set[str] = set()
        towns = (
            table.filter(level == Level.TOWN, (population >= _RIVAL) | pl.col("is_capital"))
            .explode("keys", "matches")
            .filter(pl.col("matches") == Match.OWN)
            .sort("population", "geonames", descending=True)
            .group_by("keys")
            .agg("parent", "population", is_capital=pl.col("is_capital").first())
            .filter((population.list.first() >= LARGE) | pl.col("is_capital"))
            .collect()
        )
        country: dict[int, str] = {}
        for number, parent, own in areas.rows():  # parents come first
            country[number] = country.get(parent) or own
        for key, parents, (people, *others), is_capital in towns.rows():
            if key not in self.regions and key not in known_names():
                self._countries[key] = {country[parent] for parent in parents}
                enough = _FAMOUS_IN_US if country[parents[0]] == "US" else _FAMOUS
                if is_capital or people >= max(enough, _DOMINANCE * max(others, default=0)):
                    self.famous.add(key)

    @property
    def cities(self) -> Collection[str]:
        return self._countries.keys()

    def is_city(self, key: str) -> bool:
        return key in self._countries

    def is_famous(self, key: str) -> bool:
        return key in self.famous

    def is_anchor(self, key: str) -> bool:
        """Whether a name tells by itself which country or state it is in."""
        return key in self.regions or key in self.famous

    def countries_of(self, key: str) -> frozenset[str] | set[str]:
        """The codes of a region's country, or of the countries that have a city of this name."""
        region = self.regions.get(key)
        return region.regions if region else self._countries.get(key, frozenset())


def bare(key: str) -> str:
    """A key without the word for its kind of area.

    >>> bare("kharkiv oblast"), bare("state of ohio")
    ('kharkiv', 'ohio')
    """
    words = key.split()
    if len(words) > 2 and words[0] in AREAS and words[1] == "of":
        return " ".join(words[2:])
    return " ".join(words[:-1]) if len(words) > 1 and words[-1] in AREAS else key


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer()
