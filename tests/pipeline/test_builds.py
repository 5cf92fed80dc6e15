import random
from datetime import date

import pytest
from pipeline.readers import HAITI_QUAKE, articles_of, event_of, exported, rows_of, without_ids

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.store.schema import TABLES


def test_both_stores_give_the_same_export(location, example_file, built_example):
    with KnowledgeBase(location) as kb, KnowledgeBase(built_example) as embedded:
        kb.ingest(example_file)
        kb.build()
        assert exported(kb) == exported(embedded)
        assert kb.check() == []


def test_plain_cypher_finds_the_whole_graph(example):
    for pattern in (
        "(:Article)-[:REPORTS]->(:Event)-[:HAS_TYPE]->(:EventType)-[:SUBCLASS_OF]->(:EventType)",
        "(:Article)-[:MENTIONS]->(:Entity)-[:PARTICIPATED_IN]->(:Event)",
        "(:Event)-[:HAPPENED_BEFORE]->(:Event)-[:SUB_EVENT_OF]->(:Event)",
        "(:Entity)-[:DYNAMIC_RELATION]-(:Entity)-[:MEMBER_OF]->(:Cluster)-[:SUPPORTS]->(:Event)",
    ):
        assert example.cypher(f"MATCH {pattern} RETURN count(*) AS n")[0]["n"] > 0


def test_order_and_batching_do_not_change_a_full_build(example_file, built_example):
    rows = rows_of(example_file)
    random.Random(1).shuffle(rows)
    with KnowledgeBase("shuffled") as kb, KnowledgeBase(built_example) as at_once:
        for batch in (rows[:60], rows[60:85], rows[85:]):
            kb.ingest(batch)
            kb.build()
            assert kb.check() == []
        kb.build(full=True)
        assert without_ids(kb) == without_ids(at_once)


def test_building_again_changes_nothing(example, example_file):
    before = exported(example)
    assert example.ingest(example_file).unchanged == 100
    assert example.build().articles == 0
    assert example.build(full=True).differences.is_empty()
    assert exported(example) == before


def late_report(example_file):
    [first] = [row for row in rows_of(example_file) if row["id"] == HAITI_QUAKE]
    text = "An earthquake of magnitude 7.0 struck Haiti on Tuesday near Port-au-Prince, the "
    text += "capital, where residents are digging through the rubble of toppled buildings."
    return first | {"id": "late", "title": "Earthquake strikes Haiti", "text": text, "source": "X"}


def test_an_update_touches_only_the_story_that_it_reaches(example, example_file):
    quake, before = event_of(example, HAITI_QUAKE), example.events(all=True)
    example.ingest([late_report(example_file)])
    assert example.status()["pending_articles"] == 1
    report = example.build()
    assert (report.full, report.articles) == (False, 1)
    assert event_of(example, "late")["id"] == quake["id"]
    assert {row["id"]: row["change"] for row in example.diff()}[quake["id"]] == "grown"
    story = {quake["id"], quake["parent"]}
    others = [event for event in before if not story & ({event["id"], event["parent"]} - {None})]
    after = example.events(all=True)
    assert all(event in after for event in others)
    assert example.check() == []


def test_a_dry_run_previews_and_stores_nothing(example, example_file):
    example.ingest([late_report(example_file)])
    before = [example.store.read(table).rows() for table in TABLES]
    preview = example.build(dry_run=True).differences.to_dicts()
    assert [example.store.read(table).rows() for table in TABLES] == before
    example.build()
    assert preview == example.diff() != []


def test_a_corrected_article_moves_to_its_new_event(example, example_file):
    row = late_report(example_file) | {"id": "late-report-b", "url": "https://example.org/late"}
    example.ingest([row])
    example.build()
    text = "Beekeepers met in Ljubljana on Monday to taste this year's honey. " * 10
    example.ingest([row | {"title": "Honey fair opens", "text": text, "published": "2011-09-05"}])
    assert example.check() == []
    example.build()
    assert articles_of(event_of(example, row["id"])) == {row["id"]}
    assert example.check() == []


def test_a_change_of_settings_makes_the_build_full(built_example):
    with KnowledgeBase(built_example, clusters="ltc") as built, built.scratch_copy() as kb:
        assert kb.build().full
        assert kb.status()["last_build"]["settings"]["clusters"] == "ltc"


def test_an_empty_store_says_what_to_do(location):
    with KnowledgeBase(location) as kb:
        for action in (kb.build, kb.events, kb.diff, lambda: kb.event("e1")):
            with pytest.raises(KBuilderError, match="kbuilder build FILE"):
                action()


@pytest.mark.parametrize("sort", ["popularity", "date"])
def test_a_limited_listing_is_the_start_of_the_whole_one(example, sort):
    for filters in ({}, {"all": True}, {"since": date(2011, 1, 1), "until": date(2016, 1, 1)}):
        whole = example.events(sort=sort, **filters)
        for limit in (1, 7, 500):
            assert example.events(sort=sort, limit=limit, **filters) == whole[:limit]


def test_working_in_runs_of_rows_changes_no_event(built_example, example_file, monkeypatch):
    """Large corpora are cut into runs at each of these places; the example fits one."""
    for size in (
        "pipeline.build.link_inputs._ARTICLES_AT_ONCE",
        "pipeline.build.link_inputs._BATCH_ARTICLES",
        "entities.census._ARTICLES_A_PART",
        "core.shelf.RUN_BYTES",
        "core.neighbours.ROWS_AT_ONCE",
        "grouping.views._ROWS_AT_ONCE",
        "relations.corroboration._PAIRS_AT_ONCE",
        "relations.clustering._EDGES_AT_ONCE",
        "relations.keywords._GROUPS_AT_ONCE",
        "store.embedded.SCAN_ROWS",
        "types.language_models.BLOCK_ARTICLES",
        "pipeline.extract.BATCH",
    ):
        monkeypatch.setattr(f"kbuilder.{size}", 5)
    with KnowledgeBase("kb") as kb, KnowledgeBase(built_example) as whole:
        kb.ingest(example_file)
        kb.build()
        assert kb.events(all=True) == whole.events(all=True)
        assert kb.relations() == whole.relations()
        assert len(kb.to_rdflib()) == len(whole.to_rdflib())
