"""`kbuilder evaluate` on the built example, with labels made from the build itself."""

import json

import pytest
from typer.testing import CliRunner

from kbuilder.cli import app
from kbuilder.errors import KBuilderError


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def test_the_example_is_built_well_by_its_labels(example, example_file):
    result = example.evaluate(example_file.with_name("labels.jsonl"))
    assert (result.articles, result.missing) == (100, [])
    assert result.scores["event.bcubed.f1"] > 0.9
    assert result.scores["story.bcubed.f1"] > 0.9


def test_a_type_label_is_met_by_a_narrower_type(example, tmp_path):
    quake = {"id": "news-002", "types": ["natural phenomenon", "wedding", "zzz"]}
    labels = write(tmp_path / "labels.jsonl", [quake, {"id": "elsewhere", "event": "x"}])
    result = example.evaluate(labels)
    assert result.scores["type.at1.recall"] == pytest.approx(1 / 3)
    assert (result.missing, result.unseen_types) == (["elsewhere"], ["zzz"])


def test_labels_for_other_articles_are_refused(example, tmp_path):
    labels = write(tmp_path / "labels.jsonl", [{"id": 7, "event": "x"}])
    with pytest.raises(KBuilderError, match="first id is '7', and a stored one is 'news-001'"):
        example.evaluate(labels)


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
