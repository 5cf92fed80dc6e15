from datetime import date

import pytest
from pipeline.readers import DUBAI_TOWER, HAITI_QUAKE, event_of, everything, exported, rows_of

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EVENT, HAPPENED_BEFORE, REPORTS, SUB_EVENT_OF, VERDICT


def test_a_retracted_article_leaves_no_trace_and_does_not_return(example, example_file):
    tower = event_of(example, DUBAI_TOWER)
    assert example.retract(DUBAI_TOWER) == 1
    assert example.diff()[0]["change"] == "gone"
    with pytest.raises(KBuilderError, match="retracted"):
        example.event(tower["id"])
    assert example.check() == []
    assert example.ingest(example_file).retracted == 1
    assert "burj" not in repr(everything(example)).lower()


def test_a_whole_source_can_be_retracted(example, example_file):
    published = [row for row in rows_of(example_file) if row["source"] == "Example Wire"]
    assert example.retract(source="example wire") == len(published)
    assert example.status()["articles"] == 100 - len(published)
    assert example.check() == []


def test_retracting_every_article_leaves_a_sound_empty_store(example, example_file):
    example.retract(*(row["id"] for row in rows_of(example_file)))
    state = example.status()
    assert [state[name] for name in ("articles", "events", "entities", "clusters")] == [0] * 4
    assert example.check() == []


def test_an_unknown_article_stops_the_whole_retraction(example):
    with pytest.raises(KBuilderError, match="absent"):
        example.retract(DUBAI_TOWER, "absent")
    assert example.status()["articles"] == 100


def test_check_names_what_is_broken_and_a_full_build_mends_it(example):
    quake, tower = event_of(example, HAITI_QUAKE), event_of(example, DUBAI_TOWER)
    changes = Changes()
    changes.put(REPORTS, REPORTS.frame([{"article": HAITI_QUAKE, "event": tower["id"]}]))
    changes.delete(REPORTS, REPORTS.frame([{"article": DUBAI_TOWER, "event": tower["id"]}]))
    changes.put(
        HAPPENED_BEFORE, HAPPENED_BEFORE.frame([dict.fromkeys(HAPPENED_BEFORE.key, quake["id"])])
    )
    changes.put(SUB_EVENT_OF, SUB_EVENT_OF.frame([{"part": quake["parent"], "whole": quake["id"]}]))
    row = example.store.read(EVENT, where={"id": [tower["id"]]})
    changes.put(EVENT, row.with_columns(end_date=date(1999, 1, 1)))
    example.store.commit(changes)
    broken = {violation.rule: violation.ids for violation in example.check()}
    assert broken["Articles in two events"] == [HAITI_QUAKE]
    assert broken["Articles in no event"] == [DUBAI_TOWER]
    assert broken["Events in a cycle of HAPPENED_BEFORE"] == [quake["id"]]
    assert broken["Events in a cycle of SUB_EVENT_OF"] == sorted([quake["id"], quake["parent"]])
    assert broken["Events that end before they start"] == [tower["id"]]
    example.build(full=True)
    assert example.check() == []


def test_a_copy_there_and_back_is_identical(example, built_example):
    with KnowledgeBase(built_example) as original:
        assert exported(example, "copy.ttl") == exported(original, "original.ttl")
    example.hide(event_of(example, DUBAI_TOWER)["id"])
    example.copy_to("back")
    with KnowledgeBase("back") as back:
        assert everything(back) == everything(example)


def test_a_copy_overwrites_only_when_asked(example, built_example, location):
    example.hide(event_of(example, DUBAI_TOWER)["id"])
    with KnowledgeBase(built_example) as backup:
        with pytest.raises(KBuilderError, match="--overwrite"):
            backup.copy_to(location)
        assert len(example.edits()) == 1
        backup.copy_to(location, overwrite=True)
        assert everything(example) == everything(backup)


@pytest.mark.parametrize("location", ["neo4j"], indirect=True)
def test_other_tools_nodes_survive_everything_and_are_never_exported(example, built_example):
    quake, tower = event_of(example, HAITI_QUAKE), event_of(example, DUBAI_TOWER)
    example.store.query(
        """MATCH (ours:KBuilder:Event {id: $tower}) SET ours.note = 'checked'
        CREATE (:Entity {id: 'x', name: 'FOREIGN'})-[:PARTICIPATED_IN]->(ours),
            (:Article {id: $article, title: 'FOREIGN'})
                -[:REPORTS]->(:Event {id: $quake, name: 'FOREIGN'})""",
        {"tower": tower["id"], "quake": quake["id"], "article": HAITI_QUAKE},
        write=True,
    )
    example.build(full=True)
    example.merge(quake["id"], tower["id"])
    followed = "MATCH (:Entity {id: 'x'})-[:PARTICIPATED_IN]->(e) RETURN e.id AS id, e.note AS note"
    survivor = event_of(example, DUBAI_TOWER)["id"]
    assert example.cypher(followed) == [{"id": survivor, "note": "checked"}]
    example.retract(HAITI_QUAKE)
    assert example.check() == []
    assert all(
        "FOREIGN" not in exported(example, f"x.{kind}") for kind in ("jsonl", "ttl", "graphml")
    )
    with KnowledgeBase(built_example) as backup:
        backup.copy_to(example.store.location, overwrite=True)
    example.reset()
    assert not any(everything(example).values())
    assert example.cypher("MATCH (n) WHERE NOT n:KBuilder RETURN count(n) AS n") == [{"n": 3}]
    assert example.cypher("MATCH ()-[r]->() RETURN type(r) AS type") == [{"type": "REPORTS"}]


def test_retraction_takes_its_names_out_of_edits_and_of_entities_that_stay(example):
    rows = [
        (
            "Harbour master resigns",
            "On Monday Mr Ottokar Brindlewood quit, as did Ms Eda Quillfeather.",
        ),
        ("Port board meets", "The board thanked Mr Brindlewood, and Mr Brindlewood thanked it."),
    ]
    example.ingest(
        {"id": f"port-{n}", "title": title, "text": f"{text} {text}", "published": "2011-08-02"}
        for n, (title, text) in enumerate(rows)
    )
    example.build(full=True)
    example.alias_entity("Eda Quillfeather", "the deputy")
    example.rename(event_of(example, "port-0")["id"], "The resignation")
    verdicts = example.store.count(VERDICT)
    example.retract("port-0")
    kept = repr(everything(example)).lower()
    assert [word for word in ("ottokar", "quillfeather", "harbour master") if word in kept] == []
    assert example.store.count(VERDICT) < verdicts
    example.build(full=True)
    assert example.check() == []
