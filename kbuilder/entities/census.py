"""How each name is used across articles. Nothing here depends on their order or their batches.

The uses are dealt into parts by key, so that one part at a time is in memory and has all of a name.
"""

from dataclasses import dataclass
from functools import cache
from zlib import crc32

import polars as pl

from kbuilder.core.frames import Tally, among, beside, mapped
from kbuilder.core.spill import Spill
from kbuilder.core.workers import distributed, in_threads
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.spelling import is_phrase, is_upper, surname
from kbuilder.entities.spot_tables import flagged
from kbuilder.entities.spotting import HEADLINE, LEADING, LOOSE, PLACED, SPORTING, SURE, TITLED

CONTEXTS, CONTEXTS_OF_A_SETTING = 8, 3
# From so many articles on, a name needs this weight for the tagger to see it.
_ENOUGH = {0: 1, 250: 2, 5_000: 3, 200_000: 5}
_EARLY = 1_200  # characters, within which a name counts even if it is never used again
_MOST_WITH_PASSING_NAMES = 200_000  # articles
_ARTICLES_A_PART = 9_000

_KEY, _SPELLING, _HAS_LONGER = pl.col("key"), pl.col("spelling"), pl.col("longer") != ""
_COUNTED = ("sure", "titled", "in_region", "placed", "sporting", "definite", "beside_country")


@dataclass(frozen=True)
class Census:
    """`names` has those that matter, sorted by `key`. These columns count articles:

    articles, sure, titled, placed, sporting
    in_region       a country or a state follows its comma
    beside_country  it is a city's name, and that city's country is named too
    definite        it follows "the"
    shortened       a shorter form of it is used too
    surnamed        that shorter form is its last word

    The others are its `part`, its usual `spelling`, whether it `is_upper` in all, whether it is
    `wanted` whatever its weight, and the `weight` of its uses without a longer name.
    """

    names: pl.DataFrame
    longer: pl.DataFrame  # key, longer, uses: the articles in which it may be short for that
    surnames: pl.DataFrame  # key, articles: those in which a word ends a longer name, however rare
    # By part: key, before, spelling, after, setting (PLACED, SPORTING or empty), and the context's
    # `rank` among the name's and its `rank_in_setting`, from 0 for the best
    samples: Spill[pl.DataFrame]
    enough: int  # the weight from which a name is worth the tagger's time


class Uses:
    def __init__(self, articles: int) -> None:
        self._pieces: Spill[pl.DataFrame] = Spill()
        self._parts = 1 + articles // _ARTICLES_A_PART

    def add(self, uses: pl.DataFrame) -> None:
        """Add a batch, from `uses_in`."""
        parts = uses["key"].hash() % self._parts
        for part in range(self._parts):
            self._pieces.append(uses.filter(parts == part))

    def census(self, wanted: pl.Series, corpus_size: int) -> Census:
        """The larger the corpus, the more weight a name needs unless it is `wanted`."""
        enough = max(weight for size, weight in _ENOUGH.items() if corpus_size >= size)
        keeps_passing = corpus_size < _MOST_WITH_PASSING_NAMES
        wanted_in = wanted.hash() % self._parts
        tasks = (
            (self._part(part), wanted.filter(wanted_in == part), min(enough, 2), keeps_passing)
            for part in range(self._parts)
        )
        names, longer, surnames, samples = [], [], Tally("key"), Spill[pl.DataFrame]()
        for part, counted in enumerate(distributed(_counted, tasks, in_threads)):
            names.append(counted[0].with_columns(part=pl.lit(part, pl.Int32)))
            longer.append(counted[1])
            surnames.add(counted[2])
            samples.append(counted[3])
        pairs = pl.concat(longer)
        whole = _with_shortenings(pl.concat(names).sort("key"), pairs)
        return Census(whole, pairs, surnames.total(), samples, enough)

    def _part(self, part: int) -> pl.DataFrame:
        return pl.concat(self._pieces[at] for at in range(part, len(self._pieces), self._parts))


def uses_in(spots: pl.DataFrame) -> pl.DataFrame:
    """What the census needs of each spot in a batch of whole articles."""
    short = spots.filter(_HAS_LONGER, ~is_phrase(_KEY))
    lent = short.group_by("article", key="longer").len("lent")
    spots = spots.join(lent, ["article", "key"], "left")
    spots = spots.join(_beside_their_countries(spots), ["article", "key"], "left")
    is_repeated, after = pl.col("positions").list.len() > 1, pl.col("after")
    # From 1 for a passing mention to 3 for a name that the article is about
    weight = pl.sum_horizontal(1, is_repeated, flagged(HEADLINE), flagged(LEADING)).clip(1, 3)
    unclear = (after == "") | after.str.contains(r"^\d") | is_upper(_SPELLING)  # Boeing 747
    flaws = 8 * _HAS_LONGER + 4 * ~flagged(SURE) + 2 * flagged(SPORTING) + unclear
    return spots.select(
        "key",
        "spelling",
        "longer",
        "before",
        "after",
        pl.col("lent").fill_null(0).cast(pl.Int32),
        pl.col("beside_country").is_not_null(),
        weight=weight.cast(pl.Int32),
        flaws=flaws.cast(pl.Int8),
        early=pl.col("position") < _EARLY,
        sure=flagged(SURE),
        titled=flagged(TITLED),
        in_region=among(pl.col("within"), gazetteer().regions) & ~flagged(LOOSE),
        placed=flagged(PLACED),
        sporting=flagged(SPORTING),
        definite=pl.col("before").str.contains(r"\b[Tt]he$"),
    )


def _beside_their_countries(spots: pl.DataFrame) -> pl.DataFrame:
    named = spots.select("article", "key").join(_countries(), on="key")
    cities = named.filter("is_city").join(named.filter("is_anchor"), ["article", "code"], "semi")
    return cities.select("article", "key", beside_country=True).unique()


@cache
def _countries() -> pl.DataFrame:
    places = gazetteer()
    rows = [
        (key, code, places.is_city(key), places.is_anchor(key))
        for key in (*places.regions, *places.cities)
        for code in places.countries_of(key)
    ]
    return pl.DataFrame(rows, ["key", "code", "is_city", "is_anchor"], orient="row")


def _counted(
    uses: pl.DataFrame, wanted: pl.Series, least: int, keeps_passing: bool
) -> tuple[pl.DataFrame, ...]:
    """One part's names, longer names, surnames and samples."""
    weight = pl.col("weight")
    totals = uses.group_by("key").agg(
        pl.col(_COUNTED).sum().cast(pl.Int32),
        articles=pl.len().cast(pl.Int32),
        weight=(weight * ~_HAS_LONGER).sum(),
        whole_weight=(weight + pl.col("lent")).sum(),
        early=pl.col("early").any(),
    )
    surnames = totals.filter(is_phrase(_KEY)).select(surname(_KEY), "articles")
    is_known = among(_KEY, [*gazetteer().regions, *known_names()])
    names = (
        totals.with_columns(wanted=among(_KEY, wanted) | among(_KEY, gazetteer().famous))
        .filter(
            pl.col("whole_weight").ge(least)
            | "wanted"
            | is_known
            | (pl.col("early") & keeps_passing)
        )
        .drop("whole_weight", "early")
        .with_row_index("row")
    )
    uses = uses.join(names.select("key", "row"), on="key")
    longer = uses.filter(_HAS_LONGER).group_by("key", "longer").agg(uses=pl.len().cast(pl.Int32))
    names = names.join(_spellings(uses), on="row").drop("row")
    return names, longer, surnames.group_by("key").sum(), _samples(uses)


def _spellings(uses: pl.DataFrame) -> pl.DataFrame:
    """The commonest, preferring mixed case to capitals and accents to none."""
    counts = uses.group_by("row", "spelling").len().with_columns(is_upper=is_upper(_SPELLING))
    is_long = is_phrase(_SPELLING) | (_SPELLING.str.len_chars() > 6)
    has_accents = _SPELLING.str.len_bytes() > _SPELLING.str.len_chars()
    return (
        counts.with_columns(
            shouts=pl.col("is_upper") & (is_long & ~pl.col("is_upper")).any().over("row"),
            is_upper=pl.col("is_upper").all().over("row"),
            score=pl.col("len") * (1 + 2 * has_accents),
        )
        .filter(~pl.col("shouts"))
        .sort("row", "score", "spelling")
        .filter(pl.col("row").is_last_distinct())
        .select("row", "spelling", "is_upper")
    )


def _samples(uses: pl.DataFrame) -> pl.DataFrame:
    # A checksum picks among equally good contexts: as good as chance, and the same every time.
    checksums = mapped((uses["before"] + " " + uses["after"]).cast(pl.Binary), crc32, pl.Int64)
    order = (pl.col("row").cast(pl.Int64) * 16 + pl.col("flaws")) * 2**32 + checksums
    setting = pl.when("placed").then(pl.lit(PLACED)).when("sporting").then(pl.lit(SPORTING))
    contexts = uses.select(
        "row", "key", "before", "spelling", "after", setting=setting.otherwise(pl.lit("")), at=order
    )
    differing = ("at", "before", "spelling", "after", "setting")
    number = pl.int_range(pl.len(), dtype=pl.Int32)
    ranked = contexts.unique(differing).sort(differing)
    ranked = ranked.with_columns(
        rank=number.over("row"), rank_in_setting=number.over("row", "setting")
    )
    shows_setting = pl.col("setting").ne("") & (pl.col("rank_in_setting") < CONTEXTS_OF_A_SETTING)
    return ranked.filter((pl.col("rank") < CONTEXTS) | shows_setting).drop("row", "at")


def _with_shortenings(names: pl.DataFrame, longer: pl.DataFrame) -> pl.DataFrame:
    """Being shortened adds to a name's weight."""
    is_surname = pl.col("longer").str.ends_with(" " + _KEY)
    uses = longer.select("longer", shortened="uses", surnamed=pl.col("uses") * is_surname)
    names = names.hstack(beside(names["key"], uses.group_by("longer").sum()).fill_null(0))
    return names.with_columns(pl.col("weight") + pl.col("shortened"))
