"""Articles as the algorithms see them: arrays whose order depends on content alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.core.word_counts import WordCounter, Words, count_in_names, count_words
from kbuilder.core.workers import in_threads

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]
Matrix = csr_array


@dataclass(frozen=True)
class Corpus:
    """Article i is row i of `articles` and of every matrix; entity j is row j of `entities`.

    Ids depend on what was stored before, so no algorithm may order or break ties by them.
    """

    # id, title, lead, published, published_at, source, language, digest, dates;
    # sorted by day and digest
    articles: pl.DataFrame
    words: Words
    entities: pl.DataFrame  # id, name, kind, variants
    mentions: pl.DataFrame  # article (a row), entity (a row), count, positions; sorted

    def __len__(self) -> int:
        return self.articles.height

    @cached_property
    def days(self) -> Integers:
        """Each article's day of publication, counted from 1970-01-01. It never decreases."""
        return self.articles["published"].to_physical().to_numpy().astype(np.int64)

    @cached_property
    def mention_counts(self) -> Matrix:
        """Articles × entities."""
        cells = tuple(self.mentions[end].cast(pl.Int32).to_numpy() for end in ("article", "entity"))
        counts = self.mentions["count"].to_numpy().astype(np.float32)
        return csr_array((counts, cells), shape=(len(self), self.entities.height))

    @cached_property
    def name_stems(self) -> Matrix:
        """Entities × stems: the words of their names."""
        return count_in_names(self.entities["name"], self.words.stems)


def make_corpus(
    articles: pl.DataFrame,
    annotations: Iterable[pl.DataFrame],
    entities: pl.DataFrame,
    mentions: pl.DataFrame,
) -> Corpus:
    """Arrange stored rows. `annotations` come in batches, so all words are never text at once."""
    counter = WordCounter()
    kept = []
    for batch, written, counts in in_threads(count_words, zip(annotations)):
        counter.add(written, counts)
        kept.append(batch.select("id", "lead", "dates"))
    articles = articles.join(pl.concat(kept).with_row_index("arrival"), on="id")
    articles = articles.sort("published", "digest", "id")
    rows = articles.select(article="id").with_row_index("row")
    mentions = mentions.join(rows, on="article").with_columns(article="row").drop("row")
    first_seen = mentions.sort("article", pl.col("positions").list.first()).select(id="entity")
    entities = (
        first_seen.unique(maintain_order=True)
        .join(entities.select("id", "name", "kind", "variants"), on="id", maintain_order="left")
        .sort("name", "kind", maintain_order=True)
    )
    mentions = (
        mentions.join(entities.select(entity="id").with_row_index("row"), on="entity")
        .select(pl.col("article").cast(pl.Int64), pl.col("row").cast(pl.Int64).alias("entity"),
                "count", "positions")
        .sort("article", "entity")
    )  # fmt: skip
    words = counter.by_stem(articles["arrival"].to_numpy().astype(np.int64))
    return Corpus(articles.drop("arrival"), words, entities, mentions)
