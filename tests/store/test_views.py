"""Views catch up with commits, and then equal those that are made afresh."""

import json
import subprocess
from collections import Counter

import pytest
from store.folders import COUNT_ARTICLES, KBUILDER, die_after, files_holding, obeying_modes

from kbuilder import KnowledgeBase
from kbuilder.pipeline import sparql
from kbuilder.store import cypher_files, cypher_view, trail
from kbuilder.store.schema import ARTICLE, ENTITY, EVENT, MENTIONS, PUBLIC, TRAIL

NAMES = "SELECT ?name { ?event a schema:Event ; rdfs:label ?name }"
ZEPPELIN = {"id": "new", "date": "2010-01-14", "title": "Zeppelin brings aid to Haiti"}


@pytest.fixture
def made(monkeypatch):
    """How often each kind of view has been made from nothing."""
    counts = Counter()

    def counted(module, name):
        write = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: counts.update([name]) or write(*a, **k))

    counted(cypher_view, "write_view")
    counted(sparql, "_save")
    return counts


def require_current_views(kb):
    for table in PUBLIC:
        start, end = table.ends or ("", "")
        cells = (f"`{n}`.id" if n in table.ends else f"n.`{n}`" for n in table.columns)
        pattern = f"(`{start}`)-[n:{table.name}]->(`{end}`)" if start else f"(n:{table.name})"
        if table is ARTICLE:  # whole, as a query that names the text has a view of its own
            nodes = (row["n"] for row in kb.cypher(f"MATCH {pattern} RETURN n"))
            rows = [{name: node.get(name) for name in table.columns} for node in nodes]
        else:
            rows = kb.cypher(f"MATCH {pattern} RETURN {', '.join(cells)}")
        found = sorted(repr(tuple(row.values())) for row in rows)
        assert found == sorted(map(repr, kb.store.read(table).rows())), table
    everything = "SELECT ?s ?p ?o { ?s ?p ?o }"
    fresh = sparql.load_graph(kb.store, kb.settings).query(everything)
    assert set(map(tuple, kb.sparql(everything))) == set(map(tuple, fresh))


def names(kb):
    return {row["name"].value for row in kb.sparql(NAMES)}


def follow(kb, *changes):
    for change in changes:
        change()
        kb.cypher(COUNT_ARTICLES)
        names(kb)
    require_current_views(kb)


def test_views_that_followed_changes_equal_new_ones(location, example_file, made, monkeypatch):
    rows = list(map(json.loads, example_file.read_text(encoding="utf-8").splitlines()))
    with KnowledgeBase(location) as kb:
        kb.build([row for number, row in enumerate(rows) if number % 7])
        [story] = kb.top_stories(1, 3)
        first, second, *_ = (part["id"] for part in story["parts"])
        one, other, *_ = (entity["id"] for entity in story["participants"])
        followed = [
            lambda: kb.rename(first, 'A "new" name\\'),
            lambda: kb.merge(first, second),
            lambda: kb.undo(2),
            lambda: (kb.build(rows[::14]), kb.ingest([rows[1] | {"title": "Corrected"}])),
            lambda: kb.build(rows[7::14]),
            lambda: kb.merge_entities(one, other),
            lambda: (monkeypatch.setattr(cypher_files, "LONGEST_LOG_BYTES", 0), kb.undo(3)),
            lambda: (
                monkeypatch.setattr(cypher_files, "LONGEST_LOG_BYTES", 10**9),
                kb.build(full=True),
            ),
        ]
        follow(kb, lambda: None)
        at_first = made.copy()
        follow(kb, *followed[:6])
        follow(kb, *followed[6:])
        assert made == at_first
        follow(kb, lambda: kb.hide(kb.events(all=True)[0]["id"]), lambda: kb.undo(4))
        follow(kb, lambda: kb.retract(rows[2]["id"]), lambda: kb.build([ZEPPELIN]))
        assert made["_save"] == 3


def test_a_build_brings_sparqls_view_along_and_makes_none(example, made, monkeypatch):
    example.cypher(COUNT_ARTICLES)
    example.build([ZEPPELIN])
    assert not made["_save"]
    before = names(example)
    example.build([{"id": "newer", "date": "2011-03-01", "title": "Blimp crashes in Peru"}])
    monkeypatch.setattr(sparql, "_catch_up", lambda *_: pytest.fail("It had to catch up."))
    assert (len(names(example) - before), made["_save"]) == (1, 1)


def test_text_is_copied_only_for_queries_that_need_it(folder, made):
    article = "MATCH (a:Article {id: 'new'})"
    with KnowledgeBase(folder) as kb:
        for text in ("It landed.", "It landed, and left again."):
            kb.ingest([ZEPPELIN | {"text": text}])
            assert kb.cypher(f"{article} RETURN [a] AS found")[0]["found"][0]["text"] == text
            kb.cypher("period")
            assert made["write_view"] == (1 if text == "It landed." else 2)
            for cells in ("a.text", "a.`TEXT`", "a.*"):
                assert text in kb.cypher(f"{article} RETURN {cells}")[0].values()


def test_hiding_and_retracting_remove_the_files(example):
    event = example.events()[0]
    example.rename(event["id"], "The harmonium affair, as it came to be known")
    assert "The harmonium affair, as it came to be known" in names(example)
    example.hide(event["id"])
    assert not example.store.views.exists()
    assert not any("harmonium" in name for name in names(example))
    example.retract("news-001")
    assert not example.store.views.exists()
    assert example.store.count(TRAIL) == 0


def test_the_trail_names_what_changed_and_is_bounded(example, monkeypatch):
    monkeypatch.setattr(trail, "MOST_STEPS", 2)
    store, revisions, ids = example.store, [], [one["id"] for one in example.events()[:3]]
    for id_ in ids:
        revisions.append(store.revision())
        example.rename(id_, f"Renamed {id_}")
    changed = trail.changed_since(store, revisions[1])
    assert changed.ids(EVENT, EVENT) == set(ids[1:])
    assert changed.keys(ENTITY).is_empty() and not changed.hides
    assert trail.changed_since(store, revisions[0]) is None
    assert store.count(TRAIL) == 2


def test_a_copy_over_a_store_is_not_taken_for_an_update(example, tmp_path):
    with example.scratch_copy() as other:
        example.rename(id_ := example.events()[0]["id"], "Here")
        other.rename(id_, "There")
        assert "Here" in names(example)
        other.copy_to(example.settings.store, overwrite=True)
    assert "There" in names(example) and "Here" not in names(example)


def test_a_reader_keeps_its_moment_while_views_catch_up(folder):
    with KnowledgeBase(folder) as reader, KnowledgeBase(folder) as writer:
        before, pending = names(reader), reader.sparql(NAMES)
        reader.cypher(COUNT_ARTICLES)
        with reader.store.reading():
            writer.build([ZEPPELIN])
            writer.rename(writer.events()[0]["id"], "Renamed")
            assert writer.cypher(COUNT_ARTICLES) == [{"n": 101}] and "Renamed" in names(writer)
            assert reader.cypher(COUNT_ARTICLES) == [{"n": 100}] and names(reader) == before
        assert {row["name"].value for row in pending} == before


def test_a_view_that_was_killed_while_catching_up_is_not_used(folder):
    with KnowledgeBase(folder) as kb:
        kb.cypher(COUNT_ARTICLES)
        kb.build([ZEPPELIN])
    die_after(
        "from kbuilder.store import cypher_files as files\n"
        "putting = files._putting\n"
        "files._putting = lambda table: os._exit(9) if table.ends else putting(table)\n"
        f"kb.cypher({COUNT_ARTICLES!r})"
    )
    with KnowledgeBase(folder) as kb:
        require_current_views(kb)
        kb.retract("new")
    assert files_holding(folder, ZEPPELIN["title"]) == []


def test_a_read_only_folder_answers_from_its_views_or_without(folder):
    def articles():
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        try:
            command = obeying_modes(*KBUILDER, "cypher", COUNT_ARTICLES, "--json")
            return json.loads(subprocess.check_output(command))
        finally:
            subprocess.run(["chmod", "-R", "u+w", folder], check=True)

    with KnowledgeBase(folder) as kb:
        kb.cypher(COUNT_ARTICLES)
        kb.ingest([ZEPPELIN])
    assert articles() == [{"n": 101}]
    with KnowledgeBase(folder) as kb:
        kb.cypher(COUNT_ARTICLES)
    assert articles() == [{"n": 101}]


def test_a_view_that_outgrows_its_memory_is_written_again_with_more(folder, monkeypatch):
    monkeypatch.setattr(cypher_files, "_pool_to_write", lambda *_: 16_000_000)
    with KnowledgeBase(folder) as kb:
        counted = kb.cypher("MATCH ()-[m:MENTIONS]->() RETURN count(m) AS mentions")
        assert counted == [{"mentions": kb.store.count(MENTIONS)}]
