"""An event's types, from the categories of all its reports.

EVIN intersects the reports' types, which leaves a large event with none. Here a type's score is
its mean over the reports, and the n syndicated copies of one report count as √n.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.corpus import Corpus
from kbuilder.events.hierarchy import Hierarchy
from kbuilder.taxonomy.article_types import ArticleTypes
from kbuilder.taxonomy.categories import type_name
from kbuilder.taxonomy.language_models import distributions
from kbuilder.taxonomy.wordnet import ROOT

# A first type needs FIRST + CHANCE / reports: the fewer reports, the more a score owes to chance.
FIRST, CHANCE = 0.12, 0.22
# A further type needs this much, with fewer than SEVERAL reports and with more.
FURTHER_OF_FEW, FURTHER_OF_SEVERAL, SEVERAL = 0.04, 0.08, 3
# What only one report says is a side issue among this many, or in a story of SEVERAL.
MANY = 5
MOST_TYPES = 3


def type_events(article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """Rows of event, type, name and score, best first. An event that none fits has the root."""
    events = np.arange(len(hierarchy), dtype=np.int64)
    sizes = pl.DataFrame(
        {
            "event": events,
            "reports": hierarchy.members.sum(axis=1),
            "has_parts": np.isin(events, hierarchy.parent),
        }
    )
    score, reports = pl.col("score"), pl.col("reports")
    is_small = reports < pl.when("has_parts").then(SEVERAL).otherwise(MANY)
    found = (
        _mean_scores(article_types, corpus, hierarchy)
        .join(sizes, on="event")
        .filter(is_small | (pl.col("backers") > 1))
        .filter(
            score >= pl.when(reports < SEVERAL).then(FURTHER_OF_FEW).otherwise(FURTHER_OF_SEVERAL),
            score.max().over("event") >= FIRST + CHANCE / reports,
        )
        .sort("event", "score", "type", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("event") < MOST_TYPES)
    )
    rows = sizes.join(found, on="event", how="left", maintain_order="left_right").with_columns(
        pl.col("type").fill_null(ROOT), score.fill_null(1.0)
    )
    names = {id: type_name(id) for id in rows["type"].unique()}
    return rows.select("event", "type", pl.col("type").replace_strict(names).alias("name"), "score")


def _mean_scores(article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """Rows of event, type, score and backers: how many of its reports have the type at all."""
    ids, type_of = np.unique([c.type for c in article_types.categories], return_inverse=True)
    cells = (np.arange(len(type_of)), type_of)
    scores = article_types.scores @ csr_array((np.ones(len(type_of)), cells))
    copies = np.bincount(hierarchy.original, minlength=len(corpus))[hierarchy.original]
    votes = distributions(csr_array(hierarchy.members.multiply(1 / np.sqrt(copies))))
    # Both products have the same cells, so sorted they line up.
    means = (votes @ scores).sorted_indices().tocoo()
    backers = (hierarchy.members @ scores.sign()).sorted_indices()
    return pl.DataFrame(
        {
            "event": means.row.astype(np.int64),
            "type": pl.Series(ids).gather(means.col),
            "score": means.data.round(4),
            "backers": backers.data,
        }
    )
