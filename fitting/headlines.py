"""Whether a bare headline belongs with a text, as when a user adds a list of links to an archive.

Real archives have few such pairs, so some labelled reports are cut to the headline. In the
model-written corpora, the reports of one week are nearly always of one event, and any shared word
would do. So those also get strays: reports of the other corpora, moved to the days of theirs.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from fitting.corpora import LABELS, WRITTEN, Corpora
from kbuilder import KnowledgeBase
from kbuilder.core.fitted import Scorer, as_file
from kbuilder.evaluation.fitting import Sample, Truth
from kbuilder.evaluation.training import Examples, fit_network
from kbuilder.grouping.levels import find_levels
from kbuilder.grouping.weights import load_weights
from kbuilder.pipeline.fitting import fitting_labels, samples_of
from kbuilder.store.schema import ARTICLE

SIZE = (4, 12, 6_000, 10.0)
_REAL, _REAL_CUT, _REAL_WEIGHT = ("wikinews", "allsides"), 0.25, 0.5
_SIZES = (40, 60, 80, 100, 120, 160, 220, 220)  # the corpus's own reports, in each mixture
_STRAYS = 0.25  # for each of those
_CUT, _STRAYS_CUT = 0.15, 0.8
_DAYS_APART = 3
_COLUMNS = ("id", "title", "text", "published", "source")


def fit(corpora: Corpora) -> str:
    weights, examples = replace(load_weights(), of_headlines={}), defaultdict(list)
    for sample in chain(_real(corpora), _written(corpora)):
        articles = sample.reports.views.articles
        for found in find_levels(sample.reports, weights):
            pairs, truth = found.graph.pairs, Truth(sample, found.level, found.row_of[articles])
            uneven = pairs.is_uneven(pairs.rows, pairs.others)
            ends = pairs.rows[uneven], pairs.others[uneven]
            own = Examples.of(pairs.features(*ends), truth.agreement(*ends), sample.weight)
            examples[found.level].append(own)
    networks = {level: fit_network(Examples.joined(own), *SIZE) for level, own in examples.items()}
    return as_file({level: Scorer({}, network) for level, network in networks.items()})


def _samples(
    corpora: Corpora, name: str, articles: pl.DataFrame, labels: pl.DataFrame
) -> Iterator[Sample]:
    kb = KnowledgeBase(corpora.stores / name)
    kb.ingest(articles.select(_COLUMNS))
    return samples_of(kb.store, fitting_labels(kb.store, labels))


def _real(corpora: Corpora) -> Iterator[Sample]:
    for name in _REAL:
        labels = corpora.ours(name)
        articles = corpora.store(name).read(ARTICLE, _COLUMNS, {"id": labels["id"].to_list()})
        kept = pl.Series(np.random.default_rng(0).random(articles.height) > _REAL_CUT)
        cut = articles.with_columns(text=pl.when(kept).then("text"))
        for sample in _samples(corpora, f"{name}-mixed", cut, labels):
            yield replace(sample, weight=sample.weight * _REAL_WEIGHT)


def _written(corpora: Corpora) -> Iterator[Sample]:
    written = {name: _read(name) for name in WRITTEN if name not in corpora.left_out}
    random = np.random.default_rng(0)

    def drawn(articles: pl.DataFrame, cut: float) -> pl.DataFrame:
        """Story by story, in a random order."""
        order, kept = map(pl.Series, random.random((2, articles.height)))
        rows = articles.with_columns(order=order, text=pl.when(kept > cut).then("text"))
        return rows.sort(pl.col("order").first().over("group"), "order").drop("order")

    for name, articles in written.items():
        others = pl.concat(rows for other, rows in written.items() if other != name)
        for number, size in enumerate(_SIZES):
            own = drawn(articles, _CUT).head(size)
            strays = drawn(others, _STRAYS_CUT).filter(pl.col("group").is_first_distinct())
            strays = strays.head(int(_STRAYS * own.height))
            days = random.choice(own["published"].to_numpy(), strays.height)
            days += random.integers(-_DAYS_APART, _DAYS_APART + 1, strays.height)
            mixed = pl.concat([own, strays.with_columns(published=days)])
            alone = strays.select("id", event="id", batch=pl.lit(name))
            labels = pl.concat([corpora.ours(name), alone], how="diagonal")
            yield next(_samples(corpora, f"{name}-mixed-{number}", mixed, labels))  # the whole


def _read(name: str) -> pl.DataFrame:
    rows = pl.read_ndjson(
        LABELS / f"{name}.jsonl", schema=dict.fromkeys((*_COLUMNS, "story", "event"), pl.String)
    )
    group = pl.format("{} {}", pl.lit(name), pl.coalesce("story", "event", "id"))
    return rows.with_columns(pl.col("published").str.to_date(), group=group).drop("story", "event")
