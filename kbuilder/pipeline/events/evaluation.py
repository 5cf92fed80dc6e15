"""Scoring the stored events against a user's labels."""

from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.evaluation.found import Found
from kbuilder.evaluation.labels import read_labels
from kbuilder.evaluation.ratios import Scores
from kbuilder.evaluation.structure import score_structure
from kbuilder.evaluation.typing import score_typing
from kbuilder.events.hierarchy import NO_PARENT
from kbuilder.pipeline.events.selection import best_first
from kbuilder.pipeline.lookup import require_build
from kbuilder.store import Store
from kbuilder.store.schema.articles import ARTICLE
from kbuilder.store.schema.events import EVENT, HAPPENED_BEFORE, HAS_TYPE, REPORTS, SUB_EVENT_OF
from kbuilder.store.schema.types import EVENT_TYPE, SUBCLASS_OF


@dataclass(frozen=True)
class Evaluation:
    scores: Scores  # named as in docs/evaluation.md
    articles: int  # labelled articles that were scored
    missing: list[str]  # ids that have labels but no event in the store
    unseen_types: list[str]  # type labels that no event in the store meets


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
    scores = score_structure(_read_events(store, labels["found"]), labels)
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


def _read_events(store: Store, event_of: pl.Series) -> Found:
    number = {event: n for n, event in enumerate(store.read(EVENT, ("id",))["id"])}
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
    upwards: nx.DiGraph[str] = nx.DiGraph(store.read(SUBCLASS_OF, ("type", "parent")).rows())
    upwards.add_nodes_from(names)
    return {
        kind: own.union(*(names[broader] for broader in nx.descendants(upwards, kind)))
        for kind, own in names.items()
    }
