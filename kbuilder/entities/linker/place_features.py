"""The places that names may mean, with what each name and each place shows by itself."""

from functools import cache

import numpy as np
import polars as pl

from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.entities.dictionary import classes_of, is_ordinary
from kbuilder.entities.entity import ORGANISATION, OTHER, PERSON, PLACE, UNJUDGED
from kbuilder.entities.gazetteer import AREAS, LARGE, Level, Match, gazetteer
from kbuilder.entities.known_names import is_adjective, known_names
from kbuilder.entities.linker.names import ADJECTIVE
from kbuilder.entities.linker.surroundings import surroundings
from kbuilder.entities.mentions import IN_A_BODY
from kbuilder.entities.phrases import LOWER_CASE
from kbuilder.entities.places import places
from kbuilder.entities.spot_tables import flagged
from kbuilder.entities.spotting import DATELINE, LOOSE, PLACED, SPORTING, SURE, TITLED
from kbuilder.text.english import word_set

# The words by which a text calls something a place of these levels
CUES = {
    (Level.TOWN,): word_set("names", "settlements"),
    (Level.REGION, Level.COUNTY): AREAS - {"republic"},
    (Level.COUNTRY,): frozenset({"country", "nation", "republic"}),
}
_LOCAL = ("its county", "its region", "a place in it", "a place near by")
_LOCATING = r"\b(?:[Ii]n|[Ff]rom|near|outside|to)$"
_JOINT = len(", and ")
_HINTS = {
    Level.TOWN: word_set("names", "of_settlements"),
    Level.REGION: word_set("names", "of_areas"),
}
_ENGLISH_SPEAKING = ("US", "GB", "CA", "AU", "NZ", "IE")


class PlaceCandidates:
    """Each array is by candidate. Those of one name are together."""

    def __init__(self, names: pl.DataFrame) -> None:
        table = places()
        self.of = names
        keys = names.select("key", "flags", row=pl.int_range(pl.len())).filter(~flagged(LOWER_CASE))
        called = table.called(keys["key"].unique())
        rows = keys.select("row", "key").join(called, on="key").sort("row", "place")
        self.names: Integers = rows["row"].to_numpy()
        self.places: Integers = rows["place"].to_numpy()
        self.articles: Integers = names["article"].to_numpy()[self.names]
        self._levels = table.levels[self.places]
        self.is_qualified, qualifiers = self._qualifiers()
        # The names that have candidates, and each candidate's row among them
        is_first = np.diff(self.names, prepend=-1) > 0
        asked, ranks = names[self.names[is_first]], np.cumsum(is_first) - 1
        name = _name_features(asked, ranks)
        self.own: Features = {
            **name,
            **self._place_features(name),
            **{f"match: {one.name.lower()}": rows["match"].to_numpy() == one for one in Match},
            **qualifiers,
            **self._cues(asked, ranks),
            **self._listed_with(asked, ranks),
        }

    def in_article(self, chances: Reals) -> Features:
        """With the chances of the round before, for the article's other names."""
        is_dateline = self.of.select(flagged(DATELINE)).to_series().to_numpy()
        articles = self.of["article"].to_numpy()
        around = surroundings(articles, is_dateline, self.names, self.places, chances)
        local = np.maximum.reduce([around[f"article: {relation}"] for relation in _LOCAL])
        return {**self.own, **around, **self.beside_namesakes("article", local)}

    def beside_namesakes(self, kind: str, support: Reals) -> Features:
        """Fame counts for less where a namesake is at home."""
        best = np.zeros(self.of.height)
        np.maximum.at(best, self.names, support)
        behind = best[self.names] - support
        return {
            f"{kind}: a namesake is more at home": behind,
            f"{kind}: a namesake is more at home than a city": behind
            * self.own["place: a city's people"],
            f"{kind}: a namesake is more at home than an area": behind
            * (self._levels <= Level.REGION),
        }

    def _place_features(self, name: Features) -> Features:
        table, levels = places(), self._levels
        facts = table.table["population", "fame", "is_capital"][self.places]
        people = np.log10(facts["population"].to_numpy() + 300) - 4
        is_town, countries = levels == Level.TOWN, table.areas[self.places, Level.COUNTRY]
        is_small = (levels >= Level.COUNTY) & (facts["population"].to_numpy() < LARGE)
        is_english = np.isin(countries, [table.by_code[code] for code in _ENGLISH_SPEAKING])
        with_towns = _pairs(self.names[is_town], table.areas[self.places[is_town], Level.REGION])
        is_region = levels == Level.REGION
        holds_namesake = is_region.copy()
        holds_namesake[is_region] = np.isin(_pairs(self.names, self.places)[is_region], with_towns)
        crowd = facts["population"].to_numpy() + 300.0
        alike = self.names * 2 + is_town  # towns are compared with towns, and areas with areas
        share = crowd / np.bincount(alike, crowd)[alike]
        is_only = np.bincount(self.names)[self.names] == 1
        is_doubted = self.of["kind"].ne(PLACE).to_numpy()[self.names]
        has_city = np.bincount(self.names, is_town & ~is_small)[self.names] > 0
        around_city = holds_namesake & has_city
        return {
            **{f"place: a {one.name.lower()}": levels == one for one in Level},
            "place: a town's people": people * is_town,
            "place: a city's people": np.maximum(people - 1, 0) * is_town,
            "place: a county's people": people * (levels == Level.COUNTY),
            "place: a region's people": (people - 2) * (levels == Level.REGION),
            "place: its share of its namesakes' people": np.log(share).clip(-3),
            "place: the only one": is_only,
            "place: the only one, where English is not spoken": is_only & ~is_english,
            "place: names in other languages": np.log1p(facts["fame"].to_numpy()),
            "place: a capital": facts["is_capital"].to_numpy(),
            "place: English is spoken": is_english & (levels >= Level.COUNTY),
            "place: a region where English is spoken": is_english & (levels == Level.REGION),
            "place: a region around its namesake": holds_namesake,
            "place: small, for a well-known name": is_small
            & (people < 0.3)
            & name["name: a well-known place's"],
            "place: a town, for a fixed name": is_town & name["name: fixed"],
            "place: small, for a name not judged a place": is_small & is_doubted,
            "place: small, for a name with an adjective": (levels > Level.REGION)
            & name["name: with its adjective"],
            "place: small, for a people's name": is_small & name["name: a people's"],
            "place: small, for an ordinary word": is_small & name["name: ordinary words"],
            "place: small, after the": is_small & name["name: after the"],
            "place: a region around a city of its name": around_city,
            "place: a region around a city, after a word like from": around_city
            & name["name: after a word like from"],
            "place: a region around a city, where English is spoken": around_city & is_english,
        }

    def _qualifiers(self) -> tuple[Flags, Features]:
        """Texas, in "Paris, Texas"."""
        table, count = places(), self.of.height
        asked = self.of.select(row=pl.int_range(count), key="within", article="article")
        areas = asked.join(_areas_called(asked["key"].unique()), on="key")
        rows, named = areas["row"].to_numpy(), areas["place"].to_numpy()
        around = table.areas[self.places, :-1]
        around = np.where(around == self.places[:, None], -1, around)
        is_held = np.isin(_pairs(self.names[:, None], around), _pairs(rows, named))
        holds = np.asarray(is_held.any(axis=1))
        widest = np.full(count, Level.TOWN)
        np.minimum.at(widest, rows, np.where(areas["match"] == 0, table.levels[named], Level.TOWN))
        excludes = (widest[self.names] <= Level.REGION) & ~holds
        is_loose = self.of.select(flagged(LOOSE)).to_series().to_numpy()[self.names]
        is_smaller = self._levels > Level.REGION
        holders = _pairs(self.articles[:, None], around)[is_held]
        return holds, {
            "qualifier: holds it": holds,
            "qualifier: is its region or county": np.asarray(
                is_held[:, Level.REGION :].any(axis=1)
            ),
            "qualifier: excludes it": excludes & is_smaller & ~is_loose,
            "qualifier: may exclude it": excludes & is_smaller & is_loose,
            "qualifier: excludes an area": excludes & ~is_smaller & ~is_loose,
            "qualifier: it holds another name": np.isin(
                _pairs(self.articles, self.places), holders
            ),
        }

    def _listed_with(self, asked: pl.DataFrame, ranks: Integers) -> Features:
        """Georgia, in "Armenia, Georgia and Iran" or in "Florida and Georgia"."""
        key, position, article = pl.col("key"), pl.col("position"), pl.col("article")
        level = key.replace_strict(_fixed_levels(), default=None)
        end = position + key.str.len_chars()
        touches = (article == article.shift()) & (position - end.shift() <= _JOINT)
        beside = asked.select(
            before=pl.when(touches).then(level.shift()),
            after=pl.when(touches.shift(-1)).then(level.shift(-1)),
        ).fill_null(-1)
        agrees = (beside.to_numpy()[ranks] == self._levels[:, None]).any(axis=1)
        return {
            "wording: beside another country": agrees & (self._levels == Level.COUNTRY),
            "wording: beside another state": agrees & (self._levels == Level.REGION),
        }

    def _cues(self, asked: pl.DataFrame, ranks: Integers) -> Features:
        """As in "the city of Kano" and "Kano state"."""
        words = asked.select(
            before=pl.col("before").str.to_lowercase().str.extract(r"(\w+)(?: of|,)$"),
            after=pl.col("after").str.to_lowercase().str.extract(r"^(\w+)"),
        )
        agrees = differs = np.zeros(len(self.names), bool)
        for levels, cues in CUES.items():
            told = [*cues, *_HINTS.get(levels[0], ())]
            is_cued = words.select(pl.any_horizontal(pl.all().is_in(told).fill_null(False)))
            cued = is_cued.to_series().to_numpy()[ranks]
            fits = np.isin(self._levels, levels)
            agrees, differs = agrees | (cued & fits), differs | (cued & ~fits)
        return {
            "wording: its kind of place": agrees,
            "wording: its kind of area": agrees & (self._levels < Level.TOWN),
            "wording: another kind of place": differs,
        }


def _name_features(asked: pl.DataFrame, ranks: Integers) -> Features:
    keys = asked["key"].unique()
    traits = pl.DataFrame(
        list(map(_traits, keys)), dict.fromkeys(_TRAITS, pl.Boolean), orient="row"
    )
    kind, is_place = pl.col("kind"), pl.col("kind") == PLACE
    is_after_the = pl.col("before").str.contains(r"\b[Tt]he$")
    is_located = pl.col("before").str.contains(_LOCATING)
    is_before_capital = pl.col("after").str.contains(r"^[A-Z0-9]")
    frame = asked.join(traits.with_columns(keys), on="key", maintain_order="left")
    measures = frame.select(
        *_TRAITS,
        **{
            "name: judged a person": kind == PERSON,
            "name: judged a body or a thing": kind.is_in([ORGANISATION, OTHER]),
            "name: judged no place, nor placed": ~kind.is_in([PLACE, UNJUDGED])
            & (pl.col("within") == "")
            & ~flagged(PLACED),
            "name: not judged": (kind == UNJUDGED) & ~flagged(IN_A_BODY),
            "name: begins a local body's": flagged(IN_A_BODY),
            "name: in the dateline": flagged(DATELINE),
            "name: after a word like in": flagged(PLACED),
            "name: after a title": flagged(TITLED),
            "name: in sport": flagged(SPORTING),
            "name: after the": is_after_the,
            "name: only opens sentences": ~flagged(SURE) & ~flagged(DATELINE),
            "name: before a capital": is_before_capital,
            "name: between the and a capital": is_after_the & is_before_capital,
            "name: after a capital": pl.col("before").str.contains(r"\b[A-Z][a-z]+$")
            & ~is_after_the
            & ~is_located,
            "name: before a comma and a name": (pl.col("within") != "") & ~flagged(LOOSE),
            "name: after a word like from": is_located,
            "name: with its adjective": flagged(ADJECTIVE),
            "name: ordinary, and not judged a place": pl.col(_TRAITS[0]) & ~is_place,
        },
    )
    return {column.name: column.to_numpy()[ranks] for column in measures}


_TRAITS = (
    "name: ordinary words",
    "name: a first name",
    "name: a well-known place's",
    "name: fixed",
    "name: several words",
    "name: short",
    "name: a people's",
)


def _traits(key: str) -> tuple[bool, ...]:
    classes = classes_of(key)
    return (
        all(map(is_ordinary, key.split())),
        "Given" in classes,
        "Place" in classes,
        key in known_names(),
        " " in key,
        len(key) < 4,
        "People" in classes,
    )


def _areas_called(keys: pl.Series) -> pl.DataFrame:
    table = places()
    called = table.called(key for key in keys if not is_adjective(key))
    is_area = table.levels[called["place"].to_numpy()] < Level.TOWN
    return pl.concat([called.filter(is_area), _postal_codes()])


@cache
def _fixed_levels() -> dict[str, int]:
    """By the name of a country or a state."""
    regions = gazetteer().regions.items()
    levels = {1: Level.COUNTRY.value, 2: Level.REGION.value}  # by the number of its codes
    return {key: levels[len(one.regions)] for key, one in regions if one.regions}


@cache
def _postal_codes() -> pl.DataFrame:
    """Of states and provinces, as in "Paris, TX"."""
    codes = places().by_code.items()
    rows = [(c[3:].lower(), p, 0) for c, p in codes if c.startswith(("US-", "CA-", "AU-"))]
    return pl.DataFrame(rows, places().names.schema, orient="row")


def _pairs(first: Integers, second: Integers) -> Integers:
    """One number for each pair of a row and a place."""
    return np.asarray((first << 24) + second + 1)
