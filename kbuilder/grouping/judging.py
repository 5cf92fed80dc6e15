"""What is known of a whole group: the features by which it is judged to be real, and to be one."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Flags, Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.core.kernels import group_products
from kbuilder.core.sparse import members_of, present, row_sums
from kbuilder.grouping.coarsening import Graph, Groups
from kbuilder.grouping.copies import Copies
from kbuilder.grouping.pairs import likeness

_TOKEN = r"[a-z]+(?:['’][a-z]+)?|[?!:|\"“]|\d+"
_LEAD_TOKENS = 40


def report_words(corpus: Corpus, articles: Integers) -> pl.DataFrame:
    """Frame[row, word]: the words and marks of these headlines and leads, small words included."""

    def words(column: str) -> pl.DataFrame:
        tokens = pl.col(column).fill_null("").str.to_lowercase().str.replace_all(r"\d+", "0")
        tokens = tokens.str.replace_all("’", "'").str.extract_all(_TOKEN).list.head(_LEAD_TOKENS)
        opening = pl.format("{} opens with {}", pl.lit(column), tokens.list.first())
        listed = (
            corpus.articles[articles]
            .select(word=tokens.list.unique(), opening=opening)
            .with_row_index("row")
        )
        each = listed.explode("word").select("row", word=pl.format("{} {}", pl.lit(column), "word"))
        return pl.concat([each, listed.select("row", word="opening")]).drop_nulls()

    return pl.concat([words("title"), words("lead")])


def report_features(corpus: Corpus, copies: Copies, type_scores: csr_array) -> Features:
    """By article: what, besides its wording, tells news from comment and from empty pages."""
    articles, words = corpus.articles, corpus.words
    titles = present(words.title)
    return {
        "report: names a day": (articles["dates"].fill_null("") != "").to_numpy(),
        "report: best type": type_scores.max(axis=1).toarray().ravel(),
        "report: words": np.log1p(row_sums(words.text) * ~copies.notice),
        "report: words in the headline": np.log1p(np.diff(titles.indptr)),
        "report: headline borne out": row_sums(titles.multiply(present(words.text)))
        / np.maximum(row_sums(titles), 1),
        "report: entities": np.log1p(np.diff(corpus.mention_counts.indptr)),
        "report: capitals": row_sums(words.capitalised) / np.maximum(row_sums(words.text), 1),
        "report: a notice": copies.notice,
        "report: headline recurs": np.log(
            articles.select(
                pl.when(pl.col("title") != "")
                .then(pl.col("published").n_unique().over("title"))
                .otherwise(1)
            )
            .to_series()
            .to_numpy()
        ),
    }


def happening_features(
    graph: Graph, groups: Groups, wording: Reals, by_report: Features
) -> Features:
    """By event. `wording` is each report's log odds of being news, from its words alone."""
    sizes = np.bincount(groups.of)
    likeliest = np.full(len(sizes), -np.inf)
    np.maximum.at(likeliest, groups.of, wording)
    surroundings = {f"surroundings: {name}": one for name, one in graph.pairs.surroundings.items()}
    averaged = {"wording: mean": wording, **by_report, **surroundings}
    return {
        "wording: likeliest": likeliest,
        "size: reports": np.log(sizes),
        **{name: np.bincount(groups.of, values) / sizes for name, values in averaged.items()},
    }


def group_features(graph: Graph, groups: Groups, chosen: Flags) -> Features:
    """By chosen group: how well its members hold together, and how far they stand from the rest."""

    def total(by_row: NDArray[Any]) -> Reals:
        return np.asarray(np.bincount(groups.of, by_row)[chosen], np.float64)

    sizes, numbers = np.bincount(groups.of)[chosen], np.flatnonzero(chosen)
    others = np.maximum(sizes - 1, 1)
    inside, outside = (graph.totals(groups.of, inside=side) for side in (True, False))
    loosest = np.full(len(chosen), np.inf)
    np.minimum.at(loosest, groups.of, inside)
    first, last = (days[numbers] for days in graph.spans(groups.of))
    features = {
        "merges: mean": groups.saved[chosen] / others,
        "merges: weakest": groups.weakest[chosen],
        **likeness("links: mean", total(inside) / sizes / others),
        "links: of the loosest member": np.log(loosest[chosen] + 0.05),
        "links: to others": np.log(total(outside) / sizes + 0.05),
        "size: members": np.log(sizes),
        "size: two": sizes == 2,
        "size: reports": np.log(total(graph.pairs.views.reports)),
        "time: span": np.log1p(last - first),
    }
    members = members_of(groups.of)
    for name, vectors in graph.vectors.items():
        between = group_products(vectors, members, numbers, numbers) - total(graph.squares[name])
        features |= likeness(name, between / (sizes * others))  # the mean for two members
    return features
