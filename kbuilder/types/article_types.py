"""EVIN's first step: from each article to the categories whose language models are closest.

An article is seen in two ways: as the phrases of its headline and first sentence, which say what
happened, and as a distribution over all its words and entities. With C(n, c) = KL(n‖B) - KL(n‖c)
from `language_models`, the evidence for a category is

    E(n, c) = weight(c) (|phrases| C_phrases(n, c) + w(n) C_words(n, c)) - threshold(n, c)

The word models start from descriptions, and are estimated again from the articles that clearly
belong. They learn a category's subjects along with its kind: in news of 2020, `jailbreak` learns
iPhones. So the threshold rises as an article names the category less directly, and only articles
with a cue teach. Types do not exclude each other, since an explosion may also be a fire: the
score is E / (the article's greatest E + NONE_FITS).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.workers import in_threads
from kbuilder.types.categories import Category
from kbuilder.types.language_models import CategoryModels, WordModels
from kbuilder.types.phrase_models import article_phrases, phrase_models, plain_openings

# w(n): the words of a text are far from independent, so 100 of them count as 12 observations.
WORD_EVIDENCE, WORD_EVIDENCE_AT, WORD_EVIDENCE_GROWTH, MOST_WORDS = 12.0, 100, 0.3, 400

# Thresholds in nats. A mention is a cue's stem anywhere in the article.
WITH_CUE = 2.0  # or with both a hint and a mention
WITH_HINT = 3.0
WITH_MENTION = 4.0
WITH_WORDS_ALONE = 8.0  # only for a subject, such as a sport: a category with a weight below 1
NONE_FITS = 2.0

MOST_CATEGORIES = 5
TEACHING_SCORE = 0.6
REESTIMATES = 2
BATCH_CELLS = 500_000


@dataclass(frozen=True)
class ArticleTypes:
    categories: Sequence[Category]
    scores: Matrix  # articles × categories, between 0 and 1; a row is empty if none fits
    # The categories' phrases in titles and leads, as `article_phrases` lists them, with `category`
    # and `is_cue`
    phrases: pl.DataFrame
    mentions: Matrix  # articles × categories: the share of the article's words that are cues' stems
    openings: pl.Series  # as `plain_openings` gives them


def classify(corpus: Corpus, categories: Sequence[Category]) -> ArticleTypes:
    openings = plain_openings(corpus)
    evidence = _Evidence(corpus, openings, categories)
    shape = (len(corpus), len(categories))
    members: Matrix = csr_array(shape).astype(np.float32)
    for _ in range(1 + REESTIMATES):
        close = evidence.close(evidence.words.estimate(members))
        found = _scored(close.filter(pl.col("evidence") > 0), categories)
        firsts = found.unique("article", keep="first", maintain_order=True)
        members = _matrix(firsts.filter("has_cue", pl.col("score") > TEACHING_SCORE), shape).sign()
    scores = _matrix(found, shape)
    return ArticleTypes(categories, scores, evidence.uses, evidence.mentions, openings)


class _Evidence:
    def __init__(self, corpus: Corpus, openings: pl.Series, categories: Sequence[Category]) -> None:
        phrases, self._phrase_models, cues = phrase_models(categories)
        self._phrases, uses = article_phrases(corpus, openings, phrases)
        phrase, category = self._phrase_models.terms.nonzero()
        is_cue = cues[phrase, category] > 0
        owners = pl.DataFrame({"phrase": phrase, "category": category, "is_cue": is_cue})
        self.uses = uses.join(owners.cast({pl.Int32: pl.Int64}), on="phrase")
        self._cues = self._phrases @ cues
        self.words = WordModels(corpus, categories)
        stems = self.words.cue_stems(categories).sign()
        self.mentions = csr_array(vstack([block @ stems for _, block in self.words.blocks]))
        lengths = corpus.words.title.sum(axis=1) + corpus.words.text.sum(axis=1)
        relative = np.minimum(lengths, MOST_WORDS) / WORD_EVIDENCE_AT
        self._observations = (WORD_EVIDENCE * relative**WORD_EVIDENCE_GROWTH).astype(np.float32)
        self._weights = np.array([category.weight for category in categories], np.float32)
        self._is_trained = np.array([category.examples > 0 for category in categories])

    def close(self, word_models: CategoryModels) -> pl.DataFrame:
        """Rows of article, category, evidence and has_cue, for the categories that come close."""
        step = max(BATCH_CELLS // len(self._weights), 1)
        batches = (
            (rows.start + start, block[start : start + step], word_models)
            for rows, block in self.words.blocks
            for start in range(0, block.shape[0], step)
        )
        return pl.concat(in_threads(self._of_batch, batches))

    def _of_batch(self, first: int, words: Matrix, word_models: CategoryModels) -> pl.DataFrame:
        rows = slice(first, first + words.shape[0])
        said = self._phrase_models.closeness(self._phrases[rows])
        total = said + self._observations[rows, None] * word_models.closeness(words)
        is_close = total * self._weights > WITH_CUE
        cells = articles, categories = np.divmod(np.flatnonzero(is_close), len(self._weights))
        # The user's examples stand in for the cues that a trained category may lack.
        has_cue = (self._cues[rows].toarray()[cells] > 0) | self._is_trained[categories]
        has_hint = said[cells] > 0
        has_mention = self.mentions[rows].toarray()[cells] > 0
        weights = self._weights[categories]
        thresholds = np.select(
            [has_cue | (has_hint & has_mention), has_hint, has_mention, weights < 1],
            [WITH_CUE, WITH_HINT, WITH_MENTION, WITH_WORDS_ALONE],
            np.inf,
        )
        weights = np.where(has_cue | has_mention, weights, np.minimum(weights, 1))
        evidence = weights * total[cells] - thresholds
        found = {"article": first + articles, "category": categories, "evidence": evidence}
        return pl.DataFrame({**found, "has_cue": has_cue})


def _scored(found: pl.DataFrame, categories: Sequence[Category]) -> pl.DataFrame:
    """Best first. Only a type's best category stays, or twenty kinds of election would fill up."""
    types = pl.Series([category.type for category in categories])
    evidence = pl.col("evidence")
    return (
        found.with_columns(type=types.gather(found["category"]))
        .sort("article", "evidence", "category", descending=[False, True, False])
        .unique(["article", "type"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("article") < MOST_CATEGORIES)
        .with_columns(score=evidence / (evidence.max().over("article") + NONE_FITS))
    )


def _matrix(found: pl.DataFrame, shape: tuple[int, int]) -> Matrix:
    cells = (found["article"].to_numpy(), found["category"].to_numpy())
    return csr_array((found["score"].to_numpy().astype(np.float32), cells), shape=shape)
