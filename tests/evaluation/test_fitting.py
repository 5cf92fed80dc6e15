"""Networks and their terms, and fitting the grouping to a user's labels."""

import json

import numpy as np
import pytest
from scipy.special import expit
from typer.testing import CliRunner

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.cli import app
from kbuilder.evaluation.training import Examples, fit_network


@pytest.fixture(scope="module")
def learnt():
    x, y, noise = np.random.default_rng(0).normal(size=(3, 4000))
    features, chances = {"a: x": x, "a: y": y, "b: noise": noise}, expit(3 * np.abs(x) - 2 + y)
    targets = (np.random.default_rng(1).random(4000) < chances).astype(float)
    return features, chances, fit_network(Examples.of(features, targets), 2, 8, 800, 1.0)


def test_a_network_learns_calibrated_probabilities(learnt):
    features, chances, network = learnt
    assert np.abs(expit(network(features)) - chances).mean() < 0.03


def test_the_terms_add_up_to_the_log_odds(learnt):
    features, _, network = learnt
    terms = network.terms(features)
    assert list(terms) == ["prior", "a", "b"]
    assert sum(terms.values()) * np.log(2) == pytest.approx(network(features), abs=1e-3)
    assert terms["a"].std() > 5 * terms["b"].std()


def test_a_users_labels_move_the_grouping_their_way(built_example, example_file, tmp_path):
    """This user takes a whole story for one event."""
    rows = map(json.loads, example_file.with_name("labels.jsonl").read_text().splitlines())
    lumped = [f"{row['id']},{row.get('story') or row['event']}" for row in rows]
    (labels := tmp_path / "labels.csv").write_text("\n".join(["id,event", *lumped]))
    with KnowledgeBase(built_example) as kb:
        before = kb.evaluate(labels).scores["event.bcubed.f1"]
        kb.copy_to(tmp_path / "kb")
        assert kb.fit(labels, "weights.json") == len(lumped)
    assert CliRunner().invoke(app, ["fit", str(labels), "-o", "again.json"]).exit_code == 0
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "weights.json").read_bytes()
    with KnowledgeBase("kb", weights="weights.json") as kb:
        assert kb.build().full
        assert kb.evaluate(labels).scores["event.bcubed.f1"] > before + 0.05


def test_labels_of_other_articles_are_refused(built_example, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("id,event\nelsewhere,flood\n")
    with KnowledgeBase(built_example) as kb, pytest.raises(KBuilderError, match="stored ids"):
        kb.fit(labels, "weights.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), ("[1", "holds no weights"), ('{"features": 0}', "another version")],
)
def test_a_bad_file_of_weights_changes_nothing(built_example, tmp_path, content, message):
    if content:
        (tmp_path / "weights.json").write_text(content)
    with KnowledgeBase(built_example) as kb:
        kb.copy_to(tmp_path / "kb")
    with KnowledgeBase("kb", weights="weights.json") as kb:
        before = kb.version()
        with pytest.raises(KBuilderError, match=message):
            kb.build()
        assert kb.version() == before
