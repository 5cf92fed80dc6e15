"""Where the entries of a list are: the GeoNames place that each is, and the areas that it is of."""

import re
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.entities.entity import PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.linker.choice import NONE, SURE_OF_A_PLACE, chosen
from kbuilder.entities.linker.names import NAMES
from kbuilder.entities.linker.place_features import CUES, PlaceCandidates
from kbuilder.entities.linker.rounds import in_articles
from kbuilder.entities.listed import name_keys
from kbuilder.entities.places import GEONAMES_IRI, places, points_of
from kbuilder.text.folding import name_key

_REACH = np.array([3000, 1500, 600, 100, 30])  # km, by level, between two sources' coordinates
_CUE = rf"\b({'|'.join(sorted(frozenset().union(*CUES.values())))})\b"
# A description opens with what the thing is: "large city in", and not "mayor of a city".
_CALLED_A_PLACE = rf"^(?:[^ ]+ ){{0,3}}?{_CUE}(?:$|,| (?:in|of|on|and|with)\b)"
_CAPITALISED = re.compile(r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*)*")


def places_of(entries: pl.DataFrame) -> Integers:
    """The place that each entry is, or NONE. Without a GeoNames IRI, it is linked like a name."""
    table = places()
    numbers = pl.col("same_as").list.eval(pl.element().str.extract(GEONAMES_IRI).cast(pl.Int64))
    given = entries.select(numbers.list.drop_nulls().list.first().fill_null(0)).to_series()
    rows = entries.with_columns(
        entry=pl.int_range(pl.len()),
        given=given > 0,
        place=np.maximum(table.numbered(given.to_numpy()), NONE),
    )
    description = pl.col("description").str.to_lowercase()
    cue = description.str.extract(_CALLED_A_PLACE).alias("cue")
    is_untold = (pl.col("kind") == "") & (description.is_null() | pl.col("cue").is_not_null())
    has_point = (pl.col("kind") == "") & pl.col("latitude").is_not_null()
    asked = rows.with_columns(cue).filter(
        ~pl.col("given"), (pl.col("kind") == PLACE) | is_untold | has_point
    )
    rows = rows.with_columns(rows["place"].clone().scatter(asked["entry"], _linked(asked)))
    # Of several entries that seem to be one place, only a far more prominent one is.
    prominence = pl.col("prominence").fill_null(0) + 1
    is_first = 3 * prominence > 2 * prominence.sum().over("place")
    is_kept = pl.col("given") | (is_first & ~pl.col("given").any().over("place"))
    return rows.select(pl.when(is_kept).then("place").otherwise(NONE)).to_series().to_numpy()


def _linked(entries: pl.DataFrame) -> Integers:
    """Each entry is read as an article that has its label and the names in its description."""
    rows: list[tuple[Any, ...]] = []
    for entry, (label, description, cue) in enumerate(entries["name", "description", "cue"].rows()):
        name, *around = re.split(r", | \(", label)
        keys = list(map(name_key, [*around, *_CAPITALISED.findall(description or "")]))
        keys = [name_key(known.name) if (known := known_names().get(k)) else k for k in keys]
        others = [key for key in dict.fromkeys(keys) if key != name_key(name)]
        within = others[0] if around and others else ""
        rows.append((entry, 0, name_key(name), PLACE, 0, "", within, f"{cue or ''} of", ""))
        rows += [(entry, 1, key, PLACE, at, "", "", "", "") for at, key in enumerate(others, 1)]
    names = pl.DataFrame(rows, NAMES, orient="row")
    found = PlaceCandidates(names)
    chances, table = in_articles(found), places()
    apart = np.linalg.norm(points_of(entries)[found.articles] - table.points[found.places], axis=1)
    # Coordinates rule out the others, and with them a place that the table lacks.
    there = chances * (apart < _REACH[table.levels[found.places]])
    shares = there / np.maximum(np.bincount(found.names, there)[found.names], 1e-12)
    chances = np.where(np.isnan(apart), chances, shares)
    choices = chosen(found.places, found.names, chances >= SURE_OF_A_PLACE, names.height)
    return np.asarray(choices[names["position"].to_numpy() == 0])


def areas_named(texts: pl.Series) -> pl.DataFrame:
    """Frame[text, key, area] of the countries and states in texts that `padded` has made."""
    areas = _areas()
    keys = texts.str.extract_many(areas["key"].implode(), overlapping=True)
    found = pl.DataFrame({"text": texts, "key": keys}).explode("key").join(areas, on="key")
    return found.unique()


def padded(text: pl.Expr) -> pl.Expr:
    return " " + name_keys(text.fill_null("")) + " "


@cache
def _areas() -> pl.DataFrame:
    table = places()
    regions = gazetteer().regions.items()
    rows = [
        (f" {k} ", table.by_code[max(one.regions, key=len)]) for k, one in regions if one.regions
    ]
    return pl.DataFrame(rows, {"key": pl.String, "area": pl.Int64}, orient="row")
