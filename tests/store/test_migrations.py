"""Stores of format 1, as the release that wrote it left them, open whole.

scripts/make-format-1-stores makes them, and lists their edits.
"""

import io
import json
import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import polars as pl
import pytest
from pipeline.readers import exported, rows_of
from store.servers import driver_of, interrupted_after

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.store import open_store
from kbuilder.store.schema import FORMAT_VERSION

FIXTURES = Path(__file__).with_name("format-1")
SHOWN = json.loads((FIXTURES / "shown.json").read_text(encoding="utf-8"))
NEWS = {row["id"]: row for row in rows_of(FIXTURES / "news.jsonl")}
RETRACTED = {"news-005", "news-063"}
EDITS = {edit["summary"]: edit["number"] for edit in SHOWN["edits"]}

only_neo4j = pytest.mark.parametrize("location", ["neo4j"], indirect=True)


def load(location):
    if "://" not in location:
        shutil.copytree(FIXTURES / "embedded", location)
        return
    with driver_of(location) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
        for cypher in (FIXTURES / "neo4j.cypher").read_text(encoding="utf-8").split(";\n")[:-1]:
            driver.execute_query(cypher)


@pytest.fixture
def old(location):
    load(location)
    with closing(open_store(location)) as store:
        assert store.format() == 1
    return location


@pytest.fixture
def kb(old):
    with KnowledgeBase(old) as opened:
        yield opened


def events(kb):
    return {event["id"]: event for event in map(json.loads, exported(kb).splitlines())}


def event_with(found, article):
    return next((event for event in found.values() if article in event["articles"]), None)


def entities(kb):
    rows = kb.cypher("MATCH (e:Entity) RETURN e AS entity")
    return {row["entity"]["name"]: row["entity"] for row in rows}


def assert_whole(kb):
    assert kb.store.format() == FORMAT_VERSION
    articles = kb.cypher("MATCH (a:Article) RETURN a.id AS id, a.title AS title, a.text AS text")
    assert {a["id"]: (a["title"], a["text"]) for a in articles} == {
        key: (row["title"], row["text"]) for key, row in NEWS.items() if key not in RETRACTED
    }
    assert {e["id"]: e["name"] for e in entities(kb).values()} == SHOWN["entities"]
    found = {key: {k: e[k] for k in SHOWN["events"][0]} for key, e in events(kb).items()}
    assert found == {event["id"]: event for event in SHOWN["events"]}
    edits = [(edit["number"], edit["action"], edit["undone"]) for edit in kb.edits()]
    assert edits == [(edit["number"], edit["action"], edit["undone"]) for edit in SHOWN["edits"]]
    assert kb.check() == []


def assert_edits_hold(kb):
    found, named = events(kb), entities(kb)
    assert "news-042" in event_with(found, "news-020")["articles"]
    assert "news-041" not in event_with(found, "news-039")["articles"]
    assert event_with(found, "news-011")["parent"] is None
    assert event_with(found, "news-010")["name"] == "A tablet is shown"
    renamed = [event["id"] for event in found.values() if event["name"] == "The disaster in Haiti"]
    assert renamed == [event_with(found, "news-002")["parent"]]
    assert [kind["name"] for kind in event_with(found, "news-021")["types"]] == ["discovery"]
    assert event_with(found, "news-024") is None
    assert not found.keys() & SHOWN["hidden"].values()
    assert event_with(found, "news-025")["parent"] is None
    assert "withdrawn" not in event_with(found, "news-001")["name"]
    assert "Inter" in named["Inter Milan"]["variants"]
    assert "iPad" in named["Apple"]["variants"]
    assert {"Britain", "United Kingdom"} <= named.keys()
    assert not {"Inter", "Heathrow"} & named.keys()
    assert named["curfew"]["listed"]
    assert any(iri.endswith("Q790") for iri in named["Haiti"]["same_as"])


def test_it_opens_whole_and_a_full_build_keeps_its_edits_and_ids(kb):
    assert_whole(kb)
    assert_edits_hold(kb)
    for former in SHOWN["former"]:
        assert kb.event(former["id"])["id"] == former["successor"]
    kb.build(full=True)
    assert_edits_hold(kb)
    assert kb.check() == []
    for event in SHOWN["events"]:
        now = {article["id"] for article in kb.event(event["id"])["articles"]}
        assert now & set(event["articles"] or now)
    for former in SHOWN["former"]:
        assert kb.event(former["id"])["id"] == kb.event(former["successor"])["id"]


def test_its_edits_can_be_undone(kb):
    for start in ("Merge “The", "Rename “2010 Haiti", "Hide “Polish", "Hide “2010", "Block"):
        [number] = [number for summary, number in EDITS.items() if summary.startswith(start)]
        kb.undo(number)
    found = events(kb)
    assert "news-042" not in event_with(found, "news-020")["articles"]
    assert found[event_with(found, "news-002")["parent"]]["name"] != "The disaster in Haiti"
    assert event_with(found, "news-024")["id"] == SHOWN["hidden"]["event"]
    assert event_with(found, "news-025")["parent"] == SHOWN["hidden"]["story"]
    assert "Heathrow" in entities(kb)
    assert event_with(found, "news-010")["name"] == "A tablet is shown"
    with pytest.raises(KBuilderError, match="No edit 13"):
        kb.undo(13)


def test_ingest_knows_its_articles_and_skips_the_retracted(kb):
    report = kb.ingest(FIXTURES / "news.jsonl")
    assert (report.new, report.updated, report.unchanged, report.retracted) == (0, 0, 41, 2)
    later = {"date": "2012-05-01", "title": "Honey fair opens", "source": "Example Courier"}
    assert kb.ingest([later]).retracted == 1


@pytest.mark.parametrize("location", ["embedded"], indirect=True)
def test_a_folder_opens_whole_after_a_kill_before_any_statement(old, monkeypatch):
    """A kill leaves the files as they are at that moment, so each state of them is tried."""
    states, connect = set(), sqlite3.connect

    def keep_state(_statement):
        files = (file for file in Path(old).iterdir() if not file.name.endswith("-shm"))
        states.add(frozenset((file.name, file.read_bytes()) for file in files if file.is_file()))

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA cache_spill = 20")  # so that uncommitted pages reach the disk
        db.set_trace_callback(keep_state)
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", watched)
        with KnowledgeBase(old) as kb:
            kb.status()
    formats = set()
    for number, files in enumerate(states):
        (left := Path(f"left-{number}")).mkdir()
        for name, content in files:
            (left / name).write_bytes(content)
        with closing(open_store(str(left))) as store:
            formats.add(store.format())
        with KnowledgeBase(left) as kb:
            assert_whole(kb)
    assert formats == {1, FORMAT_VERSION}


@only_neo4j
def test_neo4j_opens_whole_after_a_kill_before_any_transaction(location):
    formats = set()
    for survived in count():
        load(location)
        with suppress(KeyboardInterrupt), interrupted_after(survived):
            KnowledgeBase(location).close()
            break
        with closing(open_store(location)) as store:
            formats.add(store.format())
        with KnowledgeBase(location) as kb:
            assert_whole(kb)
    assert formats == {1, FORMAT_VERSION}


@only_neo4j
def test_neo4j_gets_the_constraints_that_it_lacked(old):
    with driver_of(old) as driver:
        driver.execute_query("DROP CONSTRAINT kbuilder_writer IF EXISTS")
        KnowledgeBase(old).close()
        assert driver.execute_query("SHOW CONSTRAINTS WHERE name = 'kbuilder_writer'").records


@only_neo4j
@pytest.mark.parametrize("was_committed", [False, True])
def test_batches_that_a_crash_left_staged_are_settled_first(old, was_committed):
    """Their columns are those of their own format: here fewer, and in other places."""
    packed = io.BytesIO()
    pl.DataFrame({"id": ["news-001"], "url": ["https://example.org/tower"]}).write_ipc(packed)
    with driver_of(old) as driver:
        driver.execute_query(
            """MATCH (state:KBuilder {kbuilder: 'State'})
            SET state.applying = $applying, state.writer = 'dead'
            CREATE (:KBuilder {kbuilder: 'Staged', id: 0, action: 'put', table: 'Article',
                rows: $rows})""",
            applying=was_committed,
            rows=packed.getvalue(),
        )
    with KnowledgeBase(old) as kb:
        assert_whole(kb)
        [article] = kb.cypher("MATCH (a:Article {id: 'news-001'}) RETURN a.url AS url")
        assert bool(article["url"]) == was_committed
        assert kb.cypher("MATCH (n:KBuilder {kbuilder: 'Staged'}) RETURN n") == []
