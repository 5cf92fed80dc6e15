import json
import random
from datetime import date, timedelta
from pathlib import Path

import pyoxigraph as ox
import pytest
import rdflib

from kbuilder import EventFilter, ExportOptions, KBuilderError, KnowledgeBase
from kbuilder.pipeline import affected, extract
from kbuilder.pipeline.past.images import unpacked
from kbuilder.store.schema import JOURNAL, NAMED_TABLES
from tests.pipeline.readers import DUBAI_TOWER, HAITI_QUAKE, event_of

OPTIONS = {
    "default": ExportOptions(),
    "all": ExportOptions(EventFilter(min_confidence=0), profile="yago3", evidence=True),
    "approved": ExportOptions(approved=True),
}


def loaded(kb, options):
    kb.export("full.nt", options=options)
    (graph := ox.Store()).load(path="full.nt")
    return graph


def lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def journal(kb):
    entries = kb.store.read(JOURNAL)["of", "rows"].rows()
    return "".join(unpacked(NAMED_TABLES[of], rows).write_ndjson() for of, rows in entries)


def test_a_delta_after_each_build_keeps_another_store_the_same(location, example_file, monkeypatch):
    monkeypatch.setattr(affected, "_THINGS_A_PIECE", 60)
    articles = lines(example_file)
    (draw := random.Random(1)).shuffle(articles)

    def some(count=1):
        return [one["id"] for one in draw.sample(kb.events(), count)]

    def story():
        return draw.choice([event["parent"] for event in kb.events() if event["parent"]])

    steps = [
        lambda: [kb.accept(one) for one in some(8)],
        lambda: kb.hide(*some()),
        lambda: kb.retract(articles[0]["id"], articles[1]["id"]),
        lambda: kb.merge(*some(2)),
        lambda: (
            kb.rename(*some(), 'A "new" \\u0022 name\x1b'),
            kb.set_facts(*some(), places="Haiti"),
        ),
        lambda: (kb.reject(story()), kb.undo(9)),
        lambda: kb.ingest([articles[2] | {"title": articles[2]["title"] + ", say officials"}]),
        lambda: (kb.split(story()), kb.block_entities("United Nations")),
        lambda: kb.retract(source=articles[3]["source"]),
        lambda: kb.build(full=True),
    ]
    with KnowledgeBase(location) as kb:
        kb.build(articles[:60])
        # The options bear on no back end, and each costs Neo4j seconds.
        kinds = ["default"] if "://" in location else OPTIONS
        graphs = {name: loaded(kb, OPTIONS[name]) for name in kinds}
        first = loaded(kb, OPTIONS["default"])
        kb.export("full.jsonl")
        events, since = {one["id"]: one for one in lines("full.jsonl")}, 1
        for number, step in enumerate(steps):
            step()
            kb.build(articles[60 + 4 * number :][:4])
            for name, graph in graphs.items():
                kb.export_changes("delta.ru", since, options=OPTIONS[name])
                graph.update(Path("delta.ru").read_text(encoding="utf-8"))
            since = kb.export_changes("delta.jsonl", since)
            for line in lines("delta.jsonl"):
                events[line["id"]] = line if line.pop("op") == "put" else None
        for name, graph in graphs.items():
            assert set(graph) == set(loaded(kb, OPTIONS[name])), name
        kb.export_changes("delta.ru", 1)
        first.update(Path("delta.ru").read_text(encoding="utf-8"))
        assert set(first) == set(graphs["default"])
        kb.export("full.jsonl")
        assert {k: v for k, v in events.items() if v} == {
            one["id"]: one for one in lines("full.jsonl")
        }


def test_a_name_stays_text_in_a_parser_that_expands_code_points_first(kb):
    name = r"Ends \u0022 } ; DROP ALL #" + "\x01beef"
    kb.rename(event_of(kb, DUBAI_TOWER)["id"], name)
    kb.export_changes("delta.ru", 1)
    (graph := rdflib.Graph()).update(Path("delta.ru").read_text(encoding="utf-8"))
    assert name in map(str, graph.objects())


def test_a_delta_describes_only_what_was_written(kb, monkeypatch):
    described, describe = set(), extract.describe

    def noting(store, rows, *arguments, **named):
        described.update(rows["id"])
        return describe(store, rows, *arguments, **named)

    monkeypatch.setattr(extract, "describe", noting)
    kb.rename(quake := event_of(kb, HAITI_QUAKE)["id"], "A quake")
    kb.export_changes("delta.ru", 1)
    assert described == {quake}


def test_a_delta_since_nothing_is_the_whole_export(kb):
    kb.export_changes("delta.ru", 0)
    (graph := ox.Store()).update(Path("delta.ru").read_text(encoding="utf-8"))
    assert set(graph) == set(loaded(kb, OPTIONS["default"]))


def test_a_delta_repeats_nothing_that_was_hidden(kb):
    tower = event_of(kb, DUBAI_TOWER)
    kb.hide(tower["id"])
    kb.export_changes("delta.ru", 1)
    delta = Path("delta.ru").read_text(encoding="utf-8")
    assert tower["id"] in delta
    assert [words for words in (tower["name"], DUBAI_TOWER, "Burj") if words in delta] == []
    assert kb.changes(1) == []


def test_the_journal_keeps_nothing_of_a_retracted_article(example):
    title, text = (
        "Harbour master Ottokar Brindlewood resigns",
        "Mr Ottokar Brindlewood quit on Monday.",
    )
    example.build([{"id": "port-7", "title": title, "text": text, "published": "2011-08-02"}])
    example.rename(event_of(example, "port-7")["id"], "A resignation")
    assert "Brindlewood" in journal(example)
    example.retract("port-7")
    assert [
        word for word in ("brindlewood", "harbour", "port-7") if word in journal(example).lower()
    ] == []


def test_a_build_that_changes_nothing_adds_nothing_to_the_journal(kb):
    kb.build(full=True)
    assert journal(kb) == ""


def test_changes_go_down_to_the_facts_and_take_filters(kb):
    quake, tower = event_of(kb, HAITI_QUAKE), event_of(kb, DUBAI_TOWER)
    kb.set_facts(quake["id"], day="2010-01-11")
    kb.retype(quake["id"], "flood")
    kb.rename(tower["id"], "A tower")
    changes = {one["id"]: one["facts"] for one in kb.changes(1)}
    assert changes[quake["id"]] == [
        {"about": "day", "before": "2010-01-12", "after": "2010-01-11"},
        {"about": "type", "before": "earthquake", "after": "flood"},
    ]
    assert [one["id"] for one in kb.changes(3)] == [tower["id"]]
    assert [one["id"] for one in kb.changes(1, EventFilter(type="earthquake"))] == [quake["id"]]
    assert kb.changes(date.today() + timedelta(days=2)) == []
    assert {one["change"] for one in kb.changes("2001-01-01")} == {"new"}
    with pytest.raises(KBuilderError, match="no build 2010"):
        kb.changes("2010")


def test_the_id_of_a_dissolved_story_names_its_successors(kb):
    story = kb.event(event_of(kb, HAITI_QUAKE)["parent"])
    kb.split(story["id"])
    kb.build(full=True)
    parts = {part["id"] for part in story["parts"]}
    assert {one["id"] for one in kb.event(story["id"])["dissolved_into"]} == parts
    rows = kb.sparql(f"SELECT ?new WHERE {{ event:{story['id']} kb:dissolvedInto ?new }}")
    assert len(list(rows)) == len(parts)
    with pytest.raises(KBuilderError, match="has dissolved into"):
        kb.rename(story["id"], "Not this one")
