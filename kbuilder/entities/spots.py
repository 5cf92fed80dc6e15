"""The encoded names of many articles as one table, for counting them without a Python loop."""

from collections.abc import Iterator

import polars as pl

from kbuilder.annotate.names.keys import name_key
from kbuilder.annotate.names.spotting import CAPITALS, FIELDS
from kbuilder.workers import pieces

_ARTICLES_AT_ONCE = 20_000


def spot_tables(articles: pl.Series) -> Iterator[pl.DataFrame]:
    """Batches of rows with a spot's FIELDS as text, its `key`, and its `article` in the batch."""
    for (batch,) in pieces(articles, _ARTICLES_AT_ONCE):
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
            .filter(pl.col("flags") != CAPITALS)
            .collect()
        )
        names = spots["name"].unique()
        keys = pl.Series(map(name_key, names.to_list()), dtype=pl.String)
        yield spots.join(pl.DataFrame({"name": names, "key": keys}).filter(keys != ""), on="name")


def flagged(flag: str) -> pl.Expr:
    return pl.col("flags").str.contains(flag, literal=True)
