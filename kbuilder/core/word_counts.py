"""From articles' encoded words to matrices of stems."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

LEAD_WORDS = 30


@dataclass(frozen=True)
class Words:
    """Counts of stems, as articles × stems."""

    stems: list[str]  # sorted
    spellings: list[str]  # the commonest lower-case word of each stem
    title: csr_array
    lead: csr_array  # the first LEAD_WORDS content words of the text
    text: csr_array  # the whole text, without the title
    capitalised: csr_array  # the part of `text` that has a capital in mid-sentence


class WordCounter:
    """Counts words as they are written, then folds them into stems."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = defaultdict(count().__next__)
        self._parts: tuple[list[csr_array], ...] = ([], [], [])

    def add(self, written: list[str], counts: list[csr_array]) -> None:
        """Take in what `count_words` made of the next batch."""
        column = np.fromiter(map(self._columns.__getitem__, written), np.int32, len(written))
        for part, own in zip(self._parts, counts, strict=True):
            shape = (own.shape[0], max(len(self._columns), 1))
            part.append(csr_array((own.data, column[own.indices], own.indptr), shape=shape))

    def by_stem(self, order: NDArray[np.int64]) -> Words:
        width = max(len(self._columns), 1)

        def stacked(batches: list[csr_array]) -> csr_array:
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

        def folded(counts: csr_array, weights: NDArray[np.float32]) -> csr_array:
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


def numbered(words: pl.Series) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct words, and the number of each word among them."""
    coded = words.cast(pl.Categorical(pl.Categories.random()))
    numbers = coded.to_physical().to_numpy().astype(np.int32)
    places = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    places[numbers] = np.arange(len(numbers))
    return words.gather(places).to_list(), numbers


def count_words(batch: pl.DataFrame) -> tuple[pl.DataFrame, list[str], list[csr_array]]:
    """The batch without its words, those words, and their counts in titles, leads and texts."""
    titles_then_texts = pl.concat(batch["words"].str.splitn("\n", 2).struct.unnest().get_columns())
    split = titles_then_texts.fill_null("").str.replace_all("\n", " ", literal=True).str.split(" ")
    split = split.list.filter(pl.element() != "")
    lengths = split.list.len().to_numpy().astype(np.int64)
    used = split.filter(lengths > 0).explode()
    written, numbers = numbered(used)
    starts = np.concatenate([[0], np.cumsum(lengths)])

    def counted(rows: slice, most: int) -> csr_array:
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
