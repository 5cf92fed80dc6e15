"""Each category's language model over the phrases of headlines and first sentences.

These models are fixed, background included. Measured against the corpus, `shot` would say nothing
in a corpus of shootings, and every event there would be typed by some side issue.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.sparse import scaled_rows
from kbuilder.types.categories import Category, idioms
from kbuilder.types.language_models import CategoryModels, distributions, smoothed
from kbuilder.types.phrase_search import count_phrases, find_phrases, plain_words, spell_out

BACKGROUND = 1e-6  # the probability of any one phrase in news at large
# How many times likelier than that a phrase is in its category
CUE_ODDS = 60.0
HINT_ODDS = 6.0
# What a phrase of the first sentence counts for, one of the headline being 1
LEAD = 0.6
LEAD_WITHOUT_HEADLINE = 1.3


def phrase_models(categories: Sequence[Category]) -> tuple[pl.Series, CategoryModels, Matrix]:
    """The phrases to look for, the models over them, and phrases × categories with 1 for a cue.

    Idioms are looked for, and belong to no model.
    """
    rows, spelt, odds = list[int](), list[str](), list[float]()
    for number, category in enumerate(categories):
        own = dict.fromkeys(_spelt_out(category.hints), HINT_ODDS)
        own |= dict.fromkeys(_spelt_out(category.cues), CUE_ODDS)
        rows += [number] * len(own)
        spelt += own.keys()
        odds += own.values()
    every = pl.Series([*spelt, *_spelt_out(idioms())], dtype=pl.String)
    phrases, columns = every.unique().sort(), every.rank("dense").to_numpy()[: len(rows)] - 1
    cells = np.array(rows, np.int32), columns.astype(np.int32)
    counts = csr_array((np.array(odds), cells), shape=(len(categories), len(phrases)))
    # λ grows with a category's list, so that adding a phrase does not weaken the others.
    mass = counts.sum(axis=1, dtype=np.float64) * BACKGROUND
    background = np.full(len(phrases), BACKGROUND)
    models = smoothed(distributions(counts), background, mass / (1 + mass))
    return phrases, models, csr_array((counts >= CUE_ODDS).T).astype(np.float32)


def _spelt_out(patterns: Sequence[str]) -> set[str]:
    return set[str]().union(*map(spell_out, patterns))


def article_phrases(
    corpus: Corpus, openings: pl.Series, phrases: pl.Series
) -> tuple[Matrix, pl.DataFrame]:
    """Articles × phrases, and the rows of `find_phrases` with `in_title`."""
    has_title = (corpus.articles["title"].fill_null("") != "").to_numpy()
    found, row = find_phrases(openings, phrases), pl.col("row")
    titles = found.filter(row < len(corpus))
    leads = found.filter(row >= len(corpus)).with_columns(row - len(corpus))
    shape = (len(corpus), len(phrases))
    counts = count_phrases(titles, shape) + scaled_rows(
        count_phrases(leads, shape), np.where(has_title, LEAD, LEAD_WITHOUT_HEADLINE)
    )
    # An untitled item's sentence serves as its headline too.
    headlines = pl.concat([titles, leads.filter(~pl.lit(pl.Series(has_title)).gather("row"))])
    uses = [headlines.with_columns(in_title=True), leads.with_columns(in_title=False)]
    return counts, pl.concat(uses)


def is_english(corpus: Corpus) -> pl.Series:
    return corpus.articles["language"].fill_null("en") == "en"


def plain_openings(corpus: Corpus) -> pl.Series:
    """The `plain_words` of all titles, and then of all leads.

    Those in other languages are empty: `die` in a German headline is not the English word.
    """
    texts = pl.when(is_english(corpus)).then(pl.col("title", "lead"))
    return pl.concat(corpus.articles.select(plain_words(texts)).get_columns())
