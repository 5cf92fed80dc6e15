"""Lists of entities to learn from, each with the true entry of the names that it bears on.

Users' lists say more or less of their entries, and may lack the right one. So each list here is
used several times, with other columns and entries left out.
"""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from fitting.corpora import LABELS
from kbuilder.core.corpus import Integers, Reals
from kbuilder.entities.entity import KINDS, PLACE, UNJUDGED, Entity
from kbuilder.entities.gazetteer import Level
from kbuilder.entities.known_names import known_names
from kbuilder.entities.linker.choice import NONE
from kbuilder.entities.listed import Lists, name_keys
from kbuilder.entities.places import places
from kbuilder.store.schema import LISTED
from kbuilder.text.folding import name_key

UNKNOWN = -2
LISTED_PEOPLE = 20_000  # from which a namesake is in a list of places
OFFICES = (
    "President",
    "Prime Minister",
    "Parliament",
    "Senate",
    "Supreme Court",
    "Foreign Ministry",
    "Air Force",
)
LISTED_NATION = 10_000_000  # people, from which a country's offices are in the list
OWN_SHARE = 0.03
# That an entry has another kind than the tagger gives, any kind, another label, and a description
OWN_CHANCES = np.array([0.1, 0.5, 0.35, 0.3])
UNLISTED_WEIGHT = (
    0.5  # these lists are short, and lack the right namesake more often than users' do
)


class Lesson(NamedTuple):
    entries: pl.DataFrame  # of LISTED. An identity is a number.
    truth: Integers  # by name: an identity, NONE or UNKNOWN
    weights: Reals  # by name


def as_lists(entries: pl.DataFrame) -> Lists:
    return Lists([entries], lambda ids: entries.filter(pl.col("id").is_in(ids)))


def namesakes() -> pl.DataFrame:
    table = pl.read_csv(LABELS / "namesakes.tsv", separator="\t", quote_char=None)
    return _entries(
        {
            **row,
            "variants": (row["variants"] or "").split("|") if row["variants"] else [],
            "start_date": row["start"] and date(row["start"], 1, 1),
            "end_date": row["end"] and date(row["end"], 12, 31),
        }
        for row in table.to_dicts()
    )


def of_places(keys: pl.Series, truth: Integers, weights: Reals) -> Lesson:
    """The places that names are known to be, with their larger namesakes."""
    table, true = places(), set(truth[truth >= 0].tolist())
    called = table.called(keys.filter(truth != UNKNOWN).unique()).filter(match=0)
    rows = []
    for place, names in called.group_by("place").agg(pl.col("key").sort()).sort("place").rows():
        row = table.table.row(place, named=True)
        if place in true or row["population"] >= LISTED_PEOPLE:
            links = round(row["population"] ** 0.3 * (1 + row["is_capital"]))
            own = {"number": place, "name": row["name"], "kind": PLACE, "prominence": links}
            variants = {"variants": [key.title() for key in names]}
            rows.append(table.described([table.iri(place)]) | own | variants)
    return Lesson(_entries(rows), truth, weights)


def of_own_names(entities: list[Entity], numbers: Integers, weights: Reals) -> Lesson:
    """Some of the names in the news. A list may have each under another label, and describe it."""
    random, rows = np.random.default_rng(0), []
    judged = [at for at, one in enumerate(entities) if one.kind not in (UNJUDGED, PLACE)]
    by_name = {entities[at].name.lower(): at for at in judged if random.random() < OWN_SHARE}
    descriptions = namesakes()["description"].to_list()
    for at in by_name.values():
        name, kind = entities[at].name, entities[at].kind
        is_misjudged, has_kind, is_renamed, is_described = random.random(4) < OWN_CHANCES
        kind = str(random.choice(KINDS)) if is_misjudged else kind
        label = f"{entities[random.choice(judged)].name} {at}" if is_renamed else name
        description = descriptions[random.integers(len(descriptions))] if is_described else None
        own = {"name": label, "variants": [name], "kind": kind * bool(has_kind)}
        rows.append(own | {"number": at, "description": description})
    truth = np.where(np.isin(numbers, list(by_name.values())), numbers, UNKNOWN)
    return Lesson(_entries(rows), truth, weights)


def with_stray_aliases(entities: list[Entity], names: pl.DataFrame, weights: Reals) -> Lesson:
    """A list made from the texts of links, where a name was once linked to something related."""
    numbers = names["entity"].to_numpy()
    uses, random = np.bincount(numbers), np.random.default_rng(0)
    judged = names.filter(~pl.col("kind").is_in([UNJUDGED, PLACE]))
    pairs = judged.select(
        "article", "entity", "key", other=pl.col("entity").shift().over("article")
    )
    pairs = pairs.drop_nulls().unique("key", keep="first", maintain_order=True)
    pairs = pairs.filter(random.random(pairs.height) < OWN_SHARE)
    aliases: dict[int, list[str]] = {at: [] for at in pairs["entity"]}
    for at, other in pairs["entity", "other"].rows():
        aliases.setdefault(other, []).append(entities[at].name)
    rows = (
        {"number": at, "name": entities[at].name, "variants": own, "prominence": int(uses[at])}
        for at, own in aliases.items()
    )
    truth = np.where(np.isin(numbers, pairs["entity"]), numbers, UNKNOWN)
    return Lesson(_entries(rows), truth, weights / np.sqrt(uses[numbers]))


def of_offices(names: pl.DataFrame, located: Integers, weights: Reals) -> Lesson:
    """What every country has. "French" before one tells which, as does a lone country."""
    table = places()
    countries = np.flatnonzero(table.levels == Level.COUNTRY)
    people = table.table["population"].to_numpy()
    rows = (
        {
            "number": int(country) * len(OFFICES) + at,
            "name": f"{office} of {table.name(country)}",
            "variants": [office],
            "prominence": round((people[country] / 1e5) ** 0.5),
        }
        for at, office in enumerate(OFFICES)
        for country in countries[people[countries] > LISTED_NATION]
    )
    country, area = pl.col("country"), pl.col("area")
    found = names.with_columns(
        country=pl.Series(np.where(located >= 0, table.areas[located, Level.COUNTRY], NONE)),
        area=pl.Series(np.where(located >= 0, table.levels[located], NONE)),
        office=pl.col("key").replace_strict(
            {name_key(one): at for at, one in enumerate(OFFICES)}, default=None
        ),
    ).with_columns(country.replace(NONE, None))
    last_word = name_keys(pl.col("before").str.extract(r"(\S+?)(?:['’]s)?$"))
    codes = {
        key: table.by_code[one.code] for key, one in known_names().items() if len(one.code) == 2
    }
    is_lone = (country.drop_nulls().n_unique() == 1) & ~(area == Level.REGION).any()
    told = pl.coalesce(
        last_word.replace_strict(codes, default=None),
        pl.when(is_lone).then(country.max()).over("article"),
    )
    truth = found.select((told * len(OFFICES) + pl.col("office")).fill_null(UNKNOWN)).to_series()
    entries = _entries(rows)
    is_listed = truth.is_in(entries["identity"].cast(pl.Int64).implode()) | (truth == UNKNOWN)
    return Lesson(entries, np.where(is_listed, truth, NONE), weights)


def versions(lesson: Lesson) -> Iterator[Lesson]:
    entries, random = lesson.entries, np.random.default_rng(0)
    numbers = entries["identity"].cast(pl.Int64).to_numpy()
    prominence, description = pl.col("prominence"), pl.col("description")
    unplaced = entries.with_columns(latitude=None, longitude=None)
    untold = unplaced.with_columns(kind=pl.lit(""), start_date=None, end_date=None)
    # As an archive has them: about how often each is in the news, and a word or two on the lesser
    seen = lesson.truth[(lesson.truth >= 0) & (lesson.weights > 0)]
    uses = np.bincount(seen, minlength=numbers.max() + 1)[numbers] + random.random(len(numbers))
    counted = untold.with_columns(prominence=5 * uses * random.lognormal(0, 1, len(numbers)))
    is_lesser = prominence < prominence.max().over("name")
    brief = pl.when(is_lesser).then(description.str.extract(r"(\w+(?: \w+)?)$"))
    versions = (
        (entries, 0.25),
        (counted.with_columns(description=brief), 0.4),
        (unplaced.with_columns(prominence=None), 0.15),
        (untold.with_columns(description=None), 0.1),
        (entries.filter(random.random(entries.height) < 0.7), 0.1),
    )
    for rows, share in versions:
        is_gone = (lesson.truth >= 0) & ~np.isin(lesson.truth, rows["identity"].cast(pl.Int64))
        truth = np.where(is_gone, NONE, lesson.truth)
        weights = share * lesson.weights * np.where(truth == NONE, UNLISTED_WEIGHT, 1)
        yield Lesson(LISTED.conform(rows), truth, weights)


def _entries(rows: Iterator[dict] | list[dict]) -> pl.DataFrame:
    blank = {"list": "", "variants": [], "same_as": [], "kind": ""}
    return LISTED.frame(
        blank | row | {"id": str(row["number"]), "identity": str(row["number"])} for row in rows
    )
