"""Made-up local newspapers, as the linker sees them: only the places that their articles name.

The labelled corpora are national and world news, which seldom leave a small town unexplained. Here
an outlet has a home town, and writes of it, of its neighbours, and now and then of the wider world.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.entities.entity import ORGANISATION, PERSON, PLACE, UNJUDGED
from kbuilder.entities.gazetteer import Level
from kbuilder.entities.linker.choice import NONE
from kbuilder.entities.linker.names import NAMES
from kbuilder.entities.places import places
from kbuilder.entities.spotting import DATELINE, PLACED, SURE, TITLED
from kbuilder.text.folding import name_key

COUNTRIES = {"US": 0.7, "GB": 0.1, "CA": 0.07, "AU": 0.07, "IN": 0.03, "IE": 0.03}
# What a name is, how often, and how often its state follows it
SUBJECTS = {
    "home": (0.15, 0.03),
    "neighbour": (0.22, 0.06),
    "surname": (0.05, 0),  # of someone who is called as a town is
    "hamlet": (0.07, 0.06),  # too small for the table, which has only its namesakes
    "county": (0.10, 0.03),
    "state": (0.12, 0),
    "town in the state": (0.08, 0.08),
    "other state": (0.06, 0),
    "town elsewhere": (0.03, 0.9),
    "city elsewhere": (0.05, 0.2),
    "country": (0.05, 0),
    "city abroad": (0.02, 0.3),
}
KINDS = {PLACE: 0.84, UNJUDGED: 0.06, PERSON: 0.05, ORGANISATION: 0.05}
NAMED_AFTER = 0.25  # share of outlets whose home has a famous namesake: these teach the most
NEIGHBOURHOOD = 25  # km, over which interest falls to a third
WITH_DATELINE = 0.25


def local_news(outlets: int) -> tuple[pl.DataFrame, Integers, Integers]:
    """NAMES, each article's outlet, and each name's true place."""
    random, rows, sources = np.random.default_rng(0), [], []
    countries = {code: _Country(code) for code in COUNTRIES}
    for outlet in range(outlets):
        country = countries[random.choice(list(COUNTRIES), p=list(COUNTRIES.values()))]
        interests = country.interests(random)
        for _ in range(random.choice([1, 1, 1, 1, 1, 1, 2, 2, 4, 8, 24])):
            rows += [(len(sources), *name) for name in _article(interests, random)]
            sources.append(outlet)
    names = pl.DataFrame(rows, NAMES | {"truth": pl.Int64()}, orient="row")
    return names.drop("truth"), np.array(sources), names["truth"].to_numpy()


class _Pool:
    def __init__(self, members: Integers, weights: Any = 1.0) -> None:
        self.members = members
        self._sums = np.cumsum(np.broadcast_to(weights, len(members)))

    def draw(self, random: np.random.Generator) -> int:
        return int(self.members[np.searchsorted(self._sums, random.random() * self._sums[-1])])


class _Country:
    def __init__(self, code: str) -> None:
        table = places()
        self._people = table.table["population"].to_numpy() + 500.0
        is_inside = table.areas[:, Level.COUNTRY] == table.by_code[code]
        is_town, is_city = table.levels == Level.TOWN, self._people > 200_000
        self._towns = np.flatnonzero(is_inside & is_town & (table.areas[:, Level.REGION] >= 0))
        is_capital = table.table["is_capital"].to_numpy()
        names = table.table["name"]
        has_namesake = names.is_in(names.filter(self._people > 500_000).implode()).to_numpy()
        self._named_after = self._pool(self._towns[(has_namesake & ~is_city)[self._towns]], 0.7)
        self._wider = {
            "hamlet": self._pool(self._towns, -0.2),
            "other state": self._pool(
                np.flatnonzero(is_inside & (table.levels == Level.REGION)), 0.6
            ),
            "town elsewhere": self._pool(self._towns, 0.7),
            "city elsewhere": self._pool(np.flatnonzero(is_inside & is_town & is_city), 1),
            "country": self._pool(np.flatnonzero(table.levels == Level.COUNTRY), 0.6),
            "city abroad": self._pool(np.flatnonzero(is_capital), 1),
        }

    def interests(self, random: np.random.Generator) -> dict[str, _Pool]:
        table, towns = places(), self._towns
        homes = (
            self._named_after if random.random() < NAMED_AFTER else self._wider["town elsewhere"]
        )
        home = homes.draw(random)
        apart = np.linalg.norm(table.points[towns] - table.points[home], axis=1)
        state = table.areas[home, Level.REGION]
        is_in_state = table.areas[towns, Level.REGION] == state
        pull = self._people[towns] ** 0.5 * np.exp(-apart / NEIGHBOURHOOD) * (0.3 + is_in_state)
        counties = table.areas[towns, Level.COUNTY]
        return self._wider | {
            "home": _Pool(np.array([home])),
            "neighbour": _Pool(towns, pull),
            "county": _Pool(np.where(counties >= 0, counties, towns), pull),
            "surname": self._pool(towns[is_in_state], 0),
            "state": _Pool(np.array([state])),
            "town in the state": self._pool(towns[is_in_state], 1),
        }

    def _pool(self, members: Integers, power: float) -> _Pool:
        return _Pool(members, self._people[members] ** power)


def _article(interests: dict[str, _Pool], random: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    table, seen = places(), set()
    shares = [share for share, _ in SUBJECTS.values()]
    for subject in random.choice(list(SUBJECTS), random.integers(1, 9), p=shares):
        place, is_hamlet = interests[subject].draw(random), subject == "hamlet"
        key, state = name_key(table.name(place)), interests["state"].members[0]
        if key in seen or (is_hamlet and table.areas[place, Level.REGION] == state):
            continue
        if subject == "surname":
            flags = SURE + TITLED * (random.random() < 0.4)
            yield 0, key, PERSON, len(seen), flags, "", "", "", NONE
            seen.add(key)
            continue
        is_small = table.levels[place] >= Level.COUNTY
        is_dateline = (
            not seen and table.levels[place] == Level.TOWN and random.random() < WITH_DATELINE
        )
        flags = SURE + PLACED * (random.random() < 0.5) + DATELINE * bool(is_dateline)
        kind = random.choice(list(KINDS), p=list(KINDS.values())) if is_small else PLACE
        around = table.areas[place, Level.COUNTRY if subject == "city abroad" else Level.REGION]
        around = state if is_hamlet else around
        is_qualified = random.random() < SUBJECTS[subject][1] + 0.2 * is_dateline
        within = name_key(table.name(around)) if is_qualified else ""
        yield 0, key, str(kind), len(seen), flags, within, "", "", NONE if is_hamlet else place
        seen.add(key)
        if within and within not in seen:
            yield 0, within, PLACE, len(seen), SURE, "", "", "", int(around)
            seen.add(within)
