"""What each name means in a corpus, wherever an article does not say otherwise.

A lexicon is a frame of LEXICON, sorted by key. The entity's columns are null if a name means none.
"""

from collections.abc import Collection
from functools import cache

import polars as pl

from kbuilder.core.frames import among, beside, rows_with
from kbuilder.entities.census import Census
from kbuilder.entities.entity import ENTITY_COLUMNS, LEXICON, PLACE, Reach
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.kind_features import NO_NAME
from kbuilder.entities.kinds import Tag, find_kinds, second_kinds
from kbuilder.entities.known_names import known_names
from kbuilder.entities.spelling import is_phrase
from kbuilder.entities.variants import group_names
from kbuilder.text.folding import name_key

_KEY, _KIND, _IDENTITY = pl.col("key"), pl.col("kind"), pl.col("identity")


def make_lexicon(
    census: Census, settled: pl.DataFrame, common: Collection[str], tag: Tag
) -> pl.DataFrame:
    """The meanings of the census's names. Those in `settled` stay, and new names may join them."""
    kinds = find_kinds(census, settled.select("key", _KIND.fill_null(NO_NAME)), common, tag)
    names = census.names.with_columns(kind=kinds)
    lexicon = _of_groups(group_names(census, kinds, common), names, settled, common)
    seconds = second_kinds(names.join(settled, on="key", how="anti"), census, tag)
    # An ordinary word that only ever opened sentences may yet turn up as a name.
    refused = names.filter(_KIND.is_not_null(), pl.col("sure") > 0).select(
        "key", reach=Reach.MID_SENTENCE
    )
    return overlaid(refused, _with_seconds(lexicon, seconds, names), settled)


def overlaid(*layers: pl.DataFrame) -> pl.DataFrame:
    """One lexicon, in which each key means what the last of these says."""
    rows = pl.concat([pl.DataFrame(schema=LEXICON), *layers], how="diagonal_relaxed").cast(
        pl.Schema(LEXICON)
    )
    return rows.filter(_KEY.is_last_distinct()).sort("key").rechunk()


@cache
def fixed_meanings() -> pl.DataFrame:
    """The lexicon of the names that are the same in every corpus."""
    known = {key: (one.name, one.kind) for key, one in known_names().items() if one.kind}
    known |= {key: (region.name, PLACE) for key, region in gazetteer().regions.items()}
    rows = [
        (key, name_key(name), name, kind, "", int(Reach.HEADLINES))
        for key, (name, kind) in known.items()
    ]
    return pl.DataFrame(rows, LEXICON, orient="row").sort("key")


def _of_groups(
    groups: pl.DataFrame, names: pl.DataFrame, settled: pl.DataFrame, common: Collection[str]
) -> pl.DataFrame:
    fixed = fixed_meanings()
    groups = groups.hstack(
        beside(groups["key"], names["key", "articles", "sure", "spelling", "kind"])
    )
    groups = groups.with_columns(is_fixed=among(_KEY, fixed["key"]))
    earlier = groups["key", "group", "is_fixed"].join(settled, on="key", maintain_order="left")
    # Bush, settled as short for George Bush, must not make a new Jeb Bush the same man.
    spoken_for = earlier.filter(~is_phrase(_KEY), _KIND != PLACE, ~pl.col("is_fixed")).join(
        groups, left_on=["identity", "group"], right_on=["key", "group"], how="anti"
    )
    groups = groups.filter(~among(_KEY, spoken_for["key"]))
    earlier = earlier.filter(~among(_KEY, spoken_for["key"]), _IDENTITY.is_not_null())
    mains = groups.filter(
        pl.col("group").is_first_distinct(),
        _KIND != NO_NAME,
        (~among(_KEY, settled["key"])).any().over("group"),
    )
    own = mains.select("group", identity="key", name="spelling", kind="kind", same_as=pl.lit(""))
    known = (
        earlier.join(mains, on="group", how="semi", maintain_order="left"),
        mains["key", "group"].join(fixed, on="key"),
        own,
    )
    entities = pl.concat(one.select("group", *ENTITY_COLUMNS) for one in known)
    entities = entities.filter(pl.col("group").is_first_distinct())
    return (
        groups.select("key", "group", reach=_reach(common)).join(entities, on="group").drop("group")
    )


def _reach(common: Collection[str]) -> pl.Expr:
    is_common = _KEY.str.split(" ").list.eval(among(pl.element(), common)).list.all()
    sure = pl.col("sure").fill_null(0)
    return (
        pl.when(pl.col("is_fixed") | ~is_common)
        .then(Reach.HEADLINES)
        .when(sure * 2 < pl.col("articles").fill_null(0))
        .then(Reach.MID_SENTENCE)
        .when(is_phrase(_KEY) & (sure > 2))
        .then(Reach.HEADLINES)
        .otherwise(Reach.SENTENCE_START)
    )


def _with_seconds(
    lexicon: pl.DataFrame, seconds: pl.DataFrame, names: pl.DataFrame
) -> pl.DataFrame:
    """What names mean as their second kind: Chelsea the club, beside the district."""
    firsts = seconds.join(lexicon, on="key").join(
        rows_with(seconds["key"], names["key", "spelling"]), on="key"
    )
    reading = pl.format("{}:{}", "second", "key")
    own = firsts.select(
        key=reading, identity=reading, name="spelling", kind="second", same_as=pl.lit("")
    )
    clubs = firsts.filter(pl.col("second") != PLACE).select(key=reading, club=_KEY + " fc")
    clubs = clubs.join(lexicon, left_on="club", right_on="key").select("key", *ENTITY_COLUMNS)
    added = overlaid(own, clubs).with_columns(reach=Reach.HEADLINES)
    # Neither keeps the plain identity, so its id goes to the one with most of its mentions.
    plain = firsts.filter(_IDENTITY == _KEY, ~among(_KEY, fixed_meanings()["key"]))["identity"]
    renamed = pl.when(among(_IDENTITY, plain)).then(pl.format("{}:{}", "kind", "identity"))
    rows = pl.concat([lexicon, added], how="diagonal_relaxed")
    return rows.with_columns(identity=renamed.otherwise("identity"))
