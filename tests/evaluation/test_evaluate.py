"""`kbuilder evaluate` on the built example, with labels made from the build itself."""

import json

import pytest
from typer.testing import CliRunner

from kbuilder.cli import app
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.evaluation import evaluate_labels
from kbuilder.pipeline.events.selection import best_first
from kbuilder.store.schema import HAS_TYPE, REPORTS, SUB_EVENT_OF


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def test_a_build_scores_full_marks_against_itself(example, tmp_path):
    store = example.store
    whole = dict(store.read(SUB_EVENT_OF, ("part", "whole")).rows())
    first_type = dict(best_first(store.read(HAS_TYPE)).select("event", "type").reverse().rows())
    labels = [
        {
            "id": article,
            "event": event,
            "story": whole.get(event, event),
            "types": first_type[event],
        }
        for article, event in store.read(REPORTS, ("article", "event")).rows()
    ]
    result = evaluate_labels(store, write(tmp_path / "labels.jsonl", labels))
    assert (result.articles, result.missing, result.unseen_types) == (100, [], [])
    for name in ("event.bcubed.f1", "event.pairwise.f1", "story.bcubed.f1", "type.at1.f1"):
        assert result.scores[name] == pytest.approx(1)
    assert result.scores["chain.precision"] > 0.9


def test_a_type_label_is_met_by_a_narrower_type(example, tmp_path):
    quake = {"id": "news-002", "types": ["natural phenomenon", "wedding", "zzz"]}
    labels = write(tmp_path / "labels.jsonl", [quake, {"id": "elsewhere", "event": "x"}])
    result = evaluate_labels(example.store, labels)
    assert result.scores["type.at1.recall"] == pytest.approx(1 / 3)
    assert (result.missing, result.unseen_types) == (["elsewhere"], ["zzz"])


def test_labels_for_other_articles_are_refused(example, tmp_path):
    labels = write(tmp_path / "labels.jsonl", [{"id": 7, "event": "x"}])
    with pytest.raises(KBuilderError, match="first id is '7', and a stored one is 'news-001'"):
        evaluate_labels(example.store, labels)


def test_the_command_prints_label_and_drop_measures(built_example, example_file, tmp_path):
    truth = write(
        tmp_path / "true.jsonl", [{"date": "2010-01-12", "entities": ["Haiti", "Port-au-Prince"]}]
    )
    command = ["evaluate", str(example_file.with_name("labels.jsonl")), "--true-events", str(truth)]
    command += ["--store", str(built_example)]
    scores = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert {"chain.f1", "type.at3.hit", "clusters.recall"} <= scores.keys()
    lines = CliRunner().invoke(app, command).stdout.splitlines()
    assert [
        "story.bcubed",
        *(f"{scores[f'story.bcubed.{part}']:.3f}" for part in ("precision", "recall", "f1")),
    ] in [line.split() for line in lines]


def test_the_command_needs_a_file():
    assert "Give a file of labels" in str(CliRunner().invoke(app, ["evaluate"]).exception)
