"""Articles as the algorithms see them: arrays whose order depends on content alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from kbuilder.annotate.words import read_words
from kbuilder.workers import in_threads

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Matrix = csr_array

LEAD_WORDS = 30


@dataclass(frozen=True)
class Words:
    """Counts of stems, as articles × stems."""

    stems: list[str]  # sorted
    spellings: list[str]  # the commonest lower-case word of each stem
    title: Matrix
    lead: Matrix  # the first LEAD_WORDS content words of the text
    text: Matrix  # the whole text, without the title
    capitalised: Matrix  # the part of `text` that has a capital in mid-sentence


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
        stemmer = Stemmer.Stemmer("english")
        column = {stem: number for number, stem in enumerate(self.words.stems)}
        cells = [
            (entity, column[stem])
            for entity, name in enumerate(self.entities["name"].to_list())
            for stem in stemmer.stemWords(read_words(name, "").split())
            if stem in column
        ]
        rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
        shape = (self.entities.height, len(column))
        return csr_array((np.ones(len(cells), np.float32), (rows, columns)), shape=shape)


def make_corpus(
    articles: pl.DataFrame,
    annotations: Iterable[pl.DataFrame],
    entities: pl.DataFrame,
    mentions: pl.DataFrame,
) -> Corpus:
    """Arrange stored rows. `annotations` come in batches, so all words are never text at once."""
    counter = _WordCounter()
    kept = []
    for batch, written, counts in in_threads(_count_words, zip(annotations)):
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


class _WordCounter:
    """Counts words as they are written, then folds them into stems."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = defaultdict(count().__next__)
        self._parts: tuple[list[Matrix], ...] = ([], [], [])

    def add(self, written: list[str], counts: list[Matrix]) -> None:
        """Take in what `_count_words` made of the next batch."""
        column = np.fromiter(map(self._columns.__getitem__, written), np.int32, len(written))
        for part, own in zip(self._parts, counts, strict=True):
            shape = (own.shape[0], max(len(self._columns), 1))
            part.append(csr_array((own.data, column[own.indices], own.indptr), shape=shape))

    def by_stem(self, order: Integers) -> Words:
        width = max(len(self._columns), 1)

        def stacked(batches: list[Matrix]) -> Matrix:
            wide = [csr_array((m.data, m.indices, m.indptr), (m.shape[0], width)) for m in batches]
            batches.clear()  # at most two copies of the counts are ever held
            whole, wide = csr_array(vstack(wide, format="csr")), []
            return whole[order]

        title, lead, text = map(stacked, self._parts)
        everyone = np.ones(len(order), np.float32)
        written = list(self._columns) or [""]
        lowered = [word.lower() for word in written]
        vocabulary = pl.DataFrame(
            {
                "word": lowered,
                "stem": Stemmer.Stemmer("english", 0).stemWords(lowered),
                "uses": everyone @ text + everyone @ title,
            }
        )
        stems = (
            vocabulary.group_by("stem", "word")
            .agg(pl.col("uses").sum())
            .sort("stem", "uses", "word", descending=[False, True, False])
            .unique("stem", keep="first", maintain_order=True)
        )
        column = vocabulary["stem"].rank("dense").to_numpy().astype(np.int32) - 1
        has_capital = np.array([word[:1].isupper() for word in written], np.float32)

        def folded(counts: Matrix, weights: NDArray[np.float32]) -> Matrix:
            cells = (np.arange(width, dtype=np.int32), column)
            result = csr_array(counts @ csr_array((weights, cells), shape=(width, stems.height)))
            result.sort_indices()
            return result

        ones = np.ones(width, np.float32)
        return Words(
            stems["stem"].to_list(),
            stems["word"].to_list(),
            folded(title, ones),
            folded(lead, ones),
            folded(text, ones),
            folded(text, has_capital),
        )


def _count_words(batch: pl.DataFrame) -> tuple[pl.DataFrame, list[str], list[Matrix]]:
    """The batch without its words, those words, and their counts in titles, leads and texts."""
    titles_then_texts = pl.concat(batch["words"].str.splitn("\n", 2).struct.unnest().get_columns())
    split = titles_then_texts.fill_null("").str.replace_all("\n", " ", literal=True).str.split(" ")
    split = split.list.filter(pl.element() != "")
    lengths = split.list.len().to_numpy().astype(np.int64)
    numbered = split.filter(lengths > 0).explode().rechunk().to_arrow().dictionary_encode()
    numbers, written = numbered.indices.to_numpy(), numbered.dictionary.to_pylist()
    starts = np.concatenate([[0], np.cumsum(lengths)])

    def counted(rows: slice, most: int) -> Matrix:
        sizes = np.minimum(lengths[rows], most)
        own = np.concatenate([[0], np.cumsum(sizes)])
        places = np.arange(own[-1]) + np.repeat(starts[:-1][rows] - own[:-1], sizes)
        cells = (np.ones(own[-1], np.float32), numbers[places], own.astype(np.int32))
        counts = csr_array(cells, shape=(batch.height, max(len(written), 1)))
        counts.sum_duplicates()
        return counts.copy()  # without the room that the duplicates took

    titles, texts, every = slice(batch.height), slice(batch.height, None), len(numbers)
    counts = [counted(titles, every), counted(texts, LEAD_WORDS), counted(texts, every)]
    return batch.drop("words"), written, counts
