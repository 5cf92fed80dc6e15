"""The shipped table of GeoNames places, down to towns of 500 people. A place is one of its rows."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers, Reals
from kbuilder.core.frames import among
from kbuilder.entities.gazetteer import PLACES, Level, Match, bare
from kbuilder.entities.known_names import known_names
from kbuilder.text.folding import name_key

NOWHERE = -1
EARTH_RADIUS = 6371  # km
GEONAMES_IRI = r"^https?://(?:sws|www)\.geonames\.org/(\d{1,9})(?:/|$)"


class Places:
    def __init__(self) -> None:
        table = pl.read_parquet(PLACES).with_columns(
            pl.col("latitude", "longitude") / 1000, place=pl.int_range(pl.len())
        )
        self.table = table.drop("keys", "matches")
        self.numbers: Integers = table["geonames"].to_numpy().astype(np.int64)
        self._by_number = np.argsort(self.numbers)
        self.levels: Integers = table["level"].to_numpy().astype(np.int64)
        self.points = points_of(table)
        # Places × levels: what contains each place, and at its own level itself
        self.areas: Integers = np.full((table.height, len(Level)), NOWHERE)
        parents = self.numbered(table["parent"].fill_null(0).to_numpy())
        for level in Level:
            own = np.flatnonzero(self.levels == level)
            self.areas[own] = self.areas[parents[own]] if level else NOWHERE
            self.areas[own, level] = own
        self.by_code: dict[str, int] = dict(table["code", "place"].drop_nulls().rows())
        known = [
            (key, self.by_code[one.code], Match.OWN.value)
            for key, one in known_names().items()
            if one.code and not one.adjective
        ]
        names = table.select(key="keys", place="place", match="matches").explode("key", "match")
        self.names = pl.concat(
            [names.drop_nulls(), pl.DataFrame(known, names.schema, orient="row")]
        )

    def numbered(self, numbers: Integers) -> Integers:
        """The places that have these GeoNames ids, or NOWHERE."""
        at = np.searchsorted(self.numbers, numbers, sorter=self._by_number)
        places = self._by_number[np.minimum(at, len(self.numbers) - 1)]
        return np.where(self.numbers[places] == numbers, places, NOWHERE)

    def called(self, keys: Iterable[str]) -> pl.DataFrame:
        """Frame[key, place, match] of the places that each key may mean."""
        asked = pl.DataFrame(
            [(key, bare(key)) for key in keys], {"key": pl.String, "bare": pl.String}, orient="row"
        )
        names = self.names.filter(among(pl.col("key"), pl.concat([asked["key"], asked["bare"]])))
        reworded = (
            names.rename({"key": "bare"})
            .join(asked.filter(pl.col("key") != pl.col("bare")), on="bare")
            .select("key", "place", match=pl.lit(Match.REWORDED.value, pl.Int8))
        )
        is_area = np.isin(self.levels[reworded["place"].to_numpy()], (Level.REGION, Level.COUNTY))
        direct = names.join(asked, on="key", how="semi")
        found = pl.concat(
            [direct.filter(pl.col("match") != Match.REWORDED), reworded.filter(is_area)]
        )
        return found.group_by("key", "place").min()

    def iri(self, place: int) -> str:
        return f"https://sws.geonames.org/{self.numbers[place]}/"

    def name(self, place: int) -> str:
        return str(self.table["name"][int(place)])

    def described(self, iris: Iterable[str]) -> dict[str, Any]:
        """An entity's columns, if one of its IRIs is that of a place.

        >>> places().described(["https://sws.geonames.org/4717560/"])["description"]
        'town in Texas, United States'
        """
        numbers = [number for iri in iris if (number := geonames_id(iri))]
        known = [place for place in self.numbered(np.array(numbers, np.int64)) if place >= 0]
        if not known:
            return {}
        row, areas = self.table.row(known[0], named=True), self.areas[known[0]].tolist()
        around = [area for area in reversed(areas[: row["level"]]) if area != NOWHERE]
        names, country = list(map(self.name, around)), areas[Level.COUNTRY]
        # A region that is named after the place would tell nothing.
        wider = [name for name in names[-3:-1] if name_key(row["name"]) not in name_key(name)]
        where = ", ".join(wider or names[-2:-1] or names)
        return {
            "description": f"{row['type']} in {where}" if where else row["type"],
            "latitude": row["latitude"],
            "longitude": row["longitude"],
            "country": None if country == NOWHERE else self.name(country),
            "regions": names,
            "region_iris": list(map(self.iri, around)),
        }


def geonames_id(iri: str) -> int | None:
    return int(found[1]) if (found := re.match(GEONAMES_IRI, iri)) else None


def points_of(frame: pl.DataFrame) -> Reals:
    """Latitudes and longitudes as points in space, in km. NaN for those that are not known."""
    north, east = (np.radians(frame[axis].to_numpy()) for axis in ("latitude", "longitude"))
    axes = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
    return np.asarray(EARTH_RADIUS * np.column_stack(axes))


@cache
def places() -> Places:
    return Places()
