"""Comparing articles with categories by their language models.

A category's model is smoothed with a background model B (Jelinek-Mercer):

    P(s|c) = λ P̂(s|c) + (1 - λ) B(s)

An article n is the closer to c, the smaller KL(n‖c) = Σ P(s|n) log(P(s|n) / P(s|c)). What is
computed is how much closer it is to c than to the background, which ranks categories alike:

    KL(n‖B) - KL(n‖c) = log(1 - λ) + Σ P(s|n) log(1 + λ P̂(s|c) / ((1 - λ) B(s)))

Only terms that n and c share add to the sum, so it is one sparse product.

EVIN, section 3.1: Kuzey, Vreeken and Weikum, "A Fresh Look on Knowledge Bases: Distilling Named
Events from News", CIKM 2014.

Each category's language model over the words and entities of a corpus.

An article's model is P(s|n) = μ P_words(s) + (1 - μ) P_entities(s). A category's estimate is the
mean of its description, of the user's examples and of the articles that were found to belong to it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from kbuilder.core.corpus import Corpus, Matrix, Reals
from kbuilder.core.products import dense_product
from kbuilder.core.sparse import present, scaled_rows
from kbuilder.text.words import read_words
from kbuilder.types.categories import Category

# Shares of an article's model; μ is the sum of the first three.
TITLE, LEAD, TEXT, ENTITIES = 0.15, 0.2, 0.55, 0.1

DESCRIPTION_ARTICLES = 3  # how many articles a description is worth
SHORTEST_DESCRIPTION = 12  # words: a shorter one does not give its words greater shares
EXAMPLE_ARTICLES = 3  # how many found articles one of the user's examples is worth
# λ nears MOST_TRUST as a category gains articles, and is half of it at HALF_TRUST_ARTICLES.
MOST_TRUST = 0.5
HALF_TRUST_ARTICLES = 10
# A term has to be in this many of a category's articles, or an article would vote for itself,
LEAST_ARTICLES = 3
# and this many times commoner there than in the corpus, which keeps the models sparse.
LEAST_LIFT = 3
# The background of a small corpus leans on so many articles' worth of an even vocabulary.
EVEN_ARTICLES, EVEN_VOCABULARY = 100, 20_000

BLOCK_ARTICLES = 5_000


@dataclass(frozen=True)
class CategoryModels:
    terms: Matrix  # terms × categories: the logarithm inside the sum
    unseen: NDArray[np.float32]  # by category: log(1 - λ)

    def closeness(self, articles: Matrix) -> NDArray[np.float32]:
        """KL(n‖B) - KL(n‖c) as articles × categories, times each row's sum if that is not 1."""
        lengths = articles.sum(axis=1).astype(np.float32)
        return dense_product(articles, self.terms) + np.outer(lengths, self.unseen)


def smoothed(estimates: Matrix, background: Reals, trust: Reals) -> CategoryModels:
    """Models from P̂ (categories × terms), B (by term) and λ (by category, below 1)."""
    terms = scaled_rows(estimates, trust / (1 - trust))
    terms.data = np.log1p(terms.data / background[terms.indices]).astype(np.float32)
    return CategoryModels(csr_array(terms.T), np.log1p(-trust).astype(np.float32))


def distributions(counts: Matrix) -> Matrix:
    """Each row divided by its sum. An empty row stays empty."""
    sums = counts.sum(axis=1, dtype=np.float64)
    return scaled_rows(counts, np.divide(1, sums, out=np.zeros_like(sums), where=sums > 0))


class WordModels:
    """The articles' models, and category models estimated from some of them."""

    def __init__(self, corpus: Corpus, categories: Sequence[Category]) -> None:
        self.blocks = [
            (rows, _article_models(corpus, rows))
            for start in range(0, len(corpus), BLOCK_ARTICLES)
            for rows in [slice(start, start + BLOCK_ARTICLES)]
        ]
        uses = np.sum([block.sum(axis=0, dtype=np.float64) for _, block in self.blocks], axis=0)
        self._background = (uses + EVEN_ARTICLES / EVEN_VOCABULARY) / (len(corpus) + EVEN_ARTICLES)
        self._seed_articles = np.array(
            [c.examples * EXAMPLE_ARTICLES or DESCRIPTION_ARTICLES for c in categories], np.float64
        )
        self._columns = {stem: column for column, stem in enumerate(corpus.words.stems)}
        self._seeds = scaled_rows(self._by_stem(map(_seed, categories)), self._seed_articles)

    def estimate(self, members: Matrix) -> CategoryModels:
        """`members` is articles × categories, with 1 where an article belongs to a category."""
        teachers = np.diff(members.indptr) > 0
        models = csr_array(vstack([block[teachers[rows]] for rows, block in self.blocks]))
        own = csr_array(members[teachers].T)
        shares, articles_with = own @ models, own @ present(models)
        size = members.sum(axis=0, dtype=np.float64) + self._seed_articles
        shares = csr_array(shares.multiply(articles_with >= LEAST_ARTICLES))
        estimates = scaled_rows(self._seeds + shares, 1 / size)
        estimates.data[estimates.data < LEAST_LIFT * self._background[estimates.indices]] = 0
        estimates.eliminate_zeros()
        # The share of the terms that were dropped goes to the background.
        kept = estimates.sum(axis=1, dtype=np.float64)
        trust = MOST_TRUST * size / (size + HALF_TRUST_ARTICLES) * kept
        return smoothed(distributions(estimates), self._background, trust)

    def cue_stems(self, categories: Sequence[Category]) -> Matrix:
        """Terms × categories: above 0 for the stems of a category's one-word cues."""
        words = (" ".join(cue for cue in c.cues if " " not in cue) for c in categories)
        return csr_array(self._by_stem(map(count_stems, words)).T)

    def _by_stem(self, rows: Iterable[Mapping[str, float]]) -> Matrix:
        """One row for each mapping, without the stems that the corpus lacks."""
        known = [
            {self._columns[s]: n for s, n in row.items() if s in self._columns} for row in rows
        ]
        values = np.array([value for row in known for value in row.values()], np.float32)
        columns = np.array([column for row in known for column in row], np.int32)
        starts = np.cumsum([0, *map(len, known)])
        return csr_array((values, columns, starts), shape=(len(known), len(self._background)))


def count_stems(text: str) -> Counter[str]:
    """The content words of a text, stemmed as a Corpus stems them."""
    return Counter(Stemmer.Stemmer("english", 0).stemWords(read_words("", text).lower().split()))


def _article_models(corpus: Corpus, rows: slice) -> Matrix:
    """Articles × (stems, then entities). Repeats in the text count by their square root."""
    words = corpus.words
    stems = (
        TITLE * distributions(words.title[rows])
        + LEAD * distributions(words.lead[rows])
        + TEXT * distributions(words.text[rows].sqrt())
    )
    entities = ENTITIES * distributions(corpus.mention_counts[rows])
    return distributions(csr_array(hstack([stems, entities], format="csr")))


def _seed(category: Category) -> Mapping[str, float]:
    if category.examples:
        return category.stems
    counts = count_stems(f"{category.name} {category.about}")
    length = max(counts.total(), SHORTEST_DESCRIPTION)
    return {stem: count / length for stem, count in counts.items()}
