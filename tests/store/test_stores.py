"""One suite for both back ends."""

import gc
import sqlite3
import subprocess
import sys
import tracemalloc
from collections import Counter
from contextlib import ExitStack, closing
from datetime import date
from itertools import chain, islice, product

import pytest
from polars.testing import assert_frame_equal

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.lookup import containing
from kbuilder.store import open_store
from kbuilder.store.changes import Changes
from kbuilder.store.neo4j import statements
from kbuilder.store.protocol import AtLeast, AtMost, Between, StoreBusyError, StoreChangedError
from kbuilder.store.replacing import stage_table
from kbuilder.store.schema import (
    ARTICLE,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    HAPPENED_BEFORE,
    MENTIONS,
)

AWKWARD = "'\"\\ `x` $id {a} <b> %s \x00\x1b\n é 😀"
DAY = date(2010, 1, 12)
ARTICLES = ARTICLE.frame(
    {"id": key, "title": AWKWARD, "published": date(2010, 1, day), "source": f"outlet {day % 2}"}
    for day, key in enumerate(["1", "10", "2", "a", "\uff5e", "😀"], 1)
)
ENTITIES = ENTITY.frame(
    [{"id": "haiti", "variants": [AWKWARD, ""], "same_as": []}, {"id": "un", "name": "UN"}]
)
LINKS = MENTIONS.frame(
    {"article": article, "entity": entity, "count": 2, "positions": [0, 7]}
    for article, entity in [("1", "haiti"), ("1", "un"), ("2", "un"), ("a", "haiti")]
)


def commit(store, put=(), delete=()):
    changes = Changes()
    for table, rows in put:
        changes.put(table, rows)
    for table, rows in delete:
        changes.delete(table, rows)
    with store.writing():
        store.commit(changes)


@pytest.fixture
def filled(store):
    commit(store, [(MENTIONS, LINKS), (ARTICLE, ARTICLES.reverse()), (ENTITY, ENTITIES)])
    return store


def test_changes_that_wait_on_disk_keep_the_last_row_of_each_key(store, monkeypatch):
    monkeypatch.setattr("kbuilder.core.shelf.RUN_BYTES", 100)
    if store.location.startswith(("bolt", "neo4j")):
        monkeypatch.setattr("kbuilder.store.neo4j.writer.TRANSACTION_ROWS", 4)
    first = [(MENTIONS, LINKS.with_columns(count=1)), (ARTICLE, ARTICLES.with_columns(url="id"))]
    then = [(MENTIONS, LINKS), (ARTICLE, ARTICLES.reverse()), (ENTITY, ENTITIES)]
    commit(store, first + then, [(ARTICLE, ARTICLES.head(2))])
    assert_frame_equal(store.read(ARTICLE), ARTICLES)
    assert_frame_equal(store.read(MENTIONS), LINKS)


def test_replacing_a_table_stages_only_what_differs(filled):
    moved = MENTIONS.frame([LINKS.row(0, named=True) | {"positions": [7, 0]}])
    changes = Changes()
    stage_table(filled, changes, MENTIONS, [LINKS[2:], moved])
    assert_frame_equal(changes.rows_to_put(MENTIONS), moved)
    assert changes.keys_to_delete(MENTIONS).rows() == [("1", "un")]
    stage_table(filled, same := Changes(), ENTITY, [ENTITIES[1:], ENTITIES[:1]])
    assert not same


def test_an_empty_store_reads_as_empty(store):
    with store.reading():
        assert_frame_equal(store.read(MENTIONS), MENTIONS.frame())
        assert store.count(ARTICLE) == 0


def test_rows_come_back_whole_and_in_key_order(filled):
    for table, rows in [(ARTICLE, ARTICLES), (ENTITY, ENTITIES), (MENTIONS, LINKS)]:
        assert_frame_equal(filled.read(table), rows)
        assert filled.count(table) == rows.height


@pytest.mark.parametrize(
    ("table", "where", "expected"),
    [
        (ARTICLE, {"id": ["2", "1", "1", "absent"]}, ["1", "2"]),
        (ARTICLE, {"id": []}, []),
        (ARTICLE, {"published": [date(2010, 1, 2)]}, ["10"]),
        (ARTICLE, {"id": ["1", "10"], "source": ["outlet 0"]}, ["10"]),
        (ARTICLE, {"published": AtLeast(date(2010, 1, 4)), "source": ["outlet 1"]}, ["\uff5e"]),
        (ARTICLE, {"id": ["1", "2"], "published": AtMost(date(2010, 1, 2))}, ["1"]),
        (ARTICLE, {"published": Between(date(2010, 1, 2), date(2010, 1, 3))}, ["10", "2"]),
        (MENTIONS, {"entity": ["un", "haiti"]}, ["1", "1", "2", "a"]),
        (MENTIONS, {"entity": ["un"], "article": ["2", "a"]}, ["2"]),
        (MENTIONS, {"count": [3]}, []),
    ],
)
def test_filters(filled, table, where, expected):
    assert filled.read(table, table.key[:1], where).to_series().to_list() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SAO p", ["accent", "plain"]),
        ("ão", ["accent", "plain"]),
        ("office", ["ligature"]),
        ('"the', ["quoted"]),
        ("%", []),
        ("москва", ["cyrillic"]),
    ],
)
def test_search_ignores_case_and_accents(store, text, expected):
    rows = [
        {"id": "accent", "name": "São Paulo", "variants": []},
        {"id": "bare"},
        {"id": "cyrillic", "name": "Moscow", "variants": ["Москва"]},
        {"id": "ligature", "name": "Home Oﬃce"},
        {"id": "other kind", "name": "Sao Paulo FC", "kind": "organisation"},
        {"id": "plain", "name": "Sampa", "variants": ["SP", "Sao Paulo"]},
        {"id": "quoted", "variants": ['Ann "The Axe" Lee']},
    ]
    commit(store, [(ENTITY, ENTITY.frame({"kind": "place"} | row for row in rows))])
    found = containing(store, ENTITY, ("name", "variants"), text, {"kind": ["place"]})
    assert found["id"].to_list() == expected


def test_a_search_need_not_read_plain_names_without_the_text(store):
    names = {"a": "Haiti", "b": "Chile", "c": "Perú"}
    commit(store, [(ENTITY, ENTITY.frame({"id": k, "name": name} for k, name in names.items()))])
    where = store.narrowed(ENTITY, ["name"], "hai", {})
    assert store.read(ENTITY, ["id"], where)["id"].to_list() == ["a", "c"]


def test_what_was_committed_does_not_stay_in_memory(store):
    def commit_a_megabyte(key):
        commit(store, [(ARTICLE, ARTICLE.frame([{"id": key, "text": "word " * 200_000}]))])

    commit_a_megabyte("first")
    with ExitStack() as restore:
        gc.disable()  # the command line collects seldom
        restore.callback(gc.enable)
        tracemalloc.start()
        restore.callback(tracemalloc.stop)
        for number in range(8):
            commit_a_megabyte(str(number))
        assert tracemalloc.get_traced_memory()[0] < 3_000_000


def test_extremes(store):
    days = [date(2010, 1, day) for day in range(1, 6)]
    events = EVENT.frame(
        {"id": str(n), "popularity": n * 1.5, "start_date": day, "hidden": n == 4}
        for n, day in enumerate(days)
    )
    commit(store, [(EVENT, events), (EVENT, EVENT.frame([{"id": "bare", "hidden": False}]))])
    assert store.extremes(EVENT, "popularity", 2, {"hidden": [False]}, highest=True) == [4.5, 3]
    late = {"popularity": AtLeast(3)}
    assert store.extremes(EVENT, "start_date", 9, late, highest=False) == days[2:]
    assert len(store.extremes(EVENT, "popularity", 9, {}, highest=False)) == 5


def test_extremes_look_past_many_rows_that_fail_the_filter(store):
    events = EVENT.frame({"id": str(n), "popularity": n, "hidden": n > 1} for n in range(99))
    commit(store, [(EVENT, events)])
    assert store.extremes(EVENT, "popularity", 1, {"hidden": [False]}, highest=True) == [1]
    inside = {"popularity": Between(5, 7)}
    assert store.extremes(EVENT, "popularity", 2, inside, highest=True) == [7, 6]


def test_relationships_are_found_by_an_indexed_bound_in_key_order(filled):
    relations = DYNAMIC_RELATION.frame(
        {"first": "haiti", "second": "un", "start_date": date(2010, 1, n), "end_date": end}
        for n, end in enumerate([date(2010, 3, 1), DAY, date(2010, 2, 1)], 1)
    )
    commit(filled, [(DYNAMIC_RELATION, relations)])
    late = {"end_date": AtLeast(date(2010, 2, 1)), "start_date": AtMost(DAY)}
    assert_frame_equal(filled.read(DYNAMIC_RELATION, where=late), relations[[0, 2]])


def test_a_table_is_scanned_page_by_page(filled, monkeypatch):
    monkeypatch.setattr("kbuilder.store.neo4j._IDS_A_PAGE", 1)
    assert_frame_equal(filled.read(ARTICLE), ARTICLES)
    assert_frame_equal(filled.read(MENTIONS), LINKS)


@pytest.mark.parametrize("location", ["neo4j"], indirect=True)
@pytest.mark.parametrize("page", [1, 2, 3])
@pytest.mark.parametrize("bounded", ["n.id", "n.id IS NOT NULL AND coalesce(n.id)"])
def test_pages_lose_no_id_whether_neo4j_seeks_or_filters(store, monkeypatch, page, bounded):
    cypher = statements.next_ids(ARTICLE)
    assert "n.id >=" in cypher
    monkeypatch.setattr(
        statements, "next_ids", lambda _: cypher.replace("n.id >=", f"{bounded} >=")
    )
    monkeypatch.setattr("kbuilder.store.neo4j._IDS_A_PAGE", page)
    ids = sorted(map("".join, product("aя\uff5e😀", repeat=2)))
    commit(store, [(ARTICLE, ARTICLE.frame({"id": key} for key in ids))])
    scanned = chain.from_iterable(batch["id"] for batch in store.scan(ARTICLE, ["id"]))
    assert list(islice(scanned, len(ids) + 1)) == ids


def test_counts_follow_overwriting_and_deleting(filled):
    more = ENTITY.frame({"id": f"e{n}"} for n in range(250))
    commit(filled, [(ENTITY, ENTITIES), (ENTITY, more), (MENTIONS, LINKS)])
    assert (filled.count(ENTITY), filled.count(MENTIONS)) == (252, 4)
    absent = ENTITY.frame([{"id": "absent"}])
    commit(filled, delete=[(ENTITY, ENTITIES.tail(1)), (ENTITY, absent)])
    assert (filled.count(ENTITY), filled.count(MENTIONS)) == (251, 2)


def test_writing_a_key_again_overwrites_and_keeps_its_relationships(filled):
    renamed = ENTITY.frame([{"id": "un", "kind": "organisation"}])
    commit(filled, [(ENTITY, renamed), (MENTIONS, LINKS)])
    assert_frame_equal(filled.read(ENTITY, where={"id": ["un"]}), renamed)
    assert_frame_equal(filled.read(MENTIONS), LINKS)


def test_deleting_a_node_deletes_its_relationships(filled):
    commit(filled, delete=[(ENTITY, ENTITIES[1:]), (MENTIONS, LINKS[:1])])
    assert filled.read(MENTIONS, MENTIONS.key).rows() == [("a", "haiti")]


def test_a_commit_changes_the_revision_and_a_read_does_not(filled):
    before = filled.revision()
    filled.query("MATCH (e:Entity) RETURN e.id", {})
    assert filled.revision() == before
    commit(filled, delete=[(MENTIONS, LINKS)])
    assert filled.revision() != before


def test_a_pair_has_one_relation_a_period(filled):
    periods = DYNAMIC_RELATION.frame(
        {"first": "haiti", "second": "un", "start_date": date(year, 1, 1)} for year in (2004, 2010)
    )
    commit(filled, [(DYNAMIC_RELATION, periods)])
    commit(filled, delete=[(DYNAMIC_RELATION, periods[:1])])
    assert_frame_equal(filled.read(DYNAMIC_RELATION), periods[1:])


def test_cypher_gives_plain_values_and_sees_each_commit(filled):
    query = "MATCH (a:Article)-[m:MENTIONS]->(e:Entity {id: $id}) WHERE a.id = '2' "
    query += "RETURN a.title AS title, a.published AS day, e AS entity, sum(m.count) AS uses"
    entity = {"id": "un", "name": "UN", "kbuilder": "Entity"}
    expected = {"title": AWKWARD, "day": date(2010, 1, 3), "entity": entity, "uses": 2}
    assert filled.query(query, {"id": "un"}) == [expected]
    commit(filled, delete=[(MENTIONS, LINKS)])
    assert filled.query(query, {"id": "un"}) == []


def test_cypher_refuses_writes_and_explains_mistakes(filled):
    copy = "RETURN 1; COPY (MATCH (e:Entity) RETURN e.id) TO 'out.csv'"
    for query in ("MATCH (e:Entity) DETACH DELETE e", "METCH (e)", copy):
        with pytest.raises(KBuilderError):
            filled.query(query, {})
    assert filled.count(ENTITY) == 2


def test_cypher_follows_a_long_chain_to_its_end(store):
    events = EVENT.frame({"id": str(n), "start_date": DAY} for n in range(60))
    links = HAPPENED_BEFORE.frame({"earlier": str(n), "later": str(n + 1)} for n in range(59))
    commit(store, [(EVENT, events), (HAPPENED_BEFORE, links)])
    query = "MATCH (:Event {id: '0'})-[:HAPPENED_BEFORE*]->(e:Event) RETURN count(e) AS n"
    assert store.query(query, {}) == [{"n": 59}]


def test_a_reader_never_mixes_two_commits(filled, location):
    with closing(open_store(location)) as other:
        try:
            with filled.reading():
                articles = filled.count(ARTICLE)
                commit(other, delete=[(ARTICLE, ARTICLES)])
                seen = (articles, filled.count(MENTIONS))
        except StoreChangedError:
            seen = None
    assert seen in [None, (6, 4)]


def test_a_second_writer_is_refused_until_the_first_dies(filled, location):
    holding = (
        "import sys; from kbuilder.store import open_store\n"
        "with open_store(sys.argv[1]).writing(): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding, location], **pipes) as first:
        first.stdout.readline()
        with pytest.raises(StoreBusyError, match="Another kbuilder is writing"):
            commit(filled, delete=[(ENTITY, ENTITIES)])
        assert filled.count(ENTITY) == 2
        first.kill()
    commit(filled, delete=[(ENTITY, ENTITIES)])
    assert filled.count(ENTITY) == 0


def test_a_newer_format_is_refused(filled, location):
    if "://" in location:
        filled.query("MATCH (s:KBuilder {kbuilder: 'State'}) SET s.format = 99", {}, write=True)
    else:
        with closing(sqlite3.connect(f"{location}/kbuilder.sqlite")) as db:
            db.execute("PRAGMA user_version = 99")
    with pytest.raises(KBuilderError, match="format 99"), closing(open_store(location)) as newer:
        commit(newer, delete=[(ENTITY, ENTITIES)])
    with pytest.raises(KBuilderError, match="format 99"), closing(open_store(location)) as newer:
        newer.read(ENTITY)


def test_rows_are_counted_by_filter_and_by_value(filled):
    events = EVENT.frame(
        {"id": f"e{n}", "start_date": date(2011, 1, 1 + n // 3), "hidden": n == 0} for n in range(7)
    )
    commit(filled, [(EVENT, events)])
    shown = {"start_date": AtLeast(date(2011, 1, 1)), "hidden": [False]}
    assert filled.count(EVENT, shown) == 6
    assert filled.count(EVENT, {"id": ["e0", "e1", "none"]}) == 2
    days = filled.tally(EVENT, "start_date", shown, least=2)
    assert sorted(days.rows()) == [(date(2011, 1, 1), 2), (date(2011, 1, 2), 3)]
    assert filled.tally(EVENT, "start_date", least=9).schema == days.schema
    mentioned = filled.read(MENTIONS)["entity"].value_counts().rows()
    assert sorted(filled.tally(MENTIONS, "entity").rows()) == sorted(mentioned)
    assert filled.tally(MENTIONS, "entity", {"entity": [mentioned[0][0]]}).rows() == mentioned[:1]
    assert sorted(filled.rough_tally(MENTIONS, "entity", 1).rows()) == sorted(mentioned)


def test_a_filter_by_thousands_of_values_counts_each_row_once(filled):
    ids = [f"many {n}" for n in range(2_500)]
    commit(filled, [(EVENT, EVENT.frame({"id": id, "build": id, "name": "same"} for id in ids))])
    for column in ("id", "build"):
        where = {column: [*ids, *ids[:9], "none"]}
        assert filled.count(EVENT, where) == len(ids)
        assert filled.tally(EVENT, "name", where, least=2_000).rows() == [("same", len(ids))]
        assert filled.read(EVENT, ["id"], where)["id"].to_list() == sorted(ids)


def test_relationships_are_counted_by_a_column_of_their_start(filled):
    days = dict(filled.read(ARTICLE, ["id", "published"]).rows())
    pairs = filled.read(MENTIONS, ["article", "entity"]).rows()
    for entities in ({entity for _, entity in pairs}, {pairs[0][1]}, set()):
        counts = Counter((entity, days[article]) for article, entity in pairs if entity in entities)
        crossed = filled.cross_tally(MENTIONS, "published", {"entity": entities})
        assert {(entity, day): count for entity, day, count in crossed.rows()} == counts
        assert crossed.schema == MENTIONS.crossed("published").frame().schema
