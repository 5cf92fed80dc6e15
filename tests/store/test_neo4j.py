"""What only Neo4j has: logins, other people's data, and changes larger than a transaction."""

import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, closing, suppress

import pytest
from store.servers import Relay, driver_of, interrupted_after

from kbuilder import KnowledgeBase
from kbuilder.errors import KBuilderError
from kbuilder.store import open_store
from kbuilder.store.changes import Changes
from kbuilder.store.neo4j import beacon, writer
from kbuilder.store.neo4j.batches import batches_of
from kbuilder.store.protocol import StoreBusyError
from kbuilder.store.schema import EVENT, FORMAT_VERSION, HAPPENED_BEFORE


@pytest.fixture
def store(neo4j_uri):
    with closing(open_store(neo4j_uri)) as opened:
        yield opened


def chain(length):
    changes = Changes()
    changes.put(EVENT, EVENT.frame({"id": f"e{n}", "name": f"step {n}"} for n in range(length)))
    links = ({"earlier": f"e{n}", "later": f"e{n + 1}"} for n in range(length - 1))
    changes.put(HAPPENED_BEFORE, HAPPENED_BEFORE.frame(links))
    return changes


def test_a_wrong_password_is_explained_and_not_shown(neo4j_uri, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-secret")
    with pytest.raises(KBuilderError, match="NEO4J_PASSWORD") as caught:
        open_store(neo4j_uri)
    assert "not-the-secret" not in str(caught.value)


def test_a_server_that_is_down_is_explained():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        with pytest.raises(KBuilderError, match="start the server"):
            open_store(f"bolt://127.0.0.1:{bound.getsockname()[1]}")


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_tls_to_a_server_without_it_is_explained(neo4j_uri, scheme):
    with pytest.raises(KBuilderError, match=f"has no TLS, use {scheme}://"):
        open_store(neo4j_uri.replace("bolt", f"{scheme}+s"))


@pytest.mark.parametrize(
    ("scheme", "advice"),
    [("bolt+s", "certificate was refused: self.signed"), ("neo4j", r"need TLS: use neo4j\+s://")],
)
def test_a_port_with_a_self_signed_certificate_is_explained(scheme, advice):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out crt"
    subprocess.run(request.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("crt", "key")

    def shake_hands():
        with listener.accept()[0] as client, suppress(OSError):
            context.wrap_socket(client.dup(), server_side=True)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=shake_hands, daemon=True).start()
        with pytest.raises(KBuilderError, match=advice):
            open_store(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")


def test_a_poll_gives_up_on_a_lost_server_and_other_reads_try_again(store, neo4j_uri):
    store.commit(chain(3))
    with Relay(neo4j_uri) as relay, closing(open_store(relay.uri)) as relayed:
        relay.cut(refusals=2)
        with pytest.raises(KBuilderError, match="Cannot reach"):
            relayed.revision()
        assert relayed.count(EVENT) == 3
        assert relay.refusals == 0


def test_a_writer_under_another_login_is_noticed(store, neo4j_uri, monkeypatch):
    with driver_of(neo4j_uri) as admin:
        admin.execute_query(
            "CREATE OR REPLACE USER rival SET PASSWORD 'another-secret' CHANGE NOT REQUIRED"
        )
    monkeypatch.setenv("NEO4J_USERNAME", "rival")
    monkeypatch.setenv("NEO4J_PASSWORD", "another-secret")
    with closing(open_store(neo4j_uri)) as rival:
        with store.writing():
            with pytest.raises(StoreBusyError):
                rival.commit(chain(3))
            store.commit(chain(2))
        rival.commit(chain(3))
    assert store.count(EVENT) == 3


def test_a_reader_that_waited_for_a_commit_leaves_the_lock_free(store, neo4j_uri, monkeypatch):
    is_lit, recover, holders = beacon.is_lit, writer.Writer._recover, []

    def finished_meanwhile(connection, token):
        writing.close()
        return is_lit(connection, token)

    with closing(open_store(neo4j_uri)) as reader, ExitStack() as writing:
        writing.enter_context(writing.enter_context(store._written()).applying())
        monkeypatch.setattr(beacon, "is_lit", finished_meanwhile)
        monkeypatch.setattr(writer.Writer, "_recover", lambda one: holders.append(recover(one)))
        with reader.reading():
            assert (reader.count(EVENT), holders) == (0, [])


def test_a_writer_does_not_hold_up_the_users_indexes(store, neo4j_uri):
    with store.writing(), driver_of(neo4j_uri) as user:
        for cypher in (
            "CREATE INDEX mine FOR (n:KBuilder) ON (n.note)",
            "DROP INDEX mine",
            "CREATE CONSTRAINT mine FOR (n:Event) REQUIRE n.ticket IS UNIQUE",
            "DROP CONSTRAINT mine",
        ):
            user.execute_query(cypher)
        store.commit(chain(2))
    assert store.count(EVENT) == 2


def test_a_password_in_the_uri_is_refused_and_not_shown():
    with pytest.raises(KBuilderError, match="NEO4J_PASSWORD") as caught:
        open_store("bolt://neo4j:secret@host.invalid")
    assert "secret" not in str(caught.value)


def test_other_peoples_nodes_and_relationships_are_not_ours(store):
    store.query("CREATE (:Event {id: 'e0', name: 'theirs'})", {}, write=True)
    store.commit(chain(3))
    theirs = "MATCH (a:KBuilder {id: 'e0'}), (b {id: 'e2'}) CREATE (a)-[:HAPPENED_BEFORE]->(b)"
    store.query(theirs, {}, write=True)
    assert store.read(EVENT)["name"].to_list() == ["step 0", "step 1", "step 2"]
    assert store.read(HAPPENED_BEFORE).rows() == [("e0", "e1"), ("e1", "e2")]
    assert sorted(store.tally(HAPPENED_BEFORE, "later").rows()) == [("e1", 1), ("e2", 1)]
    assert store.rough_tally(HAPPENED_BEFORE, "later", 2).rows() == [("e2", 2)]
    changes = Changes()
    changes.delete(EVENT, store.read(EVENT))
    store.commit(changes)
    assert store.query("MATCH (e:Event) RETURN e.name AS name", {}) == [{"name": "theirs"}]


def test_what_users_attached_survives_a_rewrite_and_follows_a_merge(store):
    store.commit(chain(3))
    store.query(
        """MATCH (old {id: 'e0'}), (heir {id: 'e1'})
        SET old:Checked, old.note = 'old', old.rank = 1, old.bits = 9.0, heir.rank = 2
        CREATE (:Desk)-[:FOLLOWS {since: 2020}]->(old)-[:FILED_IN]->(:Folder)""",
        {},
        write=True,
    )
    store.commit(chain(3))
    changes = Changes()
    changes.delete(EVENT, EVENT.frame([{"id": "e0"}]))
    changes.hand_over(EVENT, {"e0": "e1"})
    store.commit(changes)
    found = store.query(
        "MATCH (:Desk)-[f:FOLLOWS]->(e:Checked)-[:FILED_IN]->(:Folder) RETURN e, f.since AS since",
        {},
    )
    heir = {"kbuilder": "Event", "id": "e1", "name": "step 1", "note": "old", "rank": 2}
    assert found == [{"e": heir, "since": 2020}]


@pytest.mark.parametrize("survived", [2, 7, 9, 12, 16])
def test_a_large_commit_cut_short_is_whole_or_absent(store, neo4j_uri, monkeypatch, survived):
    monkeypatch.setattr(writer, "TRANSACTION_ROWS", 24)
    with interrupted_after(survived), pytest.raises(KeyboardInterrupt):
        store.commit(chain(40))
    with closing(open_store(neo4j_uri)) as reader, reader.reading():
        assert (reader.count(EVENT), reader.count(HAPPENED_BEFORE)) in [(0, 0), (40, 39)]
    store.commit(chain(41))
    assert store.count(HAPPENED_BEFORE) == 40
    assert store.query("MATCH (n:KBuilder {kbuilder: 'Staged'}) RETURN n", {}) == []


@pytest.mark.parametrize(("after_staging", "is_applied"), [(-2, False), (1, True), (3, True)])
def test_a_large_migration_cut_short_raises_the_format_only_with_its_changes(
    store, monkeypatch, after_staging, is_applied
):
    store.commit(chain(1))
    store.query("MATCH (s:KBuilder {kbuilder: 'State'}) SET s.format = 1", {}, write=True)
    monkeypatch.setattr(writer, "TRANSACTION_ROWS", 24)
    staging = sum(batch.table == EVENT.name for batch in batches_of(chain(50), 12))
    with interrupted_after(staging + after_staging), pytest.raises(KeyboardInterrupt):
        store.migrate(lambda changes: changes.put(EVENT, chain(50).rows_to_put(EVENT)))
    with store.reading():
        left = (store.format(), store.count(EVENT))
    assert left == ((FORMAT_VERSION, 50) if is_applied else (1, 1))


def test_a_writer_reads_its_own_large_commits(neo4j_uri, monkeypatch):
    """They are applied in the background: the first into empty tables, the second over it."""
    monkeypatch.setattr(writer, "TRANSACTION_ROWS", 24)
    with closing(open_store(neo4j_uri)) as store, store.writing():
        for length in (40, 45):
            store.commit(changes := chain(length))
            for table in (HAPPENED_BEFORE, EVENT):
                assert store.read(table).equals(changes.rows_to_put(table))


def test_users_own_cypher_finds_an_index(neo4j_uri, built_example):
    with KnowledgeBase(built_example) as built:
        built.copy_to(neo4j_uri)
    patterns = {
        "(n:Event {id: $value})": "e1",
        "(n:Event) WHERE n.name CONTAINS $value": "Haiti",
        "(n:Event) WHERE n.start_date = date($value)": "2010-01-12",
        "(n:Entity {name: $value})": "Haiti",
        "(n:Article {id: $value})": "a1",
        "(n:Article) WHERE n.published > date($value)": "2011-09-01",
    }
    with driver_of(neo4j_uri) as driver:
        driver.execute_query("CALL db.awaitIndexes()")
        for pattern, value in patterns.items():
            found = driver.execute_query(f"EXPLAIN MATCH {pattern} RETURN n", value=value)
            assert "NodeIndex" in str(found.summary.plan), pattern
