"""What an event's reports, and those of its parts, say together of each type."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import logit

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.fitted import Features
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.sparse import by_cell, scaled_columns, with_values
from kbuilder.types.candidates import Kinds
from kbuilder.types.language_models import distributions

_WORTH_WEIGHING = 0.02


def mean_over_reports(by_article: Matrix, hierarchy: Hierarchy) -> Matrix:
    return csr_array(_votes(hierarchy) @ by_article)


def event_features(
    judged: pl.DataFrame, corpus: Corpus, hierarchy: Hierarchy, kinds: Kinds
) -> tuple[pl.DataFrame, Features]:
    """Frame[event, type, has_parts, the article to cite], from what `judge_articles` gives."""
    places = judged["article"].to_numpy(), judged["type"].to_numpy()
    signs = {
        name: csr_array((judged[name].to_numpy(), places), shape=(len(corpus), len(kinds.ids)))
        for name in judged.columns[2:]
    }
    rows = _best_reports(judged, hierarchy)
    events, types = rows["event"].to_numpy(), rows["type"].to_numpy()
    stories = np.where(hierarchy.parent[events] == NO_PARENT, events, hierarchy.parent[events])
    votes = _votes(hierarchy)
    sizes = np.bincount(hierarchy.event_of)[hierarchy.event_of]
    weightings = {
        "all reports": votes,
        "early reports": _early_votes(votes, corpus),
        "large parts": distributions(scaled_columns(votes, sizes)),
    }

    def at(matrix: Matrix, events: Integers = events) -> Reals:
        return np.asarray(matrix[events, types]) if rows.height else np.zeros(0)

    def odds(chances: Reals) -> Reals:
        return np.asarray(logit(np.clip(chances, 0.01, 0.99)))

    features = {"chance: highest": odds(rows["chance"].to_numpy())}
    for name, weights in weightings.items():
        features[f"chance: in {name}"] = odds(at(weights @ signs["chance"]))
        features[f"story: in {name}"] = at(weights @ signs["story"])
    for name, sign in signs.items():
        means = csr_array(votes @ sign)
        features[f"{name}: mean"] = at(means)
        if name in ("chance", "story", "category", "mention"):
            features[f"{name}: in its story"] = at(means, stories)
            features[f"{name}: of the best"] = means.max(axis=1).toarray()[events]
            features[f"{name}: of narrower types"] = at(means @ kinds.broader)
            features[f"{name}: of broader types"] = at(means @ kinds.broader.T)
            features[f"{name}: of its siblings"] = at(means @ kinds.siblings)
            features[f"{name}: of its family"] = at(means @ kinds.family)
            features[f"{name}: of its family's head"] = at(means @ kinds.family.T)
    features |= {
        "size: reports": np.log(np.diff(votes.indptr))[events],
        "size: share with the type": at(votes @ signs["category"].sign()),
        "type: weight": kinds.weights[types],
        "type: has a category": kinds.has_category[types],
    }
    return rows.select("event", "type", "article", has_parts=hierarchy.is_whole[events]), features


def _votes(hierarchy: Hierarchy) -> Matrix:
    """Events × articles, each row summing to 1. The n syndicated copies of a report count as √n."""
    copies = np.bincount(hierarchy.original)[hierarchy.original]
    return distributions(scaled_columns(hierarchy.members, 1 / np.sqrt(copies))).sorted_indices()


def _early_votes(votes: Matrix, corpus: Corpus) -> Matrix:
    """They fall with the square of the days since the event's first report."""
    days = corpus.days[votes.indices]
    since = days - by_cell(votes, days[votes.indptr[:-1]])
    return distributions(with_values(votes, votes.data / (1 + since) ** 2))


def _best_reports(judged: pl.DataFrame, hierarchy: Hierarchy) -> pl.DataFrame:
    """For each event and type worth weighing: the earliest `article` with the highest `chance`."""
    events, articles = hierarchy.members.tocoo().coords
    members = pl.DataFrame({"event": events, "article": articles}).cast(pl.Int64)
    return (
        judged.filter(pl.max_horizontal("chance", "story", "category") >= _WORTH_WEIGHING)
        .select("article", "type", pl.col("chance").round(3))
        .join(members, on="article")
        .sort("event", "type", "chance", "article", descending=[False, False, True, False])
        .unique(["event", "type"], keep="first", maintain_order=True)
    )
