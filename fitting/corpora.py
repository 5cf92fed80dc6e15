"""The corpora, with our labels and with those that they come with."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from kbuilder import KnowledgeBase
from kbuilder.sources.labels import read_labels
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE

LABELS = Path(__file__).resolve().parents[1] / "labels"
REAL = ("wikinews", "allsides", "headlines-2020")
# The labelled articles once more, cut to the length that feeds give
SHORTENED = {"wikinews-short": "wikinews"}
_OPENING = r"(?s)^(.{0,400})(?:\s|$)"
WRITTEN = tuple(sorted(file.stem for file in LABELS.glob("written-*.jsonl")))

# Wikinews of these days is kept for testing.
TESTED = [
    (date(2006, 3, 1), date(2006, 7, 9)),
    (date(2008, 7, 1), date(2008, 12, 31)),
    (date(2010, 1, 1), date(2010, 7, 14)),
]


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

    def ours(self, name: str) -> pl.DataFrame:
        labels = read_labels(_labels_file(name)).with_columns(pl.col("batch").fill_null(name))
        return labels.filter(~pl.col("batch").is_in(self.left_out))

    def _articles(self, name: str) -> Path | pl.DataFrame:
        if name in WRITTEN:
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
