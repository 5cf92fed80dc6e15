from pathlib import Path

import polars as pl
import pytest
from relations.newsroom import FLOOD, SIEGE, add, background, build, week

from kbuilder.errors import KBuilderError
from kbuilder.evaluation.drop_measures import score_entities, score_peaks
from kbuilder.pipeline.evaluation import evaluate_relations
from kbuilder.settings import Settings
from kbuilder.sources.labels import read_true_events


def groups(*listed):
    """From pairs of entities, one letter each, and a day."""
    return pl.DataFrame(
        {"group": group, "entity": entity, "start_date": week(0, day), "end_date": week(0, day)}
        for group, (entities, day) in enumerate(listed)
        for entity in entities
    )


TRUTH = groups(("abcd", 10), ("ef", 50), ("g", 70))
FOUND = groups(("abcx", 11), ("dg", 9), ("ef", 52), ("ex", 50))


def test_equations_1_and_2_are_averaged_over_an_events_matches():
    assert score_entities(TRUTH, FOUND) == pytest.approx(
        {"count": 3, "mean_size": 7 / 3, "largest": 3, "matched": 1 / 2}
        | {"precision": (3 / 3 + 1 / 2) / 2, "recall": (3 / 4 + 1 / 4) / 2}
    )


def test_the_overlap_threshold_drops_weak_matches():
    assert score_entities(TRUTH, FOUND, 0.75)["recall"] == 0.75
    assert score_entities(TRUTH, FOUND, 0.8)["matched"] == 0


def test_peaks_count_within_the_slack():
    found = groups(("a", 13), ("a", 14), ("x", 10)).drop("group")
    assert score_peaks(TRUTH, found, 3) == {"precision": 1 / 2, "recall": 1 / 7}


def test_a_knowledge_base_is_scored_against_a_file(store):
    add(store, background() + SIEGE + FLOOD)
    build(store)
    Path("truth.csv").write_text(
        f"date,entities\n{week(10, 2)},avalon; Brigadoon; Oz\n{week(20)},Camelot|Dunwich\n"
    )
    scores = evaluate_relations(store, Settings(), "truth.csv")
    assert scores["clusters.matched"] == scores["events.matched"] == 1
    assert scores["clusters.precision"] == pytest.approx((1 + 2 / 3) / 2)
    assert scores["clusters.recall"] == pytest.approx((2 / 3 + 1) / 2)
    assert (scores["peaks.precision"], scores["peaks.recall"]) == (4 / 5, 4 / 5)


def test_true_events_without_entities_are_refused():
    Path("truth.csv").write_text("date,title\n2020-01-01,Something\n")
    with pytest.raises(KBuilderError, match="line 2: no column is called entities"):
        read_true_events("truth.csv")
