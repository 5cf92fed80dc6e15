"""The corpora, with our labels and with those that they come with."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from kbuilder import KnowledgeBase
from kbuilder.core.corpus import Corpus
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.grouping.levels import group_articles
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.types import type_articles
from kbuilder.sources.labels import read_labels
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE
from kbuilder.types.article_types import ArticleTypes

LABELS = Path(__file__).resolve().parents[1] / "labels"
REAL = ("wikinews", "allsides", "headlines-2020")
# The labelled articles once more, cut to the length that feeds give
SHORTENED = {"wikinews-short": "wikinews"}
_OPENING = r"(?s)^(.{0,400})(?:\s|$)"
WRITTEN = tuple(sorted(file.stem for file in LABELS.glob("written-*.jsonl")))
TYPED_HEADLINES = "typed-headlines"  # model-written too, with types alone

# Wikinews of these days is kept for testing.
TESTED = [
    (date(2006, 3, 1), date(2006, 7, 9)),
    (date(2008, 7, 1), date(2008, 12, 31)),
    (date(2010, 1, 1), date(2010, 7, 14)),
]


@dataclass(frozen=True)
class Batch:
    """Labelled articles, as a build of them alone sees them."""

    name: str
    store: Store
    corpus: Corpus
    labels: list[dict[str, Any]]  # by article: its line in labels/
    stories: dict[str, dict[str, Any]]  # by name: its line in labels/stories.jsonl

    @cached_property
    def types(self) -> ArticleTypes:
        return type_articles(self.store, self.corpus)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return group_articles(self.corpus, self.types.scores)

    def sheets(self) -> dict[int, dict[str, Any]]:
        """By event: the facts of its first report of a happening, where that has them labelled."""
        found: dict[int, dict[str, Any]] = {}
        first: dict[int, str] = {}
        for event, label in zip(self.hierarchy.event_of.tolist(), self.labels, strict=True):
            is_first = (
                "event" in label and first.setdefault(event, label["event"]) == label["event"]
            )
            if is_first and "actors" in label:
                found.setdefault(event, label)
        return found


@dataclass(frozen=True)
class Corpora:
    folder: Path
    stores: Path
    left_out: list[str]

    def store(self, name: str) -> Store:
        kb = KnowledgeBase(self.stores / name)
        if not kb.store.count(ARTICLE):
            kb.ingest(self._articles(name))
        return kb.store

    def batches(self, names: Iterable[str] = (*REAL, *WRITTEN)) -> Iterator[Batch]:
        stories = _lines(LABELS / "stories.jsonl")
        for name in names:
            store, batches = self.store(name), defaultdict[str, dict[str, Any]](dict)
            for label in _lines(_labels_file(name)):
                batches[label.get("batch", name)][label["id"]] = label
            for batch, labels in batches.items():
                if batch not in self.left_out:
                    corpus = load_corpus(store, list(labels))
                    own = {story["name"]: story for story in stories if story["batch"] == batch}
                    yield Batch(
                        batch, store, corpus, [labels[id] for id in corpus.articles["id"]], own
                    )

    def ours(self, name: str) -> pl.DataFrame:
        labels = read_labels(_labels_file(name)).with_columns(pl.col("batch").fill_null(name))
        return labels.filter(~pl.col("batch").is_in(self.left_out))

    def _articles(self, name: str) -> Path | pl.DataFrame:
        if name in (*WRITTEN, TYPED_HEADLINES):
            return _labels_file(name)
        if whole := SHORTENED.get(name):
            ids = read_labels(_labels_file(name))["id"].to_list()
            columns = ("id", "title", "text", "published", "source")
            articles = self.store(whole).read(ARTICLE, columns, {"id": ids})
            return articles.with_columns(pl.col("text").str.extract(_OPENING))
        return self.folder / name / "articles.jsonl.xz"

    def theirs(self, name: str) -> pl.DataFrame:
        labels = read_labels(self.folder / name / "gold.jsonl")
        is_tested = pl.any_horizontal(pl.col("published").is_between(*days) for days in TESTED)
        tested = self.store(name).read(ARTICLE, ["id", "published"]).filter(is_tested)
        return labels.join(tested, on="id", how="anti") if name.startswith("wikinews") else labels


def _labels_file(name: str) -> Path:
    return LABELS / f"{SHORTENED.get(name, name)}.jsonl"


def _lines(file: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, file.read_bytes().splitlines()))
