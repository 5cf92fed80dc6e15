"""What is news, and what is one event, one story or one wider story."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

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
    "wikinews": (NAMED, 10),
    "wikinews-named": (NAMED, 4),
}


def samples_in(corpora: Corpora) -> Iterator[Sample]:
    for name, weight in OURS.items():
        if (labels := corpora.ours(name)).height:
            yield from _samples(corpora.store(name), labels, weight)
    for name, (levels, weight) in THEIRS.items():
        if name not in corpora.left_out:
            labels = corpora.theirs(name).with_columns(**{"story": None, "event": None} | levels)
            # The labelled articles of wikinews on their own are wikinews-named.
            count = 1 if name == "wikinews" else None
            yield from islice(_samples(corpora.store(name), labels, weight), count)


def _samples(store: Store, labels: pl.DataFrame, weight: float) -> Iterator[Sample]:
    for sample in samples_of(store, fitting_labels(store, labels)):
        yield replace(sample, weight=sample.weight * weight)


def fit(corpora: Corpora) -> str:
    return fit_weights(list(samples_in(corpora))).to_json()
