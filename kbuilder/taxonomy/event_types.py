"""An event's types, from the categories of all its reports."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.corpus import Corpus
from kbuilder.events.hierarchy import Hierarchy
from kbuilder.taxonomy.article_types import ArticleTypes
from kbuilder.taxonomy.categories import type_name
from kbuilder.taxonomy.language_models import distributions
from kbuilder.taxonomy.wordnet import ROOT

LEAST_FIRST = 0.2
LEAST_OTHER = 0.1
MOST_TYPES = 3


def type_events(article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """Rows of event, type, name and score, best first. Every event has at least one."""
    copies = np.bincount(hierarchy.original, minlength=len(corpus))[hierarchy.original]
    votes = distributions(csr_array(hierarchy.members.multiply(1 / np.sqrt(copies))))
    shares = (votes @ article_types.scores).tocoo()
    types = pl.Series([category.type for category in article_types.categories])
    found = (
        pl.DataFrame({"event": shares.row, "type": types.gather(shares.col), "score": shares.data})
        .cast({"event": pl.Int64, "score": pl.Float64})
        .group_by("event", "type")
        .agg(pl.col("score").sum().round(3))
        .filter(pl.col("score") >= LEAST_OTHER, pl.col("score").max().over("event") >= LEAST_FIRST)
        .sort("event", "score", "type", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("event") < MOST_TYPES)
    )
    events = pl.DataFrame({"event": np.arange(len(hierarchy), dtype=np.int64)})
    rows = events.join(found, on="event", how="left", maintain_order="left_right").with_columns(
        pl.col("type").fill_null(ROOT), pl.col("score").fill_null(1.0)
    )
    names = {id: type_name(id) for id in rows["type"].unique()}
    return rows.select("event", "type", pl.col("type").replace_strict(names).alias("name"), "score")
