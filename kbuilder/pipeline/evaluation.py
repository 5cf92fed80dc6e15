"""Scoring a knowledge base against a user's labels, or a list of true events."""

from pathlib import Path

import numpy as np
import polars as pl

from kbuilder.core.hierarchy import NO_PARENT
from kbuilder.errors import KBuilderError
from kbuilder.evaluation.assertions import score_assertions
from kbuilder.evaluation.drop_measures import PEAK_SLACK_WINDOWS, score_entities, score_peaks
from kbuilder.evaluation.measures import Found, score_structure, score_typing
from kbuilder.pipeline.events.selection import best_first
from kbuilder.pipeline.lookup import require_build
from kbuilder.pipeline.timelines import read_timelines
from kbuilder.records import CONFIDENT, Evaluation
from kbuilder.relations.appearances import named_entities
from kbuilder.settings import Settings
from kbuilder.sources.labels import read_labels, read_true_events
from kbuilder.store import Store
from kbuilder.store.schema import (
    ARTICLE,
    CLUSTER,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    HAPPENED_BEFORE,
    HAS_TYPE,
    MEMBER_OF,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.types.wordnet import taxonomy

_PERIOD = ("id", "start_date", "end_date")


def evaluate_labels(store: Store, path: str | Path) -> Evaluation:
    """Score every event, whatever its confidence, hidden ones included."""
    require_build(store)
    given = read_labels(path)
    ids = given["id"].to_list()
    reports = store.read(REPORTS, ("article", "event"), {"article": ids})
    labels = (
        given.join(reports.rename({"article": "id", "event": "found"}), on="id")
        .join(store.read(ARTICLE, ("id", "published"), {"id": ids}), on="id")
        .sort("id")
    )
    if labels.is_empty():
        example = next(store.scan(ARTICLE, ("id",)), pl.DataFrame({"id": [""]}))["id"][0]
        raise KBuilderError(
            f"No article in {path} has an event in {store.location}. Its first id is {ids[0]!r}, "
            f"and a stored one is {example!r}. Use the stored ids, and build before evaluating."
        )
    events = store.read(EVENT, ("id", "confidence"))
    found = _read_events(store, events["id"], labels["found"])
    scores = score_structure(found, labels)
    if labels["happening"].count():
        scores = score_assertions(found, events["confidence"].to_numpy(), labels) | scores
    unseen: set[str] = set()
    if (typed := labels.drop_nulls("types")).height:
        wanted = [set(types) for types in typed["types"].to_list()]
        meets = _labels_met(store)
        rows = best_first(store.read(HAS_TYPE, where={"event": typed["found"].unique().to_list()}))
        types = dict(rows.group_by("event").agg("type").iter_rows())
        ranked = [[meets[kind] for kind in types.get(event, ())] for event in typed["found"]]
        scores |= score_typing(ranked, wanted)
        unseen = set().union(*wanted).difference(*meets.values())
    missing = given.join(labels, on="id", how="anti", maintain_order="left")["id"].to_list()
    return Evaluation(scores, labels.height, missing, sorted(unseen))


def _read_events(store: Store, ids: pl.Series, event_of: pl.Series) -> Found:
    number = {event: n for n, event in enumerate(ids)}
    parent = np.full(len(number), NO_PARENT)
    for part, whole in store.read(SUB_EVENT_OF, ("part", "whole")).iter_rows():
        parent[number[part]] = number[whole]
    links = store.read(HAPPENED_BEFORE, ("earlier", "later")).iter_rows()
    return Found(
        np.array([number[event] for event in event_of], np.int64),
        parent,
        [(number[earlier], number[later]) for earlier, later in links],
    )


def _labels_met(store: Store) -> dict[str, set[str]]:
    """For each stored type, the ids and lemmas of itself and of every broader type."""
    names = {
        kind: {kind, *(lemma.replace("_", " ").casefold() for lemma in lemmas)}
        for kind, lemmas in store.read(EVENT_TYPE, ("id", "lemmas")).iter_rows()
    }
    above = taxonomy().above
    return {kind: set().union(*(names.get(up, ()) for up in above([kind]))) for kind in names}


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
