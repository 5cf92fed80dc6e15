"""`--scheduler`, on a real Dask cluster of two worker processes."""

import json
import socket
from pathlib import Path

import pytest

from benchmarks.speed import servers
from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.core import dask_cluster
from kbuilder.core.dask_cluster import using_scheduler
from kbuilder.core.workers import distributed, in_turn
from kbuilder.pipeline.export import ALL_EVENTS
from kbuilder.store.schema import CLUSTER, DYNAMIC_RELATION

pytestmark = pytest.mark.xdist_group("dask")


@pytest.fixture(scope="module")
def cluster():
    with servers.dask() as started:
        yield started


def contents(kb):
    kb.export("all.jsonl", options=ALL_EVENTS)
    return Path("all.jsonl").read_text(), *(
        kb.store.read(t).rows() for t in (DYNAMIC_RELATION, CLUSTER)
    )


def test_a_build_that_loses_a_worker_is_the_local_build(cluster, built_example, example_file):
    cluster.kill_a_worker_during("labels")
    with (
        KnowledgeBase("kb", scheduler=cluster.address) as kb,
        KnowledgeBase(built_example) as local,
    ):
        kb.ingest(example_file)
        kb.build()
        assert contents(kb) == contents(local)
        assert cluster.address not in json.dumps(kb.status(), default=str)
    assert cluster.killed.is_set()
    ran = cluster.client.run_on_scheduler(lambda dask_scheduler: set(dask_scheduler.task_prefixes))
    assert ran >= {"annotate", "labels", "search_run", "corroborated", "candidates"}


def test_arguments_that_look_like_dask_tasks_stay_data(cluster):
    with using_scheduler(cluster.address):
        assert list(distributed(len, [((len, "abc"),), ([],)], in_turn)) == [2, 0]


def test_a_worker_with_another_version_is_refused(cluster, monkeypatch, example_file):
    monkeypatch.setattr(dask_cluster, "_version", lambda: "0.0")
    with KnowledgeBase("kb", scheduler=cluster.address) as kb:
        with pytest.raises(KBuilderError, match="has kbuilder"):
            kb.ingest(example_file)
        assert kb.status()["articles"] == 0


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}"])
def test_a_scheduler_that_is_not_there(address, monkeypatch, example_file):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        scheduler = address.format(port=unanswered.getsockname()[1])
        with pytest.raises(KBuilderError, match="Cannot reach a Dask scheduler"):
            KnowledgeBase("kb", scheduler=scheduler).ingest(example_file)
    assert not Path("kb").exists()


def test_a_scheduler_without_workers(monkeypatch, example_file):
    monkeypatch.setattr(dask_cluster, "_WORKERLESS_SECONDS", 0)
    with servers.dask(workers=0) as empty, pytest.raises(KBuilderError, match="has no workers"):
        KnowledgeBase("kb", scheduler=empty.address).ingest(example_file)
