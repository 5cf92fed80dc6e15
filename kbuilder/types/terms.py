"""An article as weighted terms, and the fitted table of what each term says for each type.

A term is a stem of the title, of the title and lead, or of the text, a pair of stems, or a category
that EVIN's models found. Each of these views is a TF-IDF vector of a fixed length.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
import Stemmer
from scipy.sparse import csr_array, hstack

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.sparse import present, scaled_columns, scaled_rows, unit_rows
from kbuilder.types.article_types import ArticleTypes
from kbuilder.types.phrase_models import english_openings, is_english
from kbuilder.types.phrase_search import plain_words

# Squared lengths, chosen by cross-validation
WORD_VIEWS = {"title": 0.4, "lead": 0.6, "pair": 0.4, "text": 0.6}
CATEGORY_VIEWS = {"category": 0.5, "phrase": 0.15}
UNITS = 1000  # a weight is stored in whole thousandths


@dataclass(frozen=True)
class View:
    terms: pl.Series
    uses: Matrix  # articles × terms

    def over(self, terms: pl.Series) -> Matrix:
        """Articles × these terms."""
        column = self.terms.replace_strict(terms, range(len(terms)), default=-1).to_numpy()
        own = np.flatnonzero(column >= 0)
        ones, shape = np.ones(len(own), np.float32), (len(column), len(terms))
        return csr_array(self.uses @ csr_array((ones, (own, column[own])), shape=shape))


def read_views(corpus: Corpus, found: ArticleTypes) -> dict[str, View]:
    titles, leads = english_openings(corpus)
    title = _stems(titles.zip_with(titles != "", leads))
    lead = _stems(leads)
    pair = pl.when(pl.col("row") == pl.col("row").shift()).then(
        pl.col("term").shift() + " " + pl.col("term")
    )
    pairs = pl.concat(one.with_columns(term=pair).drop_nulls() for one in (title, lead))
    text = scaled_rows(present(corpus.words.text), is_english(corpus).to_numpy())
    names = pl.Series([f"{c.name} (trained)" if c.examples else c.name for c in found.categories])
    strength = pl.when("is_cue").then(1).otherwise(0.5) * pl.when("in_title").then(1).otherwise(0.6)
    said = found.phrases.group_by("row", "category").agg(strength=strength.max())
    cells = said["row"].to_numpy(), said["category"].to_numpy()
    phrases = csr_array(
        (said["strength"].to_numpy().astype(np.float32), cells), shape=found.scores.shape
    )
    return {
        "title": _view(title, len(corpus)),
        "lead": _view(pl.concat([title, lead]), len(corpus)),
        "pair": _view(pairs, len(corpus)),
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
        parts = []
        for name, length in (WORD_VIEWS | CATEGORY_VIEWS).items():
            uses = views[name].over(pl.Series(list(self.counts[name]), dtype=pl.String))
            uses.sort_indices()  # so that sums do not depend on the corpus's other terms
            if name in WORD_VIEWS:
                counts = np.fromiter(self.counts[name].values(), np.float64)
                uses = unit_rows(scaled_columns(uses, 1 + np.log(self.articles / counts)))
            parts.append(uses * np.float32(length**0.5))
        return csr_array(hstack(parts, format="csr"))


@dataclass(frozen=True)
class TermTable:
    """A linear model for each type. A sum estimates the chance that an article has that label."""

    types: list[str]
    examples: list[int]  # by type: how many articles had it as a label
    weights: Matrix  # the vocabulary's terms × types, in UNITS

    def over(self, types: Sequence[str]) -> "TermTable":
        """For these types. One that the table lacks has no weights."""
        weights = View(pl.Series(self.types), self.weights).over(pl.Series(types))
        examples = dict(zip(self.types, self.examples, strict=True))
        return TermTable(list(types), [examples.get(type, 0) for type in types], weights)

    def to_json(self) -> dict[str, Any]:
        """Each type's terms are given by the gaps between their numbers, which are short."""
        by_type = csr_array(self.weights.T).sorted_indices()
        terms, weights = (
            np.split(a, by_type.indptr[1:-1]) for a in (by_type.indices, by_type.data)
        )
        return {
            type: [count, np.diff(own, prepend=0).tolist(), values.astype(int).tolist()]
            for type, count, own, values in zip(
                self.types, self.examples, terms, weights, strict=True
            )
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], terms: int) -> Self:
        examples, gaps, weights = zip(*stored.values(), strict=True)
        cells = (
            np.concatenate(weights).astype(np.float32),
            np.concatenate([np.cumsum(own, dtype=np.int32) for own in gaps]),
            np.cumsum([0, *map(len, gaps)]),
        )
        return cls(list(stored), list(examples), csr_array(csr_array(cells, (len(gaps), terms)).T))


def _stems(texts: pl.Series) -> pl.DataFrame:
    """Frame[row, term], in order. Small words stay: "to resign" is not "resigns"."""
    words = plain_words(pl.col("text")).str.extract_all(r"\S+")
    uses = texts.to_frame("text").select(row=pl.int_range(pl.len()), term=words)
    uses = uses.explode("term").drop_nulls()
    written = uses["term"].unique().to_list()
    stems = Stemmer.Stemmer("english", 0).stemWords(written)
    return uses.with_columns(pl.col("term").replace(written, stems))


def _view(uses: pl.DataFrame, articles: int) -> View:
    terms = uses["term"].unique()
    cells = uses["row"].to_numpy(), uses["term"].cast(pl.Enum(terms)).to_physical().to_numpy()
    counts = csr_array((np.ones(uses.height, np.float32), cells), shape=(articles, len(terms)))
    return View(terms, present(counts))
