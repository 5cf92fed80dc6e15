"""The start of each article's text, which is all that roles, their sentences and names read."""

from collections.abc import Iterable

import polars as pl

from kbuilder.text.lead import LONGEST_SENTENCE

OPENING = 1_500  # characters: an entity that comes later has no role


def keep_openings(texts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A row for each article: the start of its `text`, and the `length` of the whole.

    `texts` are batches, as `read_texts` gives them.
    """
    text = pl.col("text")
    # Formatting copies it, where a mere slice would keep the whole text in memory.
    start = pl.format("{}{}", text.str.head(OPENING + LONGEST_SENTENCE), pl.lit(""))
    kept = (batch.select("article", text=start, length=text.str.len_chars()) for batch in texts)
    return pl.concat(kept).sort("article").drop("article")
