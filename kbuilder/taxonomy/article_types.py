"""EVIN's first step: from each article to the categories whose language models are closest.

An article is seen in two ways: as the phrases of its headline and first sentence, which say what
happened, and as a distribution over all its words and entities. With C(n, c) = KL(n‖B) - KL(n‖c)
from `language_models`, the evidence for a category is

    E(n, c) = |phrases| C_phrases(n, c) + w(n) C_words(n, c) - threshold

The word models start from descriptions and are estimated again from the articles that clearly
belong. An article's score for a category is that category's share of its positive evidence, with
some left over for "none fits". Types do not exclude each other, as a softmax would have it: an
explosion may also be a fire.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.corpus import Corpus, Matrix
from kbuilder.taxonomy.categories import Category
from kbuilder.taxonomy.language_models import CategoryModels
from kbuilder.taxonomy.phrase_models import article_phrases, phrase_models
from kbuilder.taxonomy.word_models import WordModels

# w(n): the words of a text are far from independent, so 100 of them count as 12 observations.
WORD_EVIDENCE, WORD_EVIDENCE_AT, WORD_EVIDENCE_GROWTH, MOST_WORDS = 12.0, 100, 0.3, 400
# In nats
THRESHOLD = 2.5
WITHOUT_PHRASE = 4.0  # more, for a built-in category: shared words alone often mean a shared topic
NONE_FITS = 2.0

MOST_CATEGORIES = 5
MEMBER_SCORE = 0.5
ESTIMATES = 3  # the first from the descriptions alone
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class ArticleTypes:
    categories: Sequence[Category]
    scores: Matrix  # articles × categories; a row sums to less than 1, and is empty if none fits


def classify(corpus: Corpus, categories: Sequence[Category]) -> ArticleTypes:
    evidence = _Evidence(corpus, categories)
    scores = csr_array((len(corpus), len(categories)), dtype=np.float32)
    for _ in range(ESTIMATES):
        members = csr_array(scores > MEMBER_SCORE, dtype=np.float32)
        found = evidence.positive(evidence.words.estimate(members))
        scores = _shares(found, categories, len(corpus))
    return ArticleTypes(categories, scores)


class _Evidence:
    def __init__(self, corpus: Corpus, categories: Sequence[Category]) -> None:
        phrases, self._phrase_models = phrase_models(categories)
        self._phrases = article_phrases(corpus, phrases)
        self.words = WordModels(corpus, categories)
        lengths = corpus.words.title.sum(axis=1) + corpus.words.text.sum(axis=1)
        relative = np.minimum(lengths, MOST_WORDS) / WORD_EVIDENCE_AT
        self._weights = (WORD_EVIDENCE * relative**WORD_EVIDENCE_GROWTH).astype(np.float32)
        self._without_phrase = np.array(
            [0 if category.examples else WITHOUT_PHRASE for category in categories], np.float32
        )

    def positive(self, word_models: CategoryModels) -> pl.DataFrame:
        """Rows of article, category and E, where E is above 0."""
        step = max(BATCH_CELLS // len(self._without_phrase), 1)
        found = []
        for rows, block in self.words.blocks:
            for start in range(0, block.shape[0], step):
                first = rows.start + start
                evidence = self._of(first, block[start : start + step], word_models)
                articles, categories = np.nonzero(evidence > 0)
                cells = {"article": first + articles, "category": categories}
                found.append(pl.DataFrame({**cells, "evidence": evidence[articles, categories]}))
        return pl.concat(found)

    def _of(self, first: int, words: Matrix, word_models: CategoryModels) -> NDArray[np.float32]:
        rows = slice(first, first + words.shape[0])
        evidence = self._phrase_models.closeness(self._phrases[rows])
        evidence -= (evidence <= 0) * self._without_phrase + THRESHOLD
        evidence += self._weights[rows, None] * word_models.closeness(words)
        return evidence


def _shares(found: pl.DataFrame, categories: Sequence[Category], articles: int) -> Matrix:
    """Only a type's best category counts, or twenty kinds of election would outvote one flood."""
    types = pl.Series([category.type for category in categories])
    best = (
        found.with_columns(type=types.gather(found["category"]))
        .sort("article", "evidence", "category", descending=[False, True, False])
        .unique(["article", "type"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("article") < MOST_CATEGORIES)
    )
    rows, columns, evidence = (best[name].to_numpy() for name in found.columns)
    totals = np.bincount(rows, evidence, articles) + NONE_FITS
    shares = (evidence / totals[rows]).astype(np.float32)
    return csr_array((shares, (rows, columns)), shape=(articles, len(categories)))
