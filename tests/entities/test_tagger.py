import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from entities.newsdesk import tagger
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from kbuilder.entities.entity import KINDS
from kbuilder.entities.tagger.model import Context, Tagger
from kbuilder.errors import KBuilderError

CONTEXTS = [
    Context("said", "Maria Quill", ", a"),
    Context("shares in", "Siemens", "fell by"),
    Context("flew to", "Tromsø", "on Monday"),
    Context("watched the", "World Cup", "final"),
]


def test_the_four_kinds():
    assert [KINDS[np.argmax(verdict)] for verdict in tagger().tag(CONTEXTS)] == list(KINDS)


def test_a_verdict_does_not_depend_on_its_batch():
    # Names that the model is unsure of, of one length so that they share a batch.
    doubtful = [Context("at", name, "now") for name in ("Jordan", "Chase", "Shell", "Victoria")]
    together = list(tagger().tag(doubtful * 3 + CONTEXTS))
    assert together[:4] == together[4:8] == [next(tagger().tag([one])) for one in doubtful]


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A folder with a random two-layer BERT, and its weights."""
    monkeypatch.setattr("kbuilder.entities.tagger.preparing.user_cache_path", tmp_path.joinpath)
    random, weights = np.random.default_rng(0), {}

    def add(name, *shape, mean=0.0):
        weights[f"{name}.weight"] = random.normal(mean, 0.3, shape).astype(np.float32)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0]).astype(np.float32)

    for table, size in (("word", 6), ("position", 64), ("token_type", 2)):
        add(f"bert.embeddings.{table}_embeddings", size, 16)
    add("bert.embeddings.LayerNorm", 16, mean=1)
    add("classifier", 3, 16)
    for layer in (f"bert.encoder.layer.{n}" for n in range(2)):
        for part in ("query", "key", "value"):
            add(f"{layer}.attention.self.{part}", 16, 16)
        for part in ("attention.output", "intermediate", "output"):
            add(f"{layer}.{part}.dense", 16, 16)
        for part in ("attention.output", "output"):
            add(f"{layer}.{part}.LayerNorm", 16, mean=1)
    save_file(weights, tmp_path / "model.safetensors")
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nin\nOslo\nnow\n")
    config = {"model_type": "bert", "num_hidden_layers": 2, "num_attention_heads": 2}
    labels = {"0": "O", "1": "B-PER", "2": "B-LOC"}
    (tmp_path / "config.json").write_text(json.dumps({**config, "id2label": labels}))
    return tmp_path, weights


def bert(weights, tokens):
    """The same model in plain floating point."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    word, place, segment = (
        weights[f"bert.embeddings.{table}_embeddings.weight"]
        for table in ("word", "position", "token_type")
    )
    x = norm(word[tokens] + place[: len(tokens)] + segment[0], "bert.embeddings.LayerNorm")
    for layer in (f"bert.encoder.layer.{n}" for n in range(2)):
        q, k, v = (
            linear(x, f"{layer}.attention.self.{part}").reshape(-1, 2, 8).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = (softmax(q @ k.swapaxes(1, 2) / 8**0.5, -1) @ v).swapaxes(0, 1).reshape(-1, 16)
        x += linear(mixed, f"{layer}.attention.output.dense")
        x = norm(x, f"{layer}.attention.output.LayerNorm")
        wide = linear(x, f"{layer}.intermediate.dense")
        x += linear(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.output.dense")
        x = norm(x, f"{layer}.output.LayerNorm")
    return softmax(linear(x, "classifier"), -1)


def test_a_model_in_a_folder_computes_what_its_weights_say(tiny):
    folder, weights = tiny
    [(person, _, place, _)] = Tagger(str(folder)).tag([Context("in", "Oslo", "now")])
    assert [person, place] == pytest.approx(100 * bert(weights, [1, 3, 4, 5, 2])[2, 1:], abs=3)


def test_a_folder_that_is_no_tagger_is_refused(tiny):
    folder, _ = tiny
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(KBuilderError, match="Cannot use"):
        Tagger(str(folder))
    (folder / "vocab.txt").unlink()
    with pytest.raises(KBuilderError, match=r"has no vocab\.txt"):
        Tagger(str(folder))


def test_without_a_network_a_cached_model_works_and_another_is_explained():
    tagger()
    script = """if True:
        from kbuilder.entities.tagger.model import Tagger
        from kbuilder.errors import KBuilderError
        Tagger("dslim/distilbert-NER")
        try:
            Tagger("nobody/nothing")
        except KBuilderError as error:
            print(error)
    """
    with socket.socket() as refusing:  # bound, but not listening
        refusing.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}", "no_proxy": "*"}
        ran = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | hub, capture_output=True, text=True
        )
    [line] = ran.stdout.splitlines()
    assert "nobody/nothing" in line
    assert "KBUILDER_TAGGER" in line
    assert not ran.stderr
