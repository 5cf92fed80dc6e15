import gc
import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from kbuilder import KnowledgeBase
from kbuilder.store import open_store
from kbuilder.system import collect_garbage_seldom

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """There is one Neo4j database, so the tests that use it share one worker."""
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if "neo4j_uri" in item.fixturenames or "neo4j" in map(str, parameters):
            item.add_marker(pytest.mark.xdist_group("neo4j"))


def pytest_collection_finish():
    """Or each collection of garbage would search every module and test."""
    gc.freeze()
    collect_garbage_seldom()


def pytest_terminal_summary(terminalreporter):
    skipped = Counter(report.longrepr[-1] for report in terminalreporter.stats.get("skipped", ()))
    for reason, count in skipped.items():
        terminalreporter.write_line(f"{count} × {reason}", yellow=True)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("KBUILDER_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def neo4j_uri():
    """The throw-away server of scripts/with-neo4j, emptied."""
    # Never NEO4J_URI alone: a developer may have it set to a database that they care about.
    if not os.environ.get("NEO4J_THROWAWAY"):
        if os.environ.get("CI"):
            pytest.fail("CI must run the tests under scripts/with-neo4j")
        pytest.skip("no Neo4j: run `scripts/with-neo4j make test` to include these")
    from neo4j import GraphDatabase

    uri = os.environ["NEO4J_URI"]
    auth = (os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"])
    with GraphDatabase.driver(uri, auth=auth) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
    return uri


@pytest.fixture(params=["embedded", "neo4j"])
def location(request, tmp_path):
    """Where an empty store is, once for each back end."""
    if request.param == "neo4j":
        return request.getfixturevalue("neo4j_uri")
    return str(tmp_path / "kb")


@pytest.fixture
def store(location):
    opened = open_store(location)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def example_file():
    return Path(__file__).parents[1] / "examples/news.jsonl"


@pytest.fixture(scope="session")
def built_example(tmp_path_factory, example_file):
    """The folder of an embedded store built from the example. Tests only read it."""
    folder = tmp_path_factory.mktemp("example")
    with KnowledgeBase(folder) as built:
        built.ingest(example_file)
        built.build()
    return folder


@pytest.fixture
def example(built_example, location):
    """A copy of the built example, once for each back end."""
    with KnowledgeBase(built_example) as built:
        built.copy_to(location)
    with KnowledgeBase(location) as copy:
        yield copy
