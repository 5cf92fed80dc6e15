"""What users attach to the graph in Neo4j goes through a backup in a folder, and comes back."""

import pytest
from pipeline.readers import event_of, rows_of
from store.servers import driver_of

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.store.neo4j import writer
from kbuilder.store.schema import TABLES

TOWER, QUAKE = "news-001", "news-002"
AWKWARD = "a `b` 'c' $d {e}) é\n😀"
ATTACH = """
    MATCH (a:Article {id: $tower})-[r:REPORTS]->(tower), (:Article {id: $quake})-[:REPORTS]->(quake)
    SET a:Read:$($awkward), a.remark = 'tallest so far', a[$awkward] = $awkward, r.weight = 2.0,
        tower:Checked, tower.note = 'of the tower', tower.rank = 1, quake.note = 'of the quake'
    CREATE (:Memo {text: 'only of the article'})-[:ON {page: 3}]->(a),
        (desk:Desk:Team {name: 'World'})-[:FOLLOWS]->(tower), (desk)-[:FOLLOWS]->(quake),
        (desk)-[:FOLLOWS]->(quake), (quake)-[:$($awkward)]->(), (tower)-[:LIKE]->(tower),
        (tower)-[:HAPPENED_BEFORE {by: 'me'}]->(quake),
        (:Twin)-[:OF]->(quake), (:Twin)-[:OF]->(quake)
"""
VALUES = """{
    flag: true, whole: 9007199254740993, real: 1.0, nan: 0.0 / 0.0, far: 1.0 / 0.0, none: [],
    texts: ['2010-01-12', ''], raw: $raw, day: date('0987-01-12'), days: [date('2010-01-12')],
    local: localtime('16:53:10.123456789'), time: time('16:53:10-03:30'),
    moment: localdatetime('2010-01-12T16:53:10.000000001'), utc: datetime('2010-01-12T21:53Z'),
    offset: datetime('2010-01-12T16:53:10.123456789-05:00'),
    zoned: datetime('2010-10-31T02:30:00.123456789+01:00[Europe/Paris]'),
    span: duration('P1Y2M-3DT4.000000005S'), back: duration('PT-1.5S'), flat: point({x: 1, y: 2}),
    places: [point({latitude: 18.5, longitude: -72.3, height: 9})]
}"""


@pytest.fixture(scope="module")
def small(tmp_path_factory, example_file):
    with KnowledgeBase(tmp_path_factory.mktemp("small")) as built:
        built.ingest(rows_of(example_file)[:15])
        built.build()
        yield built


@pytest.fixture
def run(neo4j_uri):
    with driver_of(neo4j_uri) as driver:
        yield lambda cypher, **given: [r.values() for r in driver.execute_query(cypher, given)[0]]


@pytest.fixture
def kb(small, neo4j_uri, run):
    small.copy_to(neo4j_uri)
    run(ATTACH, tower=TOWER, quake=QUAKE, awkward=AWKWARD)
    with KnowledgeBase(neo4j_uri) as opened:
        yield opened


def graph(run):
    """Every node and relationship but kbuilder's log, whatever their element ids."""

    def told(part):
        labels = sorted(getattr(part, "labels", ())) or getattr(part, "type", "")
        return repr((labels, sorted(part.items())))

    logs = "['State', 'Trail', 'Edit', 'Build']"
    nodes = run(f"MATCH (n) WHERE NOT coalesce(n.kbuilder, '') IN {logs} RETURN n")
    paths = run("MATCH (a)-[r]->(b) RETURN a, r, b")
    return sorted(tuple(map(told, parts)) for parts in nodes + paths)


def restore(kb, **options):
    with KnowledgeBase("backup") as backup:
        backup.copy_to(kb.store.location, **options)


@pytest.mark.parametrize("loss", ["reset", "database", "nothing", "large"])
def test_a_restore_gives_the_same_graph(kb, run, loss, monkeypatch):
    run("MATCH ()-[r:DYNAMIC_RELATION|MENTIONS]->() SET r.seen = true")
    before = graph(run)
    kb.copy_to("first")
    with KnowledgeBase("first") as first:
        first.copy_to("backup")
    if loss == "large":
        monkeypatch.setattr(writer, "TRANSACTION_ROWS", 200)
    if loss == "reset":
        kb.reset()
    elif loss != "nothing":
        run("MATCH (n) DETACH DELETE n")
    restore(kb, overwrite=True)
    assert graph(run) == before
    assert kb.check() == []


def test_values_keep_their_types(kb, run):
    everywhere = "MATCH (memo:Memo)-[link]->(ours) "
    run(f"{everywhere} WITH *, {VALUES} AS v SET memo += v, link += v, ours += v", raw=b"\0\xff")
    kb.copy_to("backup")
    run("MATCH (n) DETACH DELETE n")
    restore(kb)
    differing = f"""{everywhere} WITH *, {VALUES} AS v UNWIND [memo, link, ours] AS n
        RETURN [k IN keys(v) WHERE n[k] IS NULL OR valueType(n[k]) <> valueType(v[k])
            OR NOT CASE k WHEN 'nan' THEN isNaN(n[k]) ELSE n[k] = v[k] END], n.raw"""
    assert run(differing, raw=b"\0\xff") == [[[], b"\0\xff"]] * 3


def test_a_value_that_cannot_be_carried_refuses_the_copy(kb, run):
    kb.copy_to("backup")
    run("MATCH (memo:Memo) SET memo.due = date('+12345-01-01')")
    kb.retract(QUAKE)
    with pytest.raises(KBuilderError, match="cannot carry your property 'due'"):
        kb.copy_to("backup", overwrite=True)
    with KnowledgeBase("backup") as backup:
        assert backup.status()["articles"] == 15
    with pytest.raises(KBuilderError, match="driver cannot read"):
        kb.cypher("MATCH (memo:Memo) RETURN memo.due")
    with kb.scratch_copy() as scratch:
        assert scratch.status()["articles"] == 14


@pytest.mark.parametrize("change", ["merge", "retract"])
def test_attachments_fare_in_a_folder_as_they_do_in_neo4j(kb, run, change):
    events = [event_of(kb, article)["id"] for article in (QUAKE, TOWER)]
    kb.copy_to("backup")
    with KnowledgeBase("backup") as backup:
        for either in (kb, backup):
            either.merge(*events) if change == "merge" else either.retract(TOWER)
    expected = graph(run)
    kb.reset()
    restore(kb)
    assert graph(run) == expected


def test_what_was_attached_to_a_retracted_article_leaves_a_folder(kb):
    kb.copy_to("backup")
    with KnowledgeBase("backup") as backup:
        backup.retract(TOWER)
        left = repr([backup.store.read(table).rows() for table in TABLES])
    assert [text for text in ("tallest so far", "only of", "of the tower") if text in left] == []
    assert "of the quake" in left
    assert "World" in left


def test_a_restore_keeps_what_was_attached_since(kb, run):
    kb.copy_to("backup")
    run("MATCH (:Memo)-->(a) SET a.later = 1, a.remark = 'spoilt' CREATE (a)-[:IN]->(:Box)")
    run("MATCH (desk:Desk) SET desk.floor = 2")
    restore(kb, overwrite=True)
    assert run("MATCH (a)-->(:Box) RETURN a.later, a.remark") == [[1, "tallest so far"]]
    assert run("MATCH (desk:Desk)-->() RETURN desk.floor, count(*)") == [[2, 3]]


def test_a_node_that_says_something_else_is_not_taken_for_the_one_copied(kb, run):
    kb.copy_to("backup")
    kb.reset()
    run("MATCH (memo:Memo) SET memo.text = 'another matter'")
    restore(kb)
    linked = "MATCH (memo:Memo) RETURN memo.text AS text, EXISTS { (memo)-->() } ORDER BY text"
    assert run(linked) == [["another matter", False], ["only of the article", True]]


def test_the_users_nodes_are_found_again_under_other_element_ids(kb, run):
    run("MATCH (desk:Desk) SET desk.floor = 1")
    kb.copy_to("backup")
    run("MATCH (n) DETACH DELETE n")
    run("CREATE (:Desk {name: 'World', floor: 2}), (:Twin), (:Memo {text: 'only of the article'})")
    run("CREATE CONSTRAINT desks FOR (desk:Desk) REQUIRE desk.name IS UNIQUE")
    try:
        restore(kb)
    finally:
        run("DROP CONSTRAINT desks")
    assert run("MATCH (desk:Desk)-->() RETURN desk.floor, count(*)") == [[2, 3]]
    links = "MATCH (n:Twin|Memo) RETURN COUNT { (n)-->() }"
    assert run(links) == [[1]] * 3


def test_restoring_twice_keeps_twins_with_their_own_links(kb, run):
    run("MATCH (a:Article) CREATE (:Tick)-[:ON]->(a)")
    kb.copy_to("backup")
    run("MATCH (n) DETACH DELETE n")
    restore(kb)
    once = graph(run)
    run("CREATE (:Tick {until: date('+12345-01-01')})")
    restore(kb, overwrite=True)
    run("MATCH (n:Tick) WHERE n.until IS NOT NULL DELETE n")
    assert graph(run) == once


def test_links_among_kbuilders_own_nodes_are_carried_alone(kb, run):
    run("MATCH (n) WHERE NOT n:KBuilder DETACH DELETE n")
    before = graph(run)
    kb.copy_to("backup")
    kb.reset()
    restore(kb)
    assert graph(run) == before
