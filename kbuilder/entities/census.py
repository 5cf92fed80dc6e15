"""How each name is used across articles. Nothing here depends on the articles' order."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from zlib import crc32

import polars as pl

from kbuilder.core.workers import pieces
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.spotting import (
    CAPITALS,
    DATELINE,
    FIELDS,
    HEADLINE,
    LEADING,
    LOOSE,
    PLACED,
    SPORTING,
    SURE,
    TITLED,
)
from kbuilder.entities.tagger.model import Context
from kbuilder.text.english import NAME_SUFFIXES
from kbuilder.text.folding import name_key

CONTEXTS, _CONTEXTS_OF_A_SETTING = 8, 3
# From so many articles on, a name needs this weight for the tagger to see it.
_ENOUGH = {0: 1, 250: 2, 5_000: 3, 200_000: 5}
_EARLY = 1_200  # characters, within which a name counts even if it is never used again
_MOST_WITH_PASSING_NAMES = 200_000  # articles

_HAS_LONGER = pl.col("longer") != ""


def flagged(flag: str) -> pl.Expr:
    return pl.col("flags").str.contains(flag, literal=True)


# From 1 for a passing mention to 3 for a name that the article is about
_WEIGHT = pl.sum_horizontal(
    pl.lit(1, pl.Int64), pl.col("positions").str.contains(" "), flagged(HEADLINE), flagged(LEADING)
).clip(upper_bound=3)

_ARTICLES_AT_ONCE = 20_000


@dataclass(slots=True)
class Usage:
    """Counts are of articles."""

    wanted: bool = False  # whatever its weight
    articles: int = 0
    sure: int = 0
    titled: int = 0
    in_region: int = 0  # a country or a state follows its comma
    beside_country: int = 0  # it is a city's name, and that city's country is named too
    placed: int = 0
    sporting: int = 0
    definite: int = 0  # it follows "the"
    shortened: int = 0  # a shorter form of it is used too
    surnamed: int = 0  # that shorter form is its last word
    weight: int = 0  # of its uses without a longer name; see _WEIGHT
    spellings: dict[str, int] = field(default_factory=dict)
    longer: dict[str, int] = field(default_factory=dict)
    samples: list[Context] = field(default_factory=list)  # the best first
    as_place: tuple[Context, ...] = ()  # samples of its PLACED uses
    in_sport: tuple[Context, ...] = ()  # and of its SPORTING ones

    @property
    def spelling(self) -> str:
        """The commonest, preferring mixed case to capitals and accents to none."""
        if len(self.spellings) == 1:
            return next(iter(self.spellings))
        mixed = [name for name in self.spellings if not name.isupper()]
        shouted = mixed and (" " in mixed[0] or len(mixed[0]) > 6)
        names = mixed if shouted else self.spellings
        return max(names, key=lambda name: (self.spellings[name] * (3 - 2 * name.isascii()), name))


@dataclass(frozen=True)
class Census:
    usage: dict[str, Usage]  # of the names that matter, by key, sorted
    last_words: Counter[str]  # articles in which each word ends a longer name, however rare
    enough: int  # the weight from which a name is worth the tagger's time


def take_census(articles: pl.Series, wanted: Collection[str], corpus_size: int) -> Census:
    """Count encoded names. The larger the corpus, the more weight one needs unless `wanted`."""
    enough = max(weight for size, weight in _ENOUGH.items() if corpus_size >= size)
    places = gazetteer()
    always = {*wanted, *places.famous}
    totals = _totals(articles)
    is_known = pl.col("key").is_in([*always, *places.regions, *known_names()])
    is_early = (pl.col("early") > 0) & (corpus_size < _MOST_WITH_PASSING_NAMES)
    matters = (pl.col("weight") >= min(enough, 2)) | is_known | is_early
    keys = totals.filter(pl.col("articles") > 0, matters).select("key")
    usage = {key: Usage(key in always) for key in keys["key"].sort().to_list()}
    tallies, samples = [], pl.DataFrame()
    for spots in spot_tables(articles):
        counted = spots.join(keys, on="key", how="semi")
        tallies.append(_tally(counted))
        samples = _best_samples(pl.concat([samples, _ranked(counted)]))
        _count_places(usage, counted)
    if usage:
        _count_uses(usage, pl.concat(tallies))
        _note_samples(usage, samples)
    last_words: Counter[str] = Counter()
    phrases = totals.filter(pl.col("key").str.contains(" "))
    for key, count in phrases["key", "articles"].iter_rows():
        last_words[last_word(key)] += count
    return Census(usage, last_words, enough)


def last_word(key: str) -> str:
    start, _, last = key.rpartition(" ")
    return start.rpartition(" ")[2] if start and last in NAME_SUFFIXES else last


def _totals(articles: pl.Series) -> pl.DataFrame:
    """Frame[key, articles, weight, early] of all names. Being shortened adds to the weight."""
    counts = dict.fromkeys(("articles", "weight", "early"), pl.Int64)
    parts = [pl.DataFrame(schema={"key": pl.String, **counts})]
    early = pl.col("positions").str.extract(r"^(\d+)").cast(pl.Int64) < _EARLY
    one = pl.lit(1, pl.Int64)
    for spots in spot_tables(articles):
        short = spots.filter(_HAS_LONGER, ~pl.col("key").str.contains(" "))
        own = spots.select("key", articles=one, weight=_WEIGHT, early=early.cast(pl.Int64))
        lent = short.select(key="longer", articles=one - 1, weight=one, early=one - 1)
        parts.append(pl.concat([own, lent]).group_by("key").sum())
    return pl.concat(parts).group_by("key").sum()


def _tally(spots: pl.DataFrame) -> pl.DataFrame:
    counts = spots.select(
        "key",
        "name",
        "longer",
        articles=1,
        sure=flagged(SURE),
        titled=flagged(TITLED),
        in_region=pl.col("within").is_in(list(gazetteer().regions)) & ~flagged(LOOSE),
        placed=flagged(PLACED),
        sporting=flagged(SPORTING),
        definite=pl.col("before").str.contains(r"\b[Tt]he$"),
        weight=pl.when(_HAS_LONGER).then(0).otherwise(_WEIGHT),
    )
    return counts.group_by("key", "name", "longer").sum()


def _count_uses(usage: dict[str, Usage], tallies: pl.DataFrame) -> None:
    rows = tallies.group_by("key", "name", "longer").sum().sort("key", "name", "longer")
    for key, name, longer, articles, *counts in rows.iter_rows():
        sure, titled, in_region, placed, sporting, definite, weight = counts
        use = usage[key]
        use.articles += articles
        use.sure += sure
        use.titled += titled
        use.in_region += in_region
        use.placed += placed
        use.sporting += sporting
        use.definite += definite
        use.weight += weight
        use.spellings[name] = use.spellings.get(name, 0) + articles
        if longer:
            use.longer[longer] = use.longer.get(longer, 0) + articles
        if full := usage.get(longer):
            full.shortened += articles
            full.weight += articles
            full.surnamed += articles * longer.endswith(f" {key}")


def _count_places(usage: dict[str, Usage], spots: pl.DataFrame) -> None:
    places = gazetteer()
    keys = spots["key"].unique().to_list()
    named = pl.col("key").is_in([k for k in keys if places.is_anchor(k) or places.is_city(k)])
    for together in spots.filter(named).group_by("article").agg("key")["key"].to_list():
        anchors = list(filter(places.is_anchor, together))
        for key in filter(places.is_city, together):
            own = places.countries_of(key)
            usage[key].beside_country += any(own & places.countries_of(one) for one in anchors)


def _ranked(spots: pl.DataFrame) -> pl.DataFrame:
    """Each spot's context, with a rank that is the lower the better it suits the tagger."""
    name, after = pl.col("name"), pl.col("after")
    is_upper = (name == name.str.to_uppercase()) & (name != name.str.to_lowercase())
    unclear = (after == "") | after.str.contains(r"^\d") | is_upper  # Boeing 747
    flaws = 8 * _HAS_LONGER.cast(pl.Int64) + 4 * (~flagged(SURE)).cast(pl.Int64) + unclear
    flaws += 2 * flagged(SPORTING).cast(pl.Int64)
    # A checksum picks among equally good contexts: as good as chance, and the same every time.
    around = (spots["before"] + " " + spots["after"]).cast(pl.Binary).to_list()
    checksums = pl.Series(list(map(crc32, around)), dtype=pl.Int64)
    setting = pl.col("flags").str.extract(f"([{PLACED}{SPORTING}])").fill_null("")
    rank = flaws * 2**32 + checksums
    return spots.select("key", "before", "name", "after", setting=setting, rank=rank)


def _best_samples(ranked: pl.DataFrame) -> pl.DataFrame:
    ordered = ranked.unique().sort("rank", "before", "name", "after", "setting")
    best = ordered.group_by("key", "setting", maintain_order=True).head(CONTEXTS)
    return best.select(ranked.columns).sort("rank", "before", "name", "after", "setting")


def _note_samples(usage: dict[str, Usage], samples: pl.DataFrame) -> None:
    for key, before, name, after, setting, _ in samples.iter_rows():
        use, context = usage[key], Context(before, name, after)
        if len(use.samples) < CONTEXTS:
            use.samples.append(context)
        if setting == PLACED and len(use.as_place) < _CONTEXTS_OF_A_SETTING:
            use.as_place += (context,)
        elif setting == SPORTING and len(use.in_sport) < _CONTEXTS_OF_A_SETTING:
            use.in_sport += (context,)


def spot_tables(articles: pl.Series, size: int = 0) -> Iterator[pl.DataFrame]:
    """Batches of rows with a spot's FIELDS as text, its `key`, and its `article` in the batch."""
    for (batch,) in pieces(articles, size or _ARTICLES_AT_ONCE):
        spots = (
            batch.to_frame("line")
            .lazy()
            .with_row_index("article")
            .filter(pl.col("line") != "")
            .with_columns(pl.col("line").str.split("\n"))
            .explode("line")
            .select(
                "article", pl.col("line").str.splitn("\t", len(FIELDS)).struct.rename_fields(FIELDS)
            )
            .unnest("line")
            .filter(~pl.col("flags").is_in([CAPITALS, DATELINE]))
            .collect()
        )
        names = spots["name"].unique()
        keys = pl.Series(map(name_key, names.to_list()), dtype=pl.String)
        yield spots.join(pl.DataFrame({"name": names, "key": keys}).filter(keys != ""), on="name")
