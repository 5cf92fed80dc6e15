"""Scoring a knowledge base against a list of true events, by DROP's measures."""

from pathlib import Path

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.evaluation.drop import PEAK_SLACK_WINDOWS, score_entities, score_peaks
from kbuilder.evaluation.drop_truth import read_true_events
from kbuilder.pipeline.lookup import require_build
from kbuilder.pipeline.relations.profile import read_timelines
from kbuilder.relations.appearances import named_entities
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.events import CONFIDENT, EVENT, PARTICIPATED_IN
from kbuilder.store.schema.relations import CLUSTER, MEMBER_OF

_PERIOD = ("id", "start_date", "end_date")


def evaluate_relations(
    store: Store, settings: Settings, path: str | Path, overlap: float = 0.0
) -> dict[str, float]:
    """Measures named "clusters.…", "events.…" and "peaks.…"."""
    if not 0 <= overlap <= 1:
        raise KBuilderError("The overlap is a share: give a number from 0 to 1.")
    require_build(store)
    truth = linked_truth(store, path)
    ids = truth.join(store.read(ENTITY, ("id",)), left_on="entity", right_on="id")["entity"]
    ids = ids.unique().sort()
    timelines = read_timelines(store, settings, ids.to_list())
    peaks = timelines.peaks.with_columns(entity=ids.gather(timelines.peaks["entity"]))
    peaks = peaks.filter(
        pl.col("end_date") >= truth["start_date"].min(),
        pl.col("start_date") <= truth["end_date"].max(),
    )
    clusters = store.read(MEMBER_OF).rename({"cluster": "group"})
    events = store.read(PARTICIPATED_IN).rename({"event": "group"})
    shown = store.read(EVENT, (*_PERIOD, "confidence", "hidden")).filter(
        ~pl.col("hidden"), pl.col("confidence") >= CONFIDENT
    )
    groups = {
        "clusters": clusters.join(store.read(CLUSTER, _PERIOD), left_on="group", right_on="id"),
        "events": events.join(shown, left_on="group", right_on="id"),
    }
    scores = {name: score_entities(truth, found, overlap) for name, found in groups.items()}
    scores["peaks"] = score_peaks(
        truth, peaks, PEAK_SLACK_WINDOWS * timelines.articles.windows.days
    )
    return {f"{name}.{key}": value for name, part in scores.items() for key, value in part.items()}


def linked_truth(store: Store, path: str | Path) -> pl.DataFrame:
    """The file's true events with ids for names. An unknown name stays, and is never found."""
    truth = read_true_events(path)
    entities = store.read(ENTITY, ("id", "name", "variants"))
    known = named_entities(truth["entity"].unique(), entities)
    return (
        truth.join(known, left_on="entity", right_on="item", how="left")
        .with_columns(entity=pl.coalesce("id", pl.format("unknown {}", "entity")))
        .drop("id")
    )
