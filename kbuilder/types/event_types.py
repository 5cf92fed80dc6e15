"""An event's types, from the categories of all its reports.

EVIN intersects the reports' types, which leaves a large event with none. Here a type's score is
its mean over the reports, and the n syndicated copies of one report count as √n. Reports that are
spread over battles, sieges and a truce agree on a conflict, so a family of types competes with its
members. A story prefers the type that most of its reports share, and a part has its story's type
if its own words lean that way.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.types.article_types import ArticleTypes
from kbuilder.types.categories import families, type_name
from kbuilder.types.language_models import distributions
from kbuilder.types.wordnet import ROOT

# A first type needs FIRST + CHANCE / reports: the fewer reports, the more a score owes to chance.
FIRST, CHANCE = 0.12, 0.22
# A further type needs this much, with fewer than SEVERAL reports and with more.
FURTHER_OF_FEW, FURTHER_OF_SEVERAL, SEVERAL = 0.02, 0.08, 3
# What only one report says is a side issue among this many, or in a story of SEVERAL.
MANY = 5
MOST_TYPES = 3
# A family's type has this share of the family's score, so a member that has more stays ahead.
FAMILY, FAMILY_OF_STORY = 0.6, 0.75
# A field of policy, a category of this weight, says what is at stake and not what happened.
FIELD_WEIGHT, FIELD = 0.5, 0.55
# A story passes on a type with this score, to the parts in which this share of reports lean to it.
STORY_TYPE, LEANING, INHERITED = 0.3, 0.5, 0.3


def type_events(article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """Rows of event, type, name and score, best first. An event that none fits has the root."""
    numbers = np.arange(len(hierarchy), dtype=np.int64)
    events = pl.DataFrame(
        {
            "event": numbers,
            "parent": hierarchy.parent,
            "reports": hierarchy.members.sum(axis=1),
            "has_parts": np.isin(numbers, hierarchy.parent),
        }
    )
    tally = _Tally(article_types, corpus, hierarchy)
    own = _own_types(tally, article_types, events)
    found = (
        pl.concat([own, _inherited(tally, article_types, events, own)])
        .sort("event", "score", "type", descending=[False, True, False])
        .unique(["event", "type"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("event") < MOST_TYPES)
    )
    rows = events.join(found, on="event", how="left", maintain_order="left_right").with_columns(
        pl.col("type").fill_null(ROOT), pl.col("score").round(4).fill_null(1.0)
    )
    names = {id: type_name(id) for id in rows["type"].unique()}
    return rows.select(
        "event",
        "type",
        name=pl.col("type").replace_strict(names),
        score="score",
        asserted=pl.col("event").is_first_distinct() & (pl.col("type") != ROOT),
        probability=pl.lit(None, pl.Float64),
        article=pl.lit(None, pl.Int64),
        sentence=pl.lit(None, pl.String),
    )


class _Tally:
    """Turns what articles say of categories into what events say of types."""

    def __init__(self, article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> None:
        types = [category.type for category in article_types.categories]
        self.types, self._type_of = np.unique(types, return_inverse=True)
        copies = np.bincount(hierarchy.original, minlength=len(corpus))[hierarchy.original]
        self._members = hierarchy.members
        self._votes = distributions(csr_array(hierarchy.members.multiply(1 / np.sqrt(copies))))

    def by_type(self, by_category: Matrix) -> Matrix:
        cells = (np.arange(len(self._type_of)), self._type_of)
        return csr_array(by_category @ csr_array((np.ones(len(self._type_of)), cells)))

    def means(self, scores: Matrix, types: list[str]) -> pl.DataFrame:
        """Rows of event, type, score and backers: how many of its reports have the type at all."""
        # Both products have the same cells, so sorted they line up.
        means = (self._votes @ scores).sorted_indices().tocoo()
        backers = (self._members @ scores.sign()).sorted_indices()
        return pl.DataFrame(
            {
                "event": means.row.astype(np.int64),
                "type": pl.Series(types, dtype=pl.String).gather(means.col),
                "score": means.data.astype(np.float64).round(4),
                "backers": backers.data.astype(np.int64),
            }
        )


def _own_types(tally: _Tally, article_types: ArticleTypes, events: pl.DataFrame) -> pl.DataFrame:
    """Rows of event, type and score, for the events whose reports agree enough on some type."""
    scores = tally.by_type(article_types.scores)
    single = tally.means(scores, tally.types.tolist())
    fields = [c.type for c in article_types.categories if c.weight <= FIELD_WEIGHT]
    is_small = pl.col("reports") < pl.when("has_parts").then(SEVERAL).otherwise(MANY)
    further = (
        pl.when(pl.col("reports") < SEVERAL).then(FURTHER_OF_FEW).otherwise(FURTHER_OF_SEVERAL)
    )
    what_happened = pl.when(pl.col("type").is_in(fields)).then(FIELD).otherwise(1)
    shared = pl.when("has_parts").then((pl.col("backers") / pl.col("reports")).sqrt()).otherwise(1)
    broad = _family_types(tally, scores, single, events)
    return (
        pl.concat([single.with_columns(support="score"), broad])
        .join(events, on="event")
        .filter(is_small | (pl.col("backers") > 1))
        .filter(
            pl.col("score") >= further,
            pl.max("support").over("event") >= FIRST + CHANCE / pl.col("reports"),
        )
        .select("event", "type", pl.col("score") * what_happened * shared)
    )


def _family_types(
    tally: _Tally, scores: Matrix, single: pl.DataFrame, events: pl.DataFrame
) -> pl.DataFrame:
    """The families that outscore each of their members. A report backs one with its best member."""
    members = {head: [head, *types] for head, types in families().items()}
    best = [
        scores[:, np.flatnonzero(np.isin(tally.types, types))].max(axis=1).toarray()
        for types in members.values()
    ]
    links = pl.DataFrame({"head": members.keys(), "type": members.values()}).explode("type")
    share = pl.when("has_parts").then(FAMILY_OF_STORY).otherwise(FAMILY)
    rivals = single.join(links, on="type").group_by("event", type="head").agg(rival=pl.max("score"))
    return (
        tally.means(csr_array(np.column_stack(best)), list(members))
        .join(events, on="event")
        .with_columns(score=share * pl.col("score"), support="score")
        .join(rivals, on=["event", "type"])
        .filter(pl.col("score") > pl.col("rival"))
        .select(*single.columns, "support")
    )


def _inherited(
    tally: _Tally, article_types: ArticleTypes, events: pl.DataFrame, own: pl.DataFrame
) -> pl.DataFrame:
    """Stories' types for their parts. They rank below the first type that a part has itself."""
    leanings = tally.means(tally.by_type(article_types.leanings).sign(), tally.types.tolist())
    subjects = [c.type for c in article_types.categories if c.weight < 1]
    firsts = own.group_by("event").agg(first=pl.max("score"))
    return (
        events.join(own.filter(pl.col("score") >= STORY_TYPE), left_on="parent", right_on="event")
        .join(leanings.filter(pl.col("score") >= LEANING), on=["event", "type"], how="semi")
        .join(firsts, on="event", how="left")
        # A report of a match that never names the sport is still soccer, but one from the
        # stricken town is no earthquake unless something else is known of it.
        .filter(pl.col("first").is_not_null() | pl.col("type").is_in(subjects))
        .select("event", "type", pl.col("score") * INHERITED * pl.col("first").fill_null(1))
    )
