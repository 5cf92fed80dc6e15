"""The linker's input: a row for each thing that an article names, however many ways it names it."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from kbuilder.core.frames import among, beside, each, mapped
from kbuilder.entities.entity import ENTITY_COLUMNS, PERSON, PLACE, UNJUDGED
from kbuilder.entities.known_names import known_names
from kbuilder.entities.mentions import Numbered, resolve_names
from kbuilder.entities.phrases import LOWER_CASE
from kbuilder.entities.spelling import first_word, is_initials, is_phrase
from kbuilder.entities.spot_tables import Spotted, flagged
from kbuilder.entities.spotting import DATELINE, LOOSE, SURE
from kbuilder.text.english import GENERIC
from kbuilder.text.folding import name_key

ADJECTIVE = "a"  # a flag, besides those of spots: Lebanese is among its forms

# An article's rows are together, in the order of its text.
NAMES = {
    "article": pl.Int64(),  # a row of the batch's articles
    "entity": pl.Int64(),  # a row of its entities
    "key": pl.String(),  # of that entity's name
    "kind": pl.String(),
    "position": pl.Int64(),
    **dict.fromkeys(("flags", "within", "before", "after"), pl.String()),
}

_KEY, _SPELLING, _LONGER, _ENTITY = map(pl.col, ("key", "spelling", "longer", "entity"))


class Batch(NamedTuple):
    names: pl.DataFrame  # NAMES
    # row (of the names), key, spelling, positions, is_variant, and is_telling: unlike a surname,
    # it can be looked up by itself
    forms: pl.DataFrame
    entities: pl.DataFrame  # ENTITY_COLUMNS


def read_names(spotted: Spotted, lexicon: pl.DataFrame, common: Collection[str]) -> Batch:
    """`lexicon` has at least the meanings of `spotted.keys()`."""
    meanings = Numbered(lexicon)
    # In lower case, turkey is not what the lexicon knows by that key.
    words = spotted.spots.filter(flagged(LOWER_CASE))
    spots = resolve_names(
        spotted._replace(spots=spotted.spots.filter(~flagged(LOWER_CASE))), meanings
    )
    stands_alone = flagged(SURE) & ~_LONGER.str.ends_with(" " + _KEY)
    spots = pl.concat([words, spots.filter(_ENTITY.is_not_null() | stands_alone)], how="diagonal")
    identity = pl.when(flagged(LOWER_CASE)).then(f"{LOWER_CASE}:" + _KEY).otherwise(_KEY)
    spots, entities = _with_new(spots, meanings.entities, identity, _SPELLING, UNJUDGED)
    datelines, entities = _with_new(
        _datelines(spotted.spots, meanings), entities, _KEY, _KEY, PLACE
    )
    keys = mapped(entities["name"], name_key, pl.String)
    spots = pl.concat([spots, _as_named(datelines, spots, keys)], how="diagonal")
    spots = spots.with_columns(
        name=entities["name"].gather(spots["entity"]), kind=entities["kind"].gather(spots["entity"])
    )
    names = _names(spots)
    rows = names.select("article", "entity", row=pl.int_range(pl.len()))
    forms = spots.filter(_KEY != "").join(rows, ["article", "entity"], maintain_order="left")
    names = names.with_columns(key=keys.gather(names["entity"])).select(*NAMES)
    return Batch(names, _forms(forms, common), entities)


def _with_new(
    spots: pl.DataFrame, entities: pl.DataFrame, identity: pl.Expr, name: pl.Expr, kind: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give each spot that has no entity one like this."""
    rows = spots["entity"].is_null().arg_true()
    own = (
        spots[rows]
        .select(identity=identity, name=name)
        .with_columns(kind=pl.lit(kind), same_as=pl.lit(""))
    )
    new = own.unique(maintain_order=True).join(
        entities, ENTITY_COLUMNS, "anti", maintain_order="left"
    )
    entities = pl.concat([entities, new])
    numbers = entities.with_columns(entity=pl.int_range(pl.len()))
    found = own.join(numbers, ENTITY_COLUMNS, maintain_order="left")["entity"]
    return spots.with_columns(spots["entity"].clone().scatter(rows, found)), entities


def _datelines(spots: pl.DataFrame, meanings: Numbered) -> pl.DataFrame:
    """Each dateline's place, and then its region."""
    places = spots.filter(flags=DATELINE)
    regions = places.filter(pl.col("within") != "").with_columns(
        spelling="within", within=pl.lit("")
    )
    rows = pl.concat([places, regions])
    keys = each(rows["spelling"], name_key, pl.String)
    return rows.with_columns(key=keys, entity=beside(keys, meanings.fixed)["entity"])


def _as_named(datelines: pl.DataFrame, spots: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """A dateline is no mention, but it means what its article calls by that name."""
    named = spots.join(datelines, on="article", how="semi", maintain_order="left")
    named = named.select("article", key=keys.gather(named["entity"]), named="entity")
    named = named.unique(maintain_order=True).unique(["article", "key"], keep="last")
    rows = datelines.with_columns(key=keys.gather(datelines["entity"]))
    rows = rows.join(named, ["article", "key"], "left", maintain_order="left")
    return rows.with_columns(key=pl.lit(""), entity=pl.coalesce("named", "entity")).drop("named")


def _names(spots: pl.DataFrame) -> pl.DataFrame:
    """A name has its first spot's context, its clearest qualifier, and the flags of all."""
    adjectives = [key for key, known in known_names().items() if known.adjective]
    at, count = pl.int_range(pl.len()), spots.height
    unclear = 2 * (pl.col("within") == "") + flagged(LOOSE)
    flags = pl.col("flags").str.replace(LOOSE, "", literal=True)
    groups = (
        spots.select(
            "article",
            "entity",
            at=at,
            qualified=at + count * unclear.cast(pl.Int64),
            flags=pl.when(among(_KEY, adjectives)).then(flags + ADJECTIVE).otherwise(flags),
        )
        .group_by("article", "entity")
        .agg(pl.min("at", "qualified"), "flags")
        .with_columns(pl.col("flags").list.join(""))
    )
    qualified = spots["within", "flags"][groups["qualified"] % max(count, 1)]
    is_loose = qualified["flags"].str.contains(LOOSE, literal=True)
    first = spots["article", "entity", "kind", "position", "before", "after"][groups["at"]]
    return first.with_columns(
        groups["at"],
        qualified["within"],
        flags=pl.when(is_loose).then(groups["flags"] + LOOSE).otherwise(groups["flags"]),
    ).sort("article", "position", "at")


def _forms(spots: pl.DataFrame, common: Collection[str]) -> pl.DataFrame:
    is_person, is_the_name = pl.col("kind") == PERSON, pl.col("name") == _SPELLING
    is_part = ((_LONGER != "") | is_person) & ~is_phrase(_KEY)
    # Court and Joe refer to an entity, but are no names of it.
    is_opening = ~flagged(SURE) & is_phrase(_KEY) & among(first_word(_KEY), common)
    is_described = _SPELLING.str.ends_with(" " + pl.col("name")) | _LONGER.str.starts_with(
        _KEY + " "
    )
    return spots.select(
        "row",
        "key",
        "spelling",
        "positions",
        is_variant=is_the_name | ~(among(_KEY, GENERIC) | is_opening | (is_person & is_described)),
        is_telling=~is_part | is_the_name | is_initials(_SPELLING),
    )
