"""What each name in an article stands for, before the linker chooses among namesakes.

An `entity` here is a row of a frame of meanings, or null.
"""

import re

import polars as pl

from kbuilder.core.frames import among, beside, each
from kbuilder.entities.entity import ENTITY_COLUMNS, ORGANISATION, PERSON, PLACE, Reach
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.lexicon import fixed_meanings
from kbuilder.entities.spelling import first_word, is_initials, is_phrase, surname
from kbuilder.entities.spot_tables import Spotted, flagged
from kbuilder.entities.spotting import HEADLINE, LOOSE, PLACED, SPORTING, SURE, TITLED
from kbuilder.text.english import GENERIC, STOP_WORDS, word_set
from kbuilder.text.folding import name_key

_COMPASS = word_set("names", "parts_of_regions")
_LOCAL_BODIES = "|".join(sorted(map(str.title, word_set("names", "local_bodies"))))
_TOWN_OF_A_BODY = re.compile(
    rf"(\S+(?: \S+){{0,2}}?(?: County| Parish)?+) (?:{_LOCAL_BODIES})\b(?!(?<=City)$)"
)
_KEY, _SPELLING, _LONGER, _ENTITY = map(pl.col, ("key", "spelling", "longer", "entity"))

IN_A_BODY = "b"  # a flag of spots


class Numbered:
    """The part of a lexicon that some articles need, with a number for each entity."""

    def __init__(self, lexicon: pl.DataFrame) -> None:
        rows = pl.concat([lexicon, fixed_meanings()])
        self.entities = rows.select(ENTITY_COLUMNS).drop_nulls().unique().sort(ENTITY_COLUMNS)
        numbers = self.entities.with_columns(entity=pl.int_range(pl.len()))
        rows = rows.join(numbers, ENTITY_COLUMNS, "left", maintain_order="left")
        rows = rows.select("key", "entity", "reach")
        self.own, self.fixed = rows.head(lexicon.height), rows.slice(lexicon.height)

    def column(self, name: str, entities: pl.Expr) -> pl.Expr:
        return pl.lit(self.entities[name]).gather(entities)

    def only_looks_like(self, entities: pl.Expr) -> pl.Expr:
        """Who is not WHO, nor is Un the UN. Longer acronyms are also written as words: Nato."""
        is_short = _SPELLING.str.contains(r"^\p{Lu}\p{Ll}{0,2}$")
        is_in_name = self.column("name", entities).str.contains(_SPELLING, literal=True)
        return (is_short & (self.column("kind", entities) != PERSON) & ~is_in_name).fill_null(False)


def resolve_names(spotted: Spotted, meanings: Numbered) -> pl.DataFrame:
    """The spots that are names, and then those that are found in them or in headlines.

    Each has its `entity`. A longer name in the same article outranks the lexicon.
    """
    spots = spotted.spots.filter(_KEY != "")
    spots = spots.with_columns(entity=_entities(spots, meanings))
    found = (
        _regions_inside(spots, meanings),
        _towns_inside(spots),
        _in_headlines(spotted.in_headlines, spots, meanings),
    )
    texts = pl.col("longer", "within", "before", "after")
    return pl.concat([spots, *found], how="diagonal").with_columns(texts.fill_null(""))


def _entities(spots: pl.DataFrame, meanings: Numbered) -> pl.Series:
    is_in_region = among(pl.col("within"), gazetteer().regions) & ~flagged(LOOSE)
    placed = pl.when(flagged(PLACED) | is_in_region).then(pl.lit(f"{PLACE}:"))
    reading = placed.when(flagged(SPORTING)).then(pl.lit(f"{ORGANISATION}:")) + _KEY
    full = (
        spots.filter(is_phrase(_KEY))
        .group_by("article", longer="key")
        .agg(full_at=pl.min("position"))
    )
    spots = spots.join(full, ["article", "longer"], "left", maintain_order="left").with_columns(
        *beside(spots["key"], meanings.own),
        full=beside(spots["longer"], meanings.own)["entity"],
        second=beside(spots.select(reading).to_series(), meanings.own)["entity"],
    )
    is_doubtful = ~flagged(SURE) & (pl.col("reach") == Reach.MID_SENTENCE)
    spots = spots.with_columns(
        entity=pl.when(~is_doubtful, ~meanings.only_looks_like(_ENTITY)).then(_ENTITY)
    )
    kinds = {
        f"{one}_kind": meanings.column("kind", pl.col(one)).fill_null("none")
        for one in ("entity", "full", "second")
    }
    has_second = _ENTITY.is_not_null() & pl.col("second").is_not_null()
    is_team = (pl.col("full_kind") == ORGANISATION) & (pl.col("second_kind") == ORGANISATION)
    full_name = pl.when(
        (pl.col("full").is_not_null() & _is_short_for_full()) | (has_second & is_team)
    ).then("full")
    entity = full_name.when(has_second).then("second").otherwise("entity")
    return spots.with_columns(**kinds).select(entity).to_series()


def _is_short_for_full() -> pl.Expr:
    own, full, is_sure = pl.col("entity_kind"), pl.col("full_kind"), flagged(SURE)
    is_first = _LONGER.str.starts_with(_KEY + " ")
    is_anchor = (own == PLACE) & among(_KEY, [*gazetteer().regions, *gazetteer().famous])
    # A surname used before the full name is someone, or somewhere, that readers already know.
    in_text = pl.col("positions").list.get(flagged(HEADLINE).cast(pl.Int64), null_on_oob=True)
    is_early = (in_text < pl.col("full_at")).fill_null(False)
    return (
        pl.when(~is_first & ~_LONGER.str.contains(" " + _KEY, literal=True))  # its initials
        .then(~is_anchor & (full != PERSON))
        .when(full != PERSON)
        .then(is_sure & (full != PLACE) & ~is_first & (own != PLACE))
        .when(_ENTITY.is_null() | (is_first & (own == PERSON)))
        .then(is_sure | ~is_first)
        .otherwise(~is_first & (~is_early | (flagged(TITLED) & (own != PERSON))))
    )


def _regions_inside(spots: pl.DataFrame, meanings: Numbered) -> pl.DataFrame:
    """The countries and states that an article names only as in US Senate or Northern Italy."""
    openings = {*_COMPASS, *(key.partition(" ")[0] for key in gazetteer().regions)}
    outer = spots.filter(is_phrase(_KEY), among(first_word(_KEY), openings), _ENTITY.is_not_null())
    kinds = outer.select(meanings.column("kind", _ENTITY)).to_series()
    inner = each(
        kinds + " " + outer["spelling"], lambda one: _region_in(*one.split(" ", 1)), pl.String
    )
    offset = (
        pl.when(kinds == PLACE).then(_SPELLING.str.len_chars() - inner.str.len_chars()).otherwise(0)
    )
    keys = each(inner, name_key, pl.String)
    regions = outer.select(
        "article",
        pl.col("positions") + offset,
        pl.col("position") + offset,
        spelling=inner,
        key=keys,
        flags=pl.lit(SURE),
        entity=beside(keys, meanings.fixed)["entity"],
    )
    return regions.drop_nulls("entity").join(
        spots, ["article", "entity"], "anti", maintain_order="left"
    )


def _region_in(kind: str, name: str) -> str | None:
    """The region with which a body's name begins, or an area's ends."""
    words, regions = name.split(" "), gazetteer().regions
    if name_key(name) in regions or name_key(name) in known_names():
        return None
    if kind == PLACE and words[0].lower() in _COMPASS and name_key(" ".join(words[1:])) in regions:
        return " ".join(words[1:])
    for length in range(min(len(words) - 1, 3), 0, -1) if kind == ORGANISATION else ():
        start = " ".join(words[:length])
        if (key := name_key(start)) in regions or key in known_names() or gazetteer().is_city(key):
            return start if key in regions and not gazetteer().is_city(key) else None
    return None


def _towns_inside(spots: pl.DataFrame) -> pl.DataFrame:
    """What may be a town or a county that is named only as in Dayton Police Department."""
    bodies = spots.filter(is_phrase(_KEY), _SPELLING.str.contains(f" (?:{_LOCAL_BODIES})"))
    names = each(
        bodies["spelling"],
        lambda name: (town := _TOWN_OF_A_BODY.match(name)) and town[1],
        pl.String,
    )
    towns = bodies.select(
        "article",
        "positions",
        "position",
        spelling=names,
        key=each(names, name_key, pl.String),
        flags=pl.lit(SURE + IN_A_BODY),
    ).filter(_KEY.is_not_null(), ~among(_KEY, known_names()))
    return towns.join(spots, ["article", "key"], "anti", maintain_order="left")


def _in_headlines(phrases: pl.DataFrame, spots: pl.DataFrame, meanings: Numbered) -> pl.DataFrame:
    """The longest phrases that the article or the lexicon knows, from the left."""
    named = spots.drop_nulls("entity").join(
        phrases, on="article", how="semi", maintain_order="left"
    )
    people = named.filter(meanings.column("kind", _ENTITY) == PERSON).with_columns(surname(_KEY))
    local = pl.concat([named, people]).select("article", "key", local="entity")
    local = local.filter(~among(_KEY, GENERIC)).unique(["article", "key"], keep="first")
    known = pl.concat([meanings.own, meanings.fixed]).filter(_KEY.is_first_distinct())
    rows = phrases.hstack(beside(phrases["key"], known))
    rows = rows.join(local, ["article", "key"], "left", maintain_order="left")
    rows = rows.filter(_ENTITY.is_not_null() | pl.col("local").is_not_null())
    is_acronym, shouts = is_initials(_SPELLING), pl.col("shouts")
    is_believed = (pl.col("reach") == Reach.HEADLINES) | (is_acronym & ~shouts)
    rows = rows.with_columns(
        entity=pl.coalesce("local", pl.when(is_believed).then(_ENTITY))
    ).filter(
        _ENTITY.is_not_null(),
        ~meanings.only_looks_like(_ENTITY),
        ~among(_KEY, STOP_WORDS) | (is_acronym & (~shouts | (_KEY == "us"))),
    )
    kept, reached = [], (0, 0)
    for row, (article, position, spelling) in enumerate(
        rows["article", "position", "spelling"].rows()
    ):
        if (article, position) >= reached:
            kept.append(row)
            reached = article, position + len(spelling)
    return rows[kept].select(
        "article",
        "position",
        "spelling",
        "key",
        "entity",
        positions=pl.concat_list("position"),
        flags=pl.lit(HEADLINE + SURE),
    )
