"""A labelled corpus, ingested and typed as in a build, and how a method is scored on it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Integers, Matrix
from kbuilder.core.hierarchy import NO_PARENT
from kbuilder.errors import KBuilderError
from kbuilder.evaluation.measures import Found, Scores, labelled, score_grouping, score_structure
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.types import type_articles
from kbuilder.sources.labels import read_labels
from kbuilder.store.schema import ARTICLE

_ARTICLES = ("articles.*", "news.*")
_LABELS = ("labels.*", "gold.*")


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    type_scores: Matrix
    labels: pl.DataFrame  # by article: published, event and story

    @property
    def level(self) -> str:
        """The label that baselines, which have only one level, aim at."""
        return "event" if self.labels["event"].count() else "story"

    @property
    def true_groups(self) -> int:
        """The number of groups; with some articles unlabelled, scaled up to all."""
        articles, groups = labelled(self.labels[self.level])
        return round((int(groups.max()) + 1) * len(self.corpus) / len(articles))

    def merit(self, groups: Integers) -> float:
        """What a tuned baseline maximises."""
        articles, true = labelled(self.labels[self.level])
        return score_grouping("all", groups[articles], true)["all.bcubed.f1"]

    def score(self, found: Found) -> Scores:
        scores = score_structure(found, self.labels)
        if self.level == "event":
            articles, true = labelled(self.labels["event"])
            scores |= score_grouping("root", found.root_of[articles], true)
        return {name: value for name, value in scores.items() if found.links or "chain" not in name}


def flat(groups: Integers) -> Found:
    """Groups as events, with no super-events and no chains."""
    numbers, event_of = np.unique(groups, return_inverse=True)
    return Found(event_of, np.full(len(numbers), NO_PARENT), [])


def find_corpora(folder: Path) -> dict[str, tuple[Path, Path]]:
    """The articles and labels in the folder and in each of its subfolders, by folder name."""
    corpora = {}
    for place in [folder, *sorted(folder.glob("*/"))]:
        articles, labels = (
            [file for pattern in patterns for file in sorted(place.glob(pattern))]
            for patterns in (_ARTICLES, _LABELS)
        )
        if articles and labels:
            corpora[place.resolve().name] = (articles[0], labels[0])
    if not corpora:
        raise KBuilderError(
            f"{folder} has no labelled corpus. Each needs a folder with a file named "
            f"{' or '.join(_ARTICLES)} and one named {' or '.join(_LABELS)}."
        )
    return corpora


def load_task(articles: Path, labels: Path, store: Path) -> Task:
    """The articles are ingested into `store`, unless it already has some."""
    given = read_labels(labels)
    with KnowledgeBase(store) as kb:
        if not kb.store.count(ARTICLE):
            kb.ingest(articles)
        with kb.store.reading():
            corpus = load_corpus(kb.store)
            type_scores = type_articles(kb.store, corpus).scores
    rows = corpus.articles.select("id", "published")
    rows = rows.join(given, on="id", how="left", maintain_order="left")
    if not rows["event"].count() + rows["story"].count():
        raise KBuilderError(f"{labels} gives no article of {articles} an event or a story.")
    return Task(corpus, type_scores, rows)
