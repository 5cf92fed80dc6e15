"""Which entities appear in an item of attention data (DROP, Definition 2.1).

Queries, hashtags and page titles keep neither case nor punctuation, so names are compared
without them. A spelling that two entities share stands for the one whose main name it is, or
else for neither.
"""

import polars as pl

from kbuilder.text.english import STOP_WORDS
from kbuilder.text.folding import folded_words


def named_entities(items: pl.Series, entities: pl.DataFrame) -> pl.DataFrame:
    """Frame[item, id]: the entity that each whole item names, as "#BorisJohnson" does."""
    written = pl.DataFrame({"item": items})
    closest_first = [
        written.join(entities.unique("name", keep="none"), left_on="item", right_on="name"),
        *(
            written.with_columns(key=folded_words(pl.col("item"), space)).join(
                _spellings(entities, space), "key"
            )
            for space in (" ", "")
        ),
    ]
    found = pl.concat(matches.select("item", "id") for matches in closest_first)
    return found.unique("item", keep="first")


def mentioned_entities(items: pl.Series, entities: pl.DataFrame) -> pl.DataFrame:
    """Frame[item, id]: the entities in each text. "New York Times" does not mention New York."""
    # With two spaces between words, each word has a space of its own on either side.
    spellings = (
        _spellings(entities, "  ")
        .filter(~pl.col("key").is_in(STOP_WORDS))  # "who" and "us" are rarely the WHO and the US
        .with_columns(key=pl.format(" {} ", "key"))
        .sort(pl.col("key").str.len_bytes(), descending=True)
    )
    found = pl.format(" {} ", folded_words(pl.col("item"), "  ")).str.extract_many(
        spellings["key"].implode(), leftmost=True
    )
    keyed = pl.DataFrame({"item": items}).with_columns(key=found).explode("key")
    return keyed.join(spellings, on="key").select("item", "id").unique()


def _spellings(entities: pl.DataFrame, space: str) -> pl.DataFrame:
    """Frame[key, id], with one row for a key."""
    names = entities.select("id", "name", main=True)
    variants = entities.select("id", name="variants", main=False).explode("name")
    return (
        pl.concat([names, variants])
        .with_columns(key=folded_words(pl.col("name"), space))
        .filter(pl.col("key") != "", pl.col("main") == pl.col("main").any().over("key"))
        .select("key", "id")
        .unique()
        .unique("key", keep="none")
    )
