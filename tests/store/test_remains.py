"""What is deleted leaves the record, its log and the cached views."""

import shutil
import sqlite3
from contextlib import closing

import pyoxigraph
import pytest
from store.folders import COUNT_ARTICLES, die_after, files_holding

from kbuilder import KnowledgeBase
from kbuilder.pipeline import sparql
from kbuilder.store import cypher_view, embedded

SECRET = "the treasurer pawned the harmonium"
ARTICLE = {
    "id": "gone",
    "date": "2011-08-01",
    "title": "Choir at odds",
    "text": f"{SECRET}. " * 300,
}
COUNT_EVENTS = "SELECT (COUNT(*) AS ?n) { ?event a schema:Event }"


@pytest.fixture
def kb(folder, monkeypatch):
    connect = sqlite3.connect

    def as_most_builds_do(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", as_most_builds_do)
    monkeypatch.setattr(embedded, "_READERS_SECONDS", 0.1)
    with KnowledgeBase(folder) as writer:
        writer.ingest([ARTICLE])
    assert files_holding(folder, SECRET)
    with KnowledgeBase(folder) as opened:
        yield opened


@pytest.fixture(params=["retract", "reset", "overwrite"])
def delete(request, built_example):
    def delete():
        with KnowledgeBase("kb") as other, KnowledgeBase(built_example) as backup:
            match request.param:
                case "retract":
                    other.retract("gone")
                case "reset":
                    other.reset()
                case "overwrite":
                    backup.copy_to("kb", overwrite=True)

    return delete


def test_nothing_remains_though_the_store_is_open_elsewhere(kb, delete):
    kb.cypher(COUNT_ARTICLES)
    kb.sparql(COUNT_EVENTS)
    assert len(list(kb.store.views.glob("*/"))) == 2
    delete()
    assert files_holding("kb", SECRET) == []
    assert not kb.store.views.exists()


def test_a_slow_reader_keeps_its_moment_and_then_erases_it(kb, delete):
    with kb.store.reading():
        delete()
        assert kb.cypher(COUNT_ARTICLES) == [{"n": 101}]
        assert kb.sparql("ASK { ?event a schema:Event }")
        assert not kb.store.views.exists()
    assert files_holding("kb", SECRET) == []


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize(
    ("module", "step"),
    [(cypher_view, "write_view"), (cypher_view, "open_view"), (sparql, "_save")],
)
def test_a_commit_during_a_query_costs_no_answer(kb, monkeypatch, module, step, moment):
    def ask():
        if module is sparql:
            return [row["n"].value for row in kb.sparql(COUNT_EVENTS)]
        return kb.cypher(COUNT_ARTICLES)

    def interrupted(*arguments, **options):
        if other.status()["articles"] < 101:
            return original(*arguments, **options)
        if moment == "before":
            other.retract("gone", "news-001")
        result = original(*arguments, **options)
        if moment == "after":
            other.retract("gone", "news-001")
        return result

    with kb.scratch_copy() as scratch:
        events = [row["n"].value for row in scratch.sparql(COUNT_EVENTS)]
    original = getattr(module, step)
    monkeypatch.setattr(module, step, interrupted)
    with KnowledgeBase("kb") as other:
        assert ask() == (events if module is sparql else [{"n": 101}])
        assert other.status()["articles"] == 99
        assert not kb.store.views.exists()
        assert files_holding("kb", SECRET) == []


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("form", ["SELECT ?s", "CONSTRUCT { ?s a <urn:found> }"])
def test_a_view_of_many_files_outlasts_a_commit_too(kb, monkeypatch, form, moment):
    def save_in_many_files(content, view):
        quads = list(pyoxigraph.parse("".join(content), pyoxigraph.RdfFormat.N_TRIPLES))
        graph = pyoxigraph.Store(view)
        other = pyoxigraph.NamedNode("urn:other")
        for part in (quads[0::3], quads[1::3], quads[2::3]):
            graph.bulk_extend([*part, *(pyoxigraph.Quad(*quad.triple, other) for quad in part)])
        graph.flush()
        assert len(list(view.glob("*.sst"))) > 16

    def open_and_lose(view):
        saved = open_saved(view)
        if moment == "before":
            shutil.rmtree(view)
        return saved

    expected, open_saved = kb.status()["events"], sparql._open_saved
    monkeypatch.setattr(sparql, "_save", save_in_many_files)
    monkeypatch.setattr(sparql, "_open_saved", open_and_lose)
    results = kb.sparql(form + " WHERE { ?s a schema:Event }")
    kb.retract("gone")
    assert len(list(results)) == expected


def test_a_damaged_view_is_made_again(kb):
    kb.cypher(COUNT_ARTICLES)
    [view] = kb.store.views.glob("*/graph")
    view.write_bytes(b"?" * 9_000)
    assert kb.cypher(COUNT_ARTICLES) == kb.cypher(COUNT_ARTICLES) == [{"n": 101}]
    assert view.stat().st_size > 9_000


@pytest.mark.parametrize("step", ["Views.sweep", "remains.rewrite", "remains.empty_log"])
def test_the_next_command_finishes_what_a_kill_cut_short(kb, step):
    kb.cypher(COUNT_ARTICLES)
    die_after(
        "from kbuilder.store.embedded import ARTICLE, Views, remains\n"
        f"{step} = lambda *_: kb.store.count(ARTICLE) > 100 or os._exit(9)\n"
        "kb.retract('gone')"
    )
    assert files_holding("kb", SECRET)
    with KnowledgeBase("kb") as later:
        assert files_holding("kb", SECRET) == []
        assert not later.store.views.exists()


def test_a_migration_erases_what_earlier_retractions_left(kb):
    kb.close()
    with closing(sqlite3.connect("kb/kbuilder.sqlite", isolation_level=None)) as db:
        db.execute("UPDATE Article SET text = '' WHERE id = 'gone'")
        db.execute("DELETE FROM Annotation WHERE id = 'gone'")
        db.execute("PRAGMA user_version = 1")
    assert files_holding("kb", SECRET)
    with KnowledgeBase("kb"):
        assert files_holding("kb", SECRET) == []
