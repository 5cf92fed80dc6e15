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
FIRST, CHANCE = 0.14, 0.2
LEAST_SCORE = 0.07
MOST_TYPES = 3


def type_events(article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """Rows of event, type, name and score, best first. An event that none fits has the root."""
    ids, type_of = np.unique([c.type for c in article_types.categories], return_inverse=True)
    cells = (np.arange(len(type_of)), type_of)
    scores = article_types.scores @ csr_array((np.ones(len(type_of)), cells))
    copies = np.bincount(hierarchy.original, minlength=len(corpus))[hierarchy.original]
    votes = csr_array(hierarchy.members.multiply(1 / np.sqrt(copies)))
    means = (distributions(votes) @ scores).tocoo()
    needed = FIRST + CHANCE / votes.sum(axis=1)
    found = (
        pl.DataFrame(
            {
                "event": means.row.astype(np.int64),
                "type": pl.Series(ids).gather(means.col),
                "score": means.data.round(4),
                "needed": needed[means.row],
            }
        )
        .filter(pl.col("score") >= LEAST_SCORE)
        .filter(pl.col("score").max().over("event") >= pl.col("needed"))
        .sort("event", "score", "type", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("event") < MOST_TYPES)
    )
    events = pl.DataFrame({"event": np.arange(len(hierarchy), dtype=np.int64)})
    rows = events.join(found, on="event", how="left", maintain_order="left_right").with_columns(
        pl.col("type").fill_null(ROOT), pl.col("score").fill_null(1.0)
    )
    names = {id: type_name(id) for id in rows["type"].unique()}
    return rows.select("event", "type", pl.col("type").replace_strict(names).alias("name"), "score")
