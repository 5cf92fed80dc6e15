"""From articles' encoded words to matrices of stems."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from kbuilder.core.workers import in_threads
from kbuilder.text.english import STOP_WORDS
from kbuilder.text.folding import folded

LEAD_WORDS = 30

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Words:
    """Counts of stems, as articles × stems."""

    stems: list[str]  # sorted
    spellings: list[str]  # the commonest lower-case word of each stem
    title: csr_array
    lead: csr_array  # the first LEAD_WORDS content words of the text
    text: csr_array  # the whole text, without the title
    capitalised: csr_array  # the part of `text` that has a capital in mid-sentence


class Uses(NamedTuple):
    """The words of a batch's titles, and then those of its texts."""

    words: Numbers
    lengths: NDArray[np.int64]  # of each title, and then of each text


class WordCounter:
    """Numbers words as they are written, then counts them by stem."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._batches: list[Uses] = []

    def add(self, written: list[str], uses: Uses) -> None:
        """Take in what `count_words` made of the next batch."""
        numbers = np.fromiter(map(self._numbers.__getitem__, written), np.int32, len(written))
        self._batches.append(Uses(numbers[uses.words], uses.lengths))

    def by_stem(self, order: NDArray[np.int64]) -> Words:
        written = list(self._numbers) or [""]
        lowered = [word.lower() for word in written]
        vocabulary = pl.DataFrame(
            {
                "word": lowered,
                "stem": Stemmer.Stemmer("english", 0).stemWords(lowered),
                "uses": sum(np.bincount(b.words, minlength=len(written)) for b in self._batches),
            }
        )
        stems = (
            vocabulary.group_by("stem", "word")
            .agg(pl.col("uses").sum())
            .sort("stem", "uses", "word", descending=[False, True, False])
            .unique("stem", keep="first", maintain_order=True)
        )
        column = (
            vocabulary["stem"].replace_strict(stems["stem"], np.arange(stems.height)).to_numpy()
        )
        has_capital = np.array([word[:1].isupper() for word in written])

        def counted(words: Numbers, lengths: NDArray[np.int64]) -> list[csr_array]:
            articles = len(lengths) // 2
            rows = np.repeat(np.tile(np.arange(articles), 2), lengths)
            cells, shape = rows * stems.height + column[words], (articles, stems.height)
            places = np.arange(len(words)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
            split = lengths[:articles].sum()
            title, text = cells[:split], cells[split:]
            lead, capitalised = text[places[split:] < LEAD_WORDS], text[has_capital[words[split:]]]
            return [_counts(own, shape) for own in (title, lead, text, capitalised)]

        parts = zip(*in_threads(counted, self._batches), strict=True)
        counts = (csr_array(vstack(part, format="csr"))[order] for part in parts)
        return Words(stems["stem"].to_list(), stems["word"].to_list(), *counts)


def numbered(words: pl.Series) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct words, and the number of each word among them."""
    coded = words.cast(pl.Categorical(pl.Categories.random()))
    numbers = coded.to_physical().to_numpy().astype(np.int32)
    places = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    places[numbers] = np.arange(len(numbers))
    return words.gather(places).to_list(), numbers


def count_words(batch: pl.DataFrame) -> tuple[pl.DataFrame, list[str], Uses]:
    """The batch without its words, those words, and their uses."""
    titles_then_texts = pl.concat(batch["words"].str.splitn("\n", 2).struct.unnest().get_columns())
    split = titles_then_texts.fill_null("").str.replace_all("\n", " ", literal=True).str.split(" ")
    used = split.explode()
    is_word, sizes = (used != "").to_numpy(), split.list.len().to_numpy().astype(np.int64)
    written, numbers = numbered(used.filter(is_word))
    lengths = np.add.reduceat(is_word, np.cumsum(sizes) - sizes, dtype=np.int64)
    return batch.drop("words"), written, Uses(numbers, lengths)


def count_in_names(names: pl.Series, stems: list[str]) -> csr_array:
    """Names × stems: their content words."""
    words = folded(pl.col("name")).str.extract_all(r"[\p{L}\p{N}]{2,}")
    uses = names.to_frame("name").select(row=pl.int_range(pl.len()), word=words).explode("word")
    uses = uses.filter(~pl.col("word").is_in(STOP_WORDS))
    written, numbers = numbered(uses["word"])
    own = pl.Series(Stemmer.Stemmer("english", 0).stemWords(written), dtype=pl.String)
    columns = own.replace_strict(stems, np.arange(len(stems)), default=-1).to_numpy()[numbers]
    cells = uses["row"].to_numpy() * len(stems) + columns
    return _counts(cells[columns >= 0], (len(names), len(stems)))


def _counts(cells: NDArray[np.int64], shape: tuple[int, int]) -> csr_array:
    """How often each cell is given, by its number when rows are laid end to end."""
    cells, counts = np.unique(cells, return_counts=True)
    starts = np.searchsorted(cells, np.arange(shape[0] + 1) * shape[1]).astype(np.int32)
    columns = (cells % shape[1]).astype(np.int32)
    return csr_array((counts.astype(np.float32), columns, starts), shape=shape)
