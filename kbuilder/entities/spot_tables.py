"""A batch of articles' encoded names, as frames."""

from typing import NamedTuple

import polars as pl

from kbuilder.core.frames import each, mapped
from kbuilder.entities.entity import ORGANISATION, PLACE, reading_key
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.headlines import phrases_in
from kbuilder.entities.spelling import is_upper
from kbuilder.entities.spotting import (
    CAPITALS,
    DATELINE,
    FIELDS,
    PLACED,
    SPORTING,
    TITLED,
    Spot,
    decode_names,
    encode_names,
    guess_names,
)
from kbuilder.text.english import PARTICLES
from kbuilder.text.folding import name_key

_FEW_NAMES = 8


class Spotted(NamedTuple):
    spots: pl.DataFrame  # as `spot_table` has them
    # Frame[article, position, spelling, key, shouts] of what may be names in capitalised headlines,
    # leftmost and longest first
    in_headlines: pl.DataFrame

    def keys(self) -> pl.Series:
        """All that the lexicon may be asked for."""
        qualified = self.spots.filter(flagged(PLACED) | flagged(SPORTING) | pl.col("within").ne(""))
        second = (reading_key("", kind) + qualified["key"] for kind in (ORGANISATION, PLACE))
        keys = pl.concat(
            [self.spots["key"], self.spots["longer"], self.in_headlines["key"], *second]
        )
        return keys.filter(keys != "").unique()


def flagged(flag: str) -> pl.Expr:
    return pl.col("flags").str.contains(flag, literal=True)


def spot_table(articles: pl.Series) -> pl.DataFrame:
    """A row for each spot, in order: its FIELDS, `key`, first `position` and `article`, a row.

    Its name is called `spelling`. A dateline and a headline have an empty key.
    """
    lines = pl.DataFrame({"line": articles}).with_columns(article=pl.int_range(pl.len()))
    lines = lines.filter(pl.col("line") != "").with_columns(pl.col("line").str.split("\n"))
    fields = pl.col("line").str.splitn("\t", len(FIELDS)).struct.rename_fields(FIELDS)
    spots = lines.explode("line").with_columns(fields).unnest("line").rename({"name": "spelling"})
    is_no_name = pl.col("flags").is_in([CAPITALS, DATELINE])
    keys = each(spots["spelling"], name_key, pl.String)
    positions = pl.col("positions").str.split(" ").cast(pl.List(pl.Int64))
    return spots.with_columns(
        positions, key=pl.when(is_no_name).then(pl.lit("")).otherwise(keys)
    ).with_columns(position=pl.col("positions").list.first())


def with_headlines(spots: pl.DataFrame) -> Spotted:
    headlines = spots.filter(flags=CAPITALS)
    rows = [
        (article, position, phrase, name_key(phrase), shouts)
        for article, headline, shouts in headlines.select(
            "article", "spelling", shouts=is_upper(pl.col("spelling"))
        ).rows()
        for position, phrase in phrases_in(headline)
    ]
    schema = spots.select("article", "position", "spelling", "key", shouts=False).schema
    return Spotted(spots, pl.DataFrame(rows, schema, orient="row"))


def with_guesses(spots: pl.DataFrame) -> pl.DataFrame:
    """For the census: the names, and a guess at those in each capitalised headline among few."""
    names = spots.filter(pl.col("key") != "")
    headlines = spots.filter(pl.col("flags") == CAPITALS, pl.len().over("article") <= _FEW_NAMES)
    encoded = mapped(headlines["spelling"], lambda one: encode_names(guess_names(one)), pl.String)
    guessed = spot_table(encoded).filter(pl.col("key") != "")
    guessed = guessed.with_columns(article=headlines["article"].gather(guessed["article"]))
    return pl.concat([names, guessed.join(names, on=["article", "key"], how="anti")])


def keys_in(articles: pl.Series) -> list[str]:
    return with_headlines(spot_table(articles)).keys().to_list()


def without_lone_words(encoded: str) -> str:
    """The names that can be trusted in a language that gives every noun a capital."""

    def is_trusted(spot: Spot) -> bool:
        is_place = gazetteer().is_anchor(spot.key)
        is_surname = spot.longer and PARTICLES.isdisjoint(spot.longer.split())  # Rat der Stadt
        is_lone = spot.name.isalpha() and spot.name.istitle() and not is_surname
        return is_place or not is_lone or TITLED in spot.flags

    return encode_names(filter(is_trusted, decode_names(encoded)))
