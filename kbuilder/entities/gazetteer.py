"""Countries, continents, US states and large cities from GeoNames, and which one a name means.

A name that only one well-known place has is linked at once. Any other needs support: the articles
that use it must also name the place's country or state. With no support it stays a plain place.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from kbuilder.entities.entity import PLACE, Entity
from kbuilder.entities.known_names import known_names
from kbuilder.resources import DATA
from kbuilder.text.english import word_map
from kbuilder.text.folding import name_key

LARGE = 100_000
_FAMOUS, _FAMOUS_IN_US = 750_000, 250_000
_DOMINANCE = 8  # times the population of the next place of that name
_SUPPORT = 0.3  # share of a name's articles
_CITY_NAMES = word_map("names", "city_names")


@dataclass(frozen=True)
class Place:
    entity: Entity
    regions: frozenset[str]  # the codes of its country and, in the US, of its state
    population: int


class _Row(NamedTuple):
    """Of places.tsv, which scripts/make-places-table.py makes. Cities come largest first."""

    kind: str
    geonames: str
    name: str
    country: str
    state: str
    population: str


class Gazetteer:
    def __init__(self) -> None:
        _, *lines = (DATA / "places.tsv").read_text(encoding="utf-8").splitlines()
        rows = [_Row(*line.split("\t")) for line in lines]
        self.countries = {row.name for row in rows if row.kind == "country"}
        self.regions: dict[str, Place] = {}  # countries, states and continents, by name key
        self._by_code: dict[str, Place] = {}
        self._senses: dict[str, list[Place]] = defaultdict(list)  # cities, largest first
        self.famous: dict[str, Place] = {}  # the cities that a name means without support
        preferred = {known.code: known.name for known in known_names().values()}
        for row in rows:
            if row.kind == "continent":
                self._add_region(row.geonames, row.name, ())
            elif row.kind == "state":
                self._add_region(row.geonames, row.name, (f"US-{row.state}", "US"))
            elif row.kind == "country":
                self._add_region(row.geonames, preferred.get(row.country, row.name), (row.country,))
        self.regions |= {k: self._by_code[v.code] for k, v in known_names().items() if v.code}
        self._add_cities(row for row in rows if row.population)
        self._add_namesakes()

    def is_city(self, key: str) -> bool:
        return key in self._senses

    def is_famous(self, key: str) -> bool:
        return key in self.famous

    def is_anchor(self, key: str) -> bool:
        """Whether a name tells by itself which country or state it is in."""
        return key in self.regions or key in self.famous

    def regions_named(self, keys: Iterable[str]) -> set[str]:
        """The codes of the countries and states that an article with these names is about."""
        places = filter(None, (self.regions.get(key) or self.famous.get(key) for key in keys))
        return {code for place in places for code in place.regions}

    def supported(self, key: str, regions: Collection[str]) -> Entity | None:
        """The place of this name that an article's regions single out."""
        senses = self._senses[key]
        in_state = [p for p in senses if any("-" in c and c in regions for c in p.regions)]
        found = in_state or [p for p in senses if not p.regions.isdisjoint(regions)]
        if not found or (len(found) > 1 and found[0].population < 3 * found[1].population):
            return None
        return found[0].entity if in_state or found[0].population >= LARGE else None

    def usual(self, key: str, support: Mapping[Entity, int], articles: int) -> Entity | None:
        """What a city's name means in a corpus, given how many articles support each place."""
        if key in self.famous:
            return self.famous[key].entity
        for entity, count in support.items():
            if count >= _SUPPORT * articles and count >= 0.8 * sum(support.values()):
                return entity
        return None

    def meant(self, key: str, within: str, regions: Collection[str], usual: Entity) -> Entity:
        """What a city's name means, given the name after its comma and the article's regions."""
        senses = self._senses[key]
        region = self._by_state_name.get(within) or self.regions.get(within)
        if region := region or self._by_code.get(f"US-{within.upper()}"):
            inside = [place for place in senses if region.regions <= place.regions]
            if inside:
                return usual if any(p.entity == usual for p in inside) else inside[0].entity
            if len(region.regions) > 1 and key not in self._by_state_name:  # Moscow, Maine
                name = f"{usual.name.partition(',')[0]}, {region.entity.name.partition(' (')[0]}"
                return Entity(name_key(name), name, PLACE)
        if key not in self.famous:
            return self.supported(key, regions) or usual
        # Alexandria is in Egypt, unless the article names Virginia and not Egypt.
        near = [p for p in senses if p.population >= LARGE and p.regions <= set(regions)]
        return near[0].entity if near and len(near[0].regions) > 1 else usual

    def state_named(self, key: str) -> Entity | None:
        """The state that Georgia, New York or Washington is when it follows a town's name."""
        state = self._by_state_name.get(key)
        return state.entity if state else None

    def _add_region(self, number: str, name: str, codes: tuple[str, ...]) -> None:
        place = Place(_entity(number, name), frozenset(codes), _FAMOUS)
        self.regions[name_key(name)] = place
        if codes:
            self._by_code[codes[0]] = place

    def _add_cities(self, cities: Iterable[_Row]) -> None:
        namesakes = defaultdict(list)
        for city in cities:
            namesakes[name_key(city.name)].append(city)
        for key, (first, *others) in namesakes.items():
            if (key in self.regions or key in known_names()) and key != "washington":
                continue
            for city in (first, *others):
                region = self._by_code.get(f"US-{city.state}") or self._by_code[city.country]
                name = city.name if city is first else f"{city.name}, {region.entity.name}"
                entity = _entity(city.geonames, name)
                self._senses[key].append(Place(entity, region.regions, int(city.population)))
            rival = int(others[0].population) if others else 0
            enough = _FAMOUS_IN_US if first.country == "US" else _FAMOUS
            if first.kind == "capital" or int(first.population) >= max(enough, _DOMINANCE * rival):
                self.famous[key] = self._senses[key][0]

    def _add_namesakes(self) -> None:
        """Other names of cities, and the three states that share a name with something else."""
        self._by_state_name = {}
        for code in ("US-GA", "US-NY", "US-WA"):
            state = self._by_code[code]
            key = name_key(state.entity.name)
            entity = state.entity._replace(name=f"{state.entity.name} (state)")
            renamed = self._by_state_name[key] = Place(entity, state.regions, state.population)
            self.regions = {k: renamed if p is state else p for k, p in self.regions.items()}
            del self.regions[key]
        country = self._by_code["GE"]
        self._senses["georgia"] = [
            Place(country.entity, frozenset({"GE", "RU", "AM", "AZ", "UA"}), _FAMOUS * 3),
            self._by_state_name["georgia"],
        ]
        for other, key in _CITY_NAMES.items():
            if key in self.famous:
                self._senses[other], self.famous[other] = self._senses[key], self.famous[key]


def _entity(number: str, name: str) -> Entity:
    return Entity(f"geonames:{number}", name, PLACE, (f"https://sws.geonames.org/{number}/",))


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer()
