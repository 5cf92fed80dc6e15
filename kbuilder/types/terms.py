"""An article as weighted terms, and the fitted table of what each term says for each type.

A term is a stem of the title, of the title and lead, or of the text, a pair of stems, or a category
that EVIN's models found. Each of these views is a TF-IDF vector of a fixed length.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from kbuilder.core.corpus import Corpus, Integers, Matrix
from kbuilder.core.sparse import by_cell, present, scaled_columns, unit_rows, with_values
from kbuilder.core.word_counts import numbered
from kbuilder.types.article_types import ArticleTypes
from kbuilder.types.phrase_models import is_english
from kbuilder.types.phrase_search import SPACE, each_word

# Squared lengths, chosen by cross-validation
WORD_VIEWS = {"title": 0.4, "lead": 0.6, "pair": 0.4, "text": 0.6}
CATEGORY_VIEWS = {"category": 0.5, "phrase": 0.15}
UNITS = 1000  # a weight is stored in whole thousandths
_BLOCK_ARTICLES = 4_000


@dataclass(frozen=True)
class View:
    terms: pl.Series
    uses: Matrix  # articles × terms

    def places_among(self, terms: pl.Series) -> NDArray[np.int32]:
        """Of each of its terms, or -1."""
        numbers = pl.DataFrame({"term": terms, "place": np.arange(len(terms), dtype=np.int32)})
        found = self.terms.to_frame("term").join(numbers, "term", "left", maintain_order="left")
        return found["place"].fill_null(-1).to_numpy()


def read_views(corpus: Corpus, found: ArticleTypes) -> dict[str, View]:
    stems, texts, used = _stems(found.openings)
    in_lead, articles = np.divmod(texts, len(corpus))
    # An untitled item's lead serves as its title too.
    in_title = (in_lead == 0) | (corpus.articles["title"].fill_null("") == "").to_numpy()[articles]
    seconds = 1 + np.flatnonzero(texts[1:] == texts[:-1])
    pairs, paired = np.unique(used[seconds - 1] * len(stems) + used[seconds], return_inverse=True)
    first, second = map(stems.gather, np.divmod(pairs, len(stems)))

    def view(terms: pl.Series, rows: Integers, columns: Integers) -> View:
        cells = np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))
        return View(terms, present(csr_array(cells, shape=(len(corpus), len(terms)))))

    text = with_values(corpus.words.text, by_cell(corpus.words.text, is_english(corpus).to_numpy()))
    names = pl.Series([f"{c.name} (trained)" if c.examples else c.name for c in found.categories])
    strength = pl.when("is_cue").then(1).otherwise(0.5) * pl.when("in_title").then(1).otherwise(0.6)
    said = found.phrases.group_by("row", "category").agg(strength=strength.max())
    cells = said["row"].to_numpy(), said["category"].to_numpy()
    phrases = csr_array(
        (said["strength"].to_numpy().astype(np.float32), cells), shape=found.scores.shape
    )
    return {
        "title": view(stems, articles[in_title], used[in_title]),
        "lead": view(stems, articles, used),
        "pair": view(first + " " + second, articles[seconds], paired),
        "text": View(pl.Series(corpus.words.stems), text),
        "category": View(names, found.scores),
        "phrase": View(names, phrases),
    }


@dataclass(frozen=True)
class Vocabulary:
    """By view: the terms that have weights, and how many labelled articles use each."""

    counts: Mapping[str, Mapping[str, int]]
    articles: int

    def vectors(self, views: Mapping[str, View]) -> Matrix:
        """Articles × the terms of all views."""
        lengths = WORD_VIEWS | CATEGORY_VIEWS
        terms = {name: pl.Series(list(self.counts[name]), dtype=pl.String) for name in lengths}
        places = {name: views[name].places_among(terms[name]) for name in lengths}
        rarities = {
            name: 1 + np.log(self.articles / np.fromiter(self.counts[name].values(), np.float64))
            for name in WORD_VIEWS
        }

        def part(name: str, rows: slice) -> Matrix:
            uses = _moved(views[name].uses[rows], places[name], len(terms[name]))
            if name in WORD_VIEWS:
                uses = unit_rows(scaled_columns(uses, rarities[name]))
            uses.data *= np.float32(lengths[name] ** 0.5)
            return uses

        starts = range(0, views["text"].uses.shape[0], _BLOCK_ARTICLES)
        blocks = (slice(start, start + _BLOCK_ARTICLES) for start in starts)
        stacked = [hstack([part(name, rows) for name in lengths], format="csr") for rows in blocks]
        return csr_array(vstack(stacked, format="csr"))


@dataclass(frozen=True)
class TermTable:
    """A linear model for each type. A sum estimates the chance that an article has that label."""

    types: list[str]
    examples: list[int]  # by type: how many articles had it as a label
    weights: Matrix  # the vocabulary's terms × types, in UNITS

    def over(self, types: Sequence[str]) -> "TermTable":
        """For these types. One that the table lacks has no weights."""
        places = View(pl.Series(self.types), self.weights).places_among(pl.Series(types))
        weights = _moved(self.weights, places, len(types))
        examples = dict(zip(self.types, self.examples, strict=True))
        return TermTable(list(types), [examples.get(type, 0) for type in types], weights)

    def to_json(self) -> dict[str, Any]:
        """Each type's cells are packed, as lists are slow to read. Gaps between terms pack well."""
        by_type = csr_array(self.weights.T).sorted_indices()
        terms, weights = (
            np.split(a, by_type.indptr[1:-1]) for a in (by_type.indices, by_type.data)
        )
        cells = (
            np.array([np.diff(t, prepend=0), w], "<i4") for t, w in zip(terms, weights, strict=True)
        )
        packed = (b64encode(zlib.compress(own.tobytes())).decode() for own in cells)
        return dict(zip(self.types, zip(self.examples, packed, strict=True), strict=True))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], terms: int) -> Self:
        examples, packed = zip(*stored.values(), strict=True)
        unpacked = (np.frombuffer(zlib.decompress(b64decode(own)), "<i4") for own in packed)
        gaps, weights = zip(*(own.reshape(2, -1) for own in unpacked), strict=True)
        parts = (
            np.concatenate(weights).astype(np.float32),
            np.concatenate([np.cumsum(own, dtype=np.int32) for own in gaps]),
            np.cumsum([0, *map(len, gaps)], dtype=np.int32),
        )
        return cls(
            list(stored), list(examples), csr_array(csr_array(parts, (len(stored), terms)).T)
        )


def _moved(matrix: Matrix, places: NDArray[np.int32], width: int) -> Matrix:
    """With each column in its place, or left out if that is -1."""
    kept = matrix[:, np.flatnonzero(places >= 0)]
    cells = kept.data, places[places >= 0][kept.indices], kept.indptr.astype(np.int32)
    moved = csr_array(cells, shape=(kept.shape[0], width), dtype=np.float32)
    moved.sort_indices()  # so that sums do not depend on the corpus's other terms
    return moved


def _stems(texts: pl.Series) -> tuple[pl.Series, Integers, Integers]:
    """The sorted stems of plain words, and each word's text and stem, as numbers.

    Small words stay: "to resign" is not "resigns".
    """
    rows = texts.to_frame("text").with_row_index("row")
    uses = each_word(rows, pl.col("text").str.split(SPACE))
    written, numbers = numbered(uses["word"])
    stems = pl.Series(Stemmer.Stemmer("english", 0).stemWords(written), dtype=pl.String)
    ranks = stems.rank("dense").to_numpy().astype(np.int64) - 1
    return stems.unique().sort(), uses["row"].to_numpy().astype(np.int64), ranks[numbers]
