"""Cutting labelled stores into the samples that the grouping's weights are fitted on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.evaluation.fitting import Sample, fit_weights
from kbuilder.export.destination import destination
from kbuilder.grouping.levels import Reports
from kbuilder.grouping.weights import LEVELS, load_weights
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.lookup import require_articles
from kbuilder.pipeline.types import type_articles
from kbuilder.progress import step
from kbuilder.sources.labels import read_labels
from kbuilder.store import Store
from kbuilder.store.embedded.files import require_outside_stores
from kbuilder.store.schema import ARTICLE

_CONTEXT = 17_000  # articles around the labelled ones, at most
_MAIN_STORIES = ([1], [2, 3], list(range(1, 60)))  # by size
_SMALL = (6, 6, 15, 15, 40, 100, 250)  # articles in the small samples of each batch


def fit(store: Store, path: str | Path, output: Path, start: str | None) -> int:
    """Write the weights `start` as the labels move them. Returns how many articles have one."""
    require_outside_stores(output, store.location)
    with store.reading(), step("Measuring the labelled articles"):
        labels = fitting_labels(store, read_labels(path))
        samples = list(samples_of(store, labels))
    weights = fit_weights(samples, load_weights(start))
    with destination(output) as file:
        file.write(weights.to_json().encode())
    return labels.height


def fitting_labels(store: Store, given: pl.DataFrame) -> pl.DataFrame:
    """As `Sample` has them. On a level that its batch labels, an article with none is alone."""
    require_articles(store)
    given = given.filter(pl.any_horizontal(pl.col("happening", *LEVELS).is_not_null()))
    labels = given.join(store.read(ARTICLE, ["id"], {"id": given["id"].to_list()}), on="id")
    if labels.is_empty():
        raise KBuilderError(
            f"No article in {store.location} has an event or a story. Use the stored ids."
        )
    labels = labels.with_columns(pl.col("batch").fill_null("")).sort("id")
    is_news = pl.col("happening").fill_null(True)

    def has(column: pl.Expr) -> pl.Expr:
        return column.is_not_null().any().over("batch")

    names, narrower = {}, pl.format("article {}", "id")
    for level in LEVELS:
        narrower = pl.coalesce(pl.format(f"{level} {{}}", level), narrower)
        names[level] = pl.when(is_news & has(pl.col(level))).then(narrower)
    return labels.select(
        "id", "batch", happening=pl.when(has(pl.col("happening"))).then(is_news), **names
    )


def samples_of(store: Store, labels: pl.DataFrame) -> Iterator[Sample]:
    """One default has to serve an archive, a few months of news, and a handful of articles."""

    def sample(ids: pl.Series, weight: float = 1) -> Sample:
        corpus = load_corpus(store, ids.to_list())
        own = corpus.articles.select("id").join(labels, on="id", how="left", maintain_order="left")
        return Sample(Reports(corpus, type_articles(store, corpus).scores), own, weight)

    grouped = labels.filter(pl.any_horizontal(pl.col(LEVELS).is_not_null()).any().over("batch"))
    batches = grouped.sort("batch", "id").partition_by("batch")
    if batches[1:] or (batches and store.count(ARTICLE) > grouped.height):
        yield sample(_around(store, grouped["id"]), 0.5)
    yield from (sample(batch["id"]) for batch in labels.sort("batch", "id").partition_by("batch"))
    for batch in [*batches, grouped] if batches[1:] else batches:
        for seed, size in enumerate(size for size in _SMALL if 2 * size < batch.height):
            yield sample(_some_stories(batch, size, seed))
        # As when someone collects the coverage of one story, or of the main ones
        story = pl.struct("batch", "story")
        told = batch.drop_nulls("story").filter(pl.col("event").n_unique().over(story) > 2)
        told = told.with_columns(
            rank=pl.struct(pl.len().over(story), story.alias("key")).rank("dense", descending=True)
        )
        for ranks in _MAIN_STORIES:
            if (chosen := told.filter(pl.col("rank").is_in(ranks))).height:
                yield sample(chosen["id"])


def _around(store: Store, labelled: pl.Series) -> pl.Series:
    articles = store.read(ARTICLE, ["id", "published", "digest"]).sort("published")
    is_labelled = pl.col("id").is_in(labelled.implode())
    days = articles.filter(is_labelled).select(pl.col("published").unique(maintain_order=True))
    days = days.with_columns(nearest="published")
    near = articles.join_asof(days, on="published", strategy="nearest")
    order = near.sort(~is_labelled, (pl.col("published") - pl.col("nearest")).abs(), "digest")
    return order["id"].head(max(_CONTEXT, len(labelled)))


def _some_stories(batch: pl.DataFrame, size: int, seed: int) -> pl.Series:
    """Whole stories or events, the larger the likelier, as when someone collects a few by hand."""
    random = np.random.default_rng(seed)
    drawn = batch.with_columns(
        draw=random.random(batch.height), group=pl.coalesce("story", "event", "wider", "id")
    )
    drawn = drawn.filter(pl.col("draw").rank().over("group") <= max(size // 4, 3))
    return drawn.sort(pl.col("draw").min().over("group"), "id")["id"].head(size)
