"""What is news, and what is one event, one story or one wider story."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from fitting.corpora import REAL, SHORTENED, WRITTEN, Corpora
from kbuilder.evaluation.fitting import Sample, fit_weights
from kbuilder.pipeline.fitting import fitting_labels, samples_of
from kbuilder.store import Store

# By corpus: its weight. Model-written news is the only kind here with several outlets over years.
OURS = dict.fromkeys(REAL, 1.0) | dict.fromkeys(SHORTENED, 0.5) | dict.fromkeys(WRITTEN, 2.0)
# By corpus: what its own labels stand for on each level, and their weight
INCIDENTS = {"event": "event", "story": "event", "wider": "event"}
NAMED = {"story": "story", "wider": "story"}
THEIRS = {
    "basil": (INCIDENTS, 3),
    "current-events": ({"wider": "story"}, 2),
    "ebola": ({"event": "event"}, 2),
    "shootings": (INCIDENTS, 1),
    "shootings-short": (INCIDENTS, 3),
    "wikinews": (NAMED, 5),
    "wikinews-named": (NAMED, 4),
}


def samples_in(corpora: Corpora) -> Iterator[Sample]:
    for name, weight in OURS.items():
        if (labels := corpora.ours(name)).height:
            yield from _samples(corpora.store(name), labels, weight)
    for name, (levels, weight) in THEIRS.items():
        if name not in corpora.left_out:
            labels = corpora.theirs(name).with_columns(**{"story": None, "event": None} | levels)
            samples = _samples(corpora.store(name), labels, weight)
            # The labelled articles of wikinews on their own are wikinews-named.
            yield from [_closed(next(samples), corpora)] if name == "wikinews" else samples


def _closed(sample: Sample, corpora: Corpora) -> Sample:
    """What its editors put in no story's category is in none. Or a stray would never count."""
    rows = sample.labels.with_row_index().join(corpora.tested("wikinews"), on="id", how="anti")
    outside = rows.filter(pl.col("wider").is_null())["index"].sort()
    return replace(sample, outside=outside.to_numpy().astype(np.int64))


def _samples(store: Store, labels: pl.DataFrame, weight: float) -> Iterator[Sample]:
    for sample in samples_of(store, fitting_labels(store, labels)):
        yield replace(sample, weight=sample.weight * weight)


def _lenient(sample: Sample) -> Sample:
    """With no stray counted, and less weight on archives, where labels see only part of a story."""
    is_halved = sample.is_archive and not len(sample.outside)
    return replace(sample, outside=sample.outside[:0], weight=sample.weight / (1 + is_halved))


def fit(corpora: Corpora) -> str:
    """Only stories are fitted strictly. Events and wider stories would then stay in pieces."""
    samples = list(samples_in(corpora))
    strict, weights = fit_weights(samples), fit_weights(list(map(_lenient, samples)))
    weights.networks |= {name: one for name, one in strict.networks.items() if "story" in name}
    return weights.to_json()
