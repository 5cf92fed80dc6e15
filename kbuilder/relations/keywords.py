"""Keywords of groups of articles, by TF-IDF and PMI (DROP, section 4.3).

For a word w and a group G of n articles, among N articles in all:

    score = tf(w, G) · log(1 + N / df(w)) · √PMI,    PMI = log(1 + (df(w, G) / n) / (df(w) / N))

Titles count most, then leads, then words that a text repeats. Pruned as noise: numbers, words
that only one report of a larger group uses, and names, which are listed as participants.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.sparse import masked, scaled_rows
from kbuilder.core.word_counts import Words

KEYWORDS = 8
_TITLE_WEIGHT = 2.0
_NAME_SHARE = 0.5  # a word that has a capital in this share of its uses is a name
_SMALL_GROUP = 2
_GROUPS_AT_ONCE = 2_000


def find_keywords(corpus: Corpus, groups: Matrix, favoured: Matrix | None = None) -> pl.DataFrame:
    """Frame[group, stem, relevance], best first, where a group's best word has relevance 1.

    `groups` is groups × articles. `favoured`, groups × stems, multiplies scores by 1 + its value.
    """
    weights, present = _article_words(corpus)
    share = present.sum(axis=0, dtype=np.float64) / present.shape[0]
    sizes = np.diff(groups.indptr)
    parts = [pl.DataFrame(schema={"group": pl.Int64, "stem": pl.Int64, "relevance": pl.Float64})]
    for start in range(0, groups.shape[0], _GROUPS_AT_ONCE):
        block = groups[start : start + _GROUPS_AT_ONCE]
        frequency, reports = csr_array(block @ weights), csr_array(block @ present)
        frequency.sort_indices()
        reports.sort_indices()
        group = start + np.repeat(np.arange(block.shape[0]), np.diff(reports.indptr))
        kept = (reports.data > 1) | (sizes[group] <= _SMALL_GROUP)
        group, stem = group[kept], reports.indices[kept].astype(np.int64)
        association = np.log1p(reports.data[kept] / sizes[group] / share[stem])
        score = frequency.data[kept] * np.log1p(1 / share[stem]) * np.sqrt(association)
        if favoured is not None and len(score):
            score *= 1 + favoured[group, stem]
        parts.append(
            pl.DataFrame({"group": group, "stem": stem, "relevance": score})
            .sort("group", "relevance", "stem", descending=[False, True, False])
            .filter(pl.int_range(pl.len()).over("group") < KEYWORDS)
            .with_columns(pl.col("relevance") / pl.col("relevance").max().over("group"))
        )
    return pl.concat(parts)


def spell_keywords(words: Words, keywords: pl.DataFrame, groups: int) -> pl.Series:
    """Each group's keywords as they are usually written."""
    spelled = pl.Series(words.spellings, dtype=pl.String).gather(keywords["stem"])
    listed = keywords.select("group", words=spelled).group_by("group").agg("words")
    every = pl.DataFrame({"group": np.arange(groups)})
    return every.join(listed, "group", "left", maintain_order="left")["words"].fill_null([])


def _article_words(corpus: Corpus) -> tuple[Matrix, Matrix]:
    """Articles × stems, with the same cells: each candidate word's weight, and ones."""
    words, text = corpus.words, corpus.words.text
    repeated = masked(text, csr_array(text > 1))
    repeated.data = np.log(repeated.data)
    weights = csr_array(_TITLE_WEIGHT * words.title.sign() + words.lead.sign() + repeated)
    is_name = words.capitalised.sum(axis=0) > _NAME_SHARE * text.sum(axis=0)
    is_word = np.array([word.isalpha() and len(word) > 2 for word in words.spellings])
    weights.data *= (is_word & ~is_name)[weights.indices]
    # Titles and first words hide the capitals of people and places.
    is_named = corpus.entities["kind"].is_in(["person", "place"]).to_numpy()
    names = corpus.mention_counts @ scaled_rows(corpus.name_stems, is_named)
    weights = csr_array(weights - weights * names.sign())
    weights.eliminate_zeros()
    ones = np.ones(weights.nnz, np.float32)
    return weights, csr_array((ones, weights.indices, weights.indptr), shape=weights.shape)
