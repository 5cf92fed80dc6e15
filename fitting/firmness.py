"""Which groups last. It needs no labels: archives are grouped again and again as they grow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from fitting.corpora import Corpora
from kbuilder.core.corpus import Corpus, Flags, Integers, Matrix
from kbuilder.core.fitted import Features, Scorer, as_file
from kbuilder.evaluation.training import Examples, fit_network, joined
from kbuilder.grouping.firmness import firmness_features
from kbuilder.grouping.levels import Reports, find_levels
from kbuilder.grouping.weights import load_weights
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.types import type_articles
from kbuilder.store.schema import ARTICLE

# Beside the labelled slices: more of allsides, whose few topics make the most piles
PERIODS = (
    (date(2012, 10, 1), date(2012, 12, 31)),
    (date(2013, 9, 1), date(2013, 11, 30)),
    (date(2015, 1, 1), date(2015, 3, 31)),
    (date(2016, 9, 1), date(2016, 11, 30)),
    (date(2020, 1, 15), date(2020, 3, 31)),
)
AGES = np.linspace(0, 1, 24)[1:] ** 1.5  # as shares of the articles; most changes while it is young
HANDFULS = (1, 1, 2, 3, 5, 8)  # of stories
STAKE = (
    3  # of a group that dissolves: its id may have been cited, and a withheld one can come later
)
SIZE = (6, 8, 2_000, 20.0)


@dataclass(frozen=True)
class Build:
    """The groups that may dissolve, in a build of some of an archive's articles."""

    features: Features
    members: Matrix  # groups × the archive's articles
    levels: list[Matrix]  # the same for all groups, by level

    def holds_half(self, members: Matrix) -> Flags:
        most = (members @ vstack(self.levels).T).max(axis=1).toarray()
        return np.asarray(2 * most >= members.sum(axis=1))


def fit(corpora: Corpora) -> str:
    examples = [_examples(*archive) for archive in _archives(corpora)]
    return as_file({"lasting": Scorer({}, fit_network(Examples.joined(examples), *SIZE))})


def _archives(corpora: Corpora) -> Iterator[tuple[Corpus, Matrix]]:
    for batch in corpora.batches():
        if any("event" in label for label in batch.labels):  # the others are scattered draws
            yield batch.corpus, batch.types.scores
    store = corpora.store("allsides")
    articles = store.read(ARTICLE, ["id", "published"])
    for period in PERIODS:
        ids = articles.filter(pl.col("published").is_between(*period))["id"]
        corpus = load_corpus(store, ids.to_list())
        yield corpus, type_articles(store, corpus).scores


def _examples(corpus: Corpus, type_scores: Matrix) -> Examples:
    days = np.unique(corpus.days[(AGES * (len(corpus) - 1)).astype(int)])
    builds = [_build(corpus, type_scores, np.flatnonzero(corpus.days <= day)) for day in days]
    futures = [(build, builds[n + 1 :]) for n, build in enumerate(builds[:-1])]
    # A small corpus may also be a few stories that someone collected, and those are no piles.
    stories, random = builds[-1].levels[-1], np.random.default_rng(0)
    sizes = stories.sum(axis=1).astype(float)
    for count in HANDFULS:
        drawn = random.choice(len(sizes), count, replace=False, p=sizes**2 / (sizes @ sizes))
        rows = np.sort(stories[drawn].indices).astype(np.int64)
        futures.append((_build(corpus, type_scores, rows), builds[-1:]))
    lasts = np.concatenate(
        [np.all([one.holds_half(own.members) for one in later], axis=0) for own, later in futures]
    )
    # A group counts once however many builds have it, as its id does.
    members = csr_array(vstack([own.members for own, _ in futures]))
    keys = members @ random.integers(1 << 40, size=len(corpus))
    _, same, times = np.unique(keys, return_inverse=True, return_counts=True)
    features = joined([own.features for own, _ in futures])
    return Examples.of(features, lasts.astype(float), np.where(lasts, 1, STAKE) / times[same])


def _build(corpus: Corpus, type_scores: Matrix, rows: Integers) -> Build:
    features, members, levels = [], [], []
    for found in find_levels(Reports(_part(corpus, rows), type_scores[rows]), load_weights()):
        cells = np.ones(len(rows), np.int64), (found.groups.of[found.row_of], rows)
        levels.append(csr_array(cells, shape=(len(found.is_new), len(corpus))))
        members.append(levels[-1][found.may_dissolve])
        features.append(firmness_features(found))
    return Build(joined(features), csr_array(vstack(members)), levels)


def _part(corpus: Corpus, rows: Integers) -> Corpus:
    """As if only these articles had been read, which takes several times as long."""
    words = corpus.words
    counts = {name: getattr(words, name)[rows] for name in ("title", "lead", "text", "capitalised")}
    mentions = corpus.mentions.filter(pl.col("article").is_in(rows))
    return Corpus(
        corpus.articles[rows],
        replace(words, **counts),
        corpus.entities[mentions["entity"].unique().sort()],
        mentions.with_columns(
            article=np.searchsorted(rows, mentions["article"].to_numpy()),
            entity=pl.col("entity").rank("dense").cast(pl.Int64) - 1,
        ),
    )
