"""The named queries, on each Cypher engine and as the SPARQL that docs/graph.md gives."""

import json
import re
from datetime import date
from pathlib import Path

import pytest
from export.sample import AWKWARD, SAMPLE, ladder, write

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.cypher import cypher, named_queries
from kbuilder.pipeline.sparql import load_graph
from kbuilder.rdf_queries import run_sparql
from kbuilder.settings import Settings
from kbuilder.store.schema import EVENT, TABLES

DOC = (Path(__file__).parents[2] / "docs" / "graph.md").read_text(encoding="utf-8")
SPARQL = dict(re.findall(r"^### (\S+)\n\n```sparql\n(.*?)```", DOC, re.MULTILINE | re.DOTALL))

# A query, its parameters, and the ids of its rows in order; - is a row without an id.
CASES = [
    ("period", {"since": "2010-01-12", "until": "2010-01-20"}, "story quake relief airlift"),
    ("period", {"since": "2010-01-14", "until": "2010-01-16", "min_confidence": 0}, "story rumour"),
    ("period", {"since": "2010-11-01"}, "vote sum odd"),
    ("entity-events", {"entity": "Haiti"}, "story quake airlift vote"),
    ("entity-events", {"entity": AWKWARD}, "odd"),
    ("type-in-place", {"type": "geological phenomenon", "place": "Haiti"}, "story quake"),
    ("type-in-place", {"type": "event", "place": "Haiti"}, "airlift vote"),
    ("type-in-place", {"type": "election", "place": "Haiti"}, "vote"),
    ("type-in-place", {"type": "election", "place": "Chile"}, ""),
    ("type-in-place", {"type": "election", "place": "North America"}, "vote"),
    ("in-place", {"place": "Haiti"}, "story quake airlift vote"),
    ("in-place", {"place": "North America"}, "story quake airlift vote"),
    ("in-place", {"place": "Chile"}, ""),
    ("before", {"event": "appeal"}, "quake rumour airlift"),
    ("after", {"event": "quake"}, "rumour airlift appeal"),
    ("after", {"event": "secret"}, ""),
    ("parts", {"event": "story"}, "quake rumour airlift relief appeal"),
    ("whole", {"event": "appeal"}, "relief story"),
    ("sources", {"event": "story"}, "q2 q1 q3 q4 r1 l1 p1"),
    ("connection", {"first": "United Nations", "second": "Haiti"}, "- airlift -"),
    ("connection", {"first": "Haiti", "second": "René Préval"}, "quake - vote"),
    ("connection", {"first": "Haiti", "second": "Chile"}, "quake"),
    ("doubtful", {}, "vote rumour airlift appeal"),
]


def as_sparql(graph, name, given):
    row = " ".join(
        str(value) if parameter.kind == "number" else quoted(value, parameter.kind)
        for key, parameter in named_queries()[name].parameters.items()
        for value in [given.get(key, parameter.default)]
    )
    query, replaced = re.subn(
        r"(VALUES .*? \{ \().*", lambda found: f"{found[1]}{row}) }}", SPARQL[name]
    )
    assert replaced == 1
    solutions = run_sparql(graph, query)
    names = [variable.value for variable in solutions.variables]
    return [dict(zip(names, map(value_of, solution), strict=True)) for solution in solutions]


def quoted(value, kind):
    return json.dumps(value, ensure_ascii=False) + ("" if kind in ("date", "event") else "@en")


def value_of(literal):
    if literal is None:
        return None
    if literal.datatype.value.endswith("#boolean"):
        return literal.value == "true"
    return (
        float(literal.value)
        if literal.datatype.value.endswith(("#double", "#integer"))
        else literal.value
    )


def as_cypher(store, name, given):
    """Dates as text, and no value for an empty one, as in RDF."""
    return [
        {
            key: str(value) if isinstance(value, date) else None if value == "" else value
            for key, value in row.items()
        }
        for row in cypher(store, name, given)
    ]


def test_every_named_query_has_its_sparql_and_a_case():
    assert set(named_queries()) == set(SPARQL) == {name for name, _, _ in CASES}


def test_cypher_and_sparql_give_the_same_right_answers(store):
    write(store, SAMPLE)
    graph = load_graph(store, Settings())
    for name, given, expected in CASES:
        rows = as_cypher(store, name, given)
        assert [row["id"] or "-" for row in rows] == expected.split(), (name, given)
        assert rows == as_sparql(graph, name, given), (name, given)


def test_a_long_chain_with_very_many_paths_is_followed_to_its_end(store):
    write(store, ladder(150))
    graph = load_graph(store, Settings())
    for name, event in (("after", "a0"), ("before", "b149")):
        rows = as_cypher(store, name, {"event": event})
        assert len(rows) == 298
        assert rows == as_sparql(graph, name, {"event": event})


def test_writes_are_refused(store, tmp_path):
    write(store, SAMPLE)
    for query in (
        "MATCH (e:Event) DETACH DELETE e",
        "COPY (MATCH (e:Event) RETURN e.id) TO 'e.csv'",
    ):
        with pytest.raises(KBuilderError):
            cypher(store, query)
    assert store.count(EVENT) == len(SAMPLE[EVENT])
    assert not (tmp_path / "e.csv").exists()


@pytest.mark.parametrize("location", ["neo4j"], indirect=True)
def test_neo4j_writes_when_asked_and_queries_pass_over_other_tools_nodes(store):
    write(store, SAMPLE)
    before = cypher(store, "doubtful"), cypher(store, "after", {"event": "quake"})
    foreign = "(:Event {id: 'theirs', hidden: false, confidence: 0.1})"
    cypher(
        store,
        f"MATCH (e:Event {{id: 'quake'}}) CREATE (e)-[:HAPPENED_BEFORE]->{foreign}",
        write=True,
    )
    assert cypher(store, "MATCH (e:Event {id: 'theirs'}) RETURN e.id AS id") == [{"id": "theirs"}]
    assert (cypher(store, "doubtful"), cypher(store, "after", {"event": "quake"})) == before


def test_the_doc_names_every_public_label_and_property():
    for table in TABLES:
        if not any(part.internal for part in (table, *table.ends.values())):
            assert table.name in DOC
            assert [
                name for name in table.columns if name not in table.ends and f"`{name}`" not in DOC
            ] == []


def test_the_command_lists_the_named_queries(command):
    assert all(name in command("cypher") for name in named_queries())
    listed = json.loads(command("cypher", "--list", "--json"))
    assert {one["name"]: one["parameters"] for one in listed}["after"] == ["event"]


def test_the_command_takes_months_variants_and_former_ids(command):
    def ids(*arguments):
        return [row["id"] for row in json.loads(command("cypher", *arguments, "--json"))]

    assert ids("period", "--param", "since=2009", "--param", "until=2009-12") == ["poll"]
    assert ids("entity-events", "--param", "entity=preval") == ["quake", "vote"]
    assert ids("whole", "--param", "event=old-quake") == ["story"]
    assert "2010 Haiti earthquake" in command("cypher", "whole", "-p", "event=quake")


def test_own_parameters_are_typed_by_their_look(command):
    query = (
        "MATCH (e:Event) WHERE e.start_date = $day AND e.sources > $n AND e.id IN $ids "
        "RETURN e.start_date AS day, $word AS word, $digits AS digits"
    )
    pairs = ["day=2010-01-12", "n=2", 'ids=["quake"]', "word=12e4", 'digits="12"']
    output = command("cypher", query, *(f"--param={pair}" for pair in pairs), "--json")
    assert json.loads(output) == [{"day": "2010-01-12", "word": "12e4", "digits": "12"}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["peroid"], "Choose from after"),
        (["after"], "Give --param event=VALUE"),
        (["after", "-p", "id=quake"], "no parameter id. It takes event"),
        (["after", "-p", "event=nothing"], "No event has the id"),
        (["entity-events", "-p", "entity=Hayti"], "Did you mean Haiti"),
        (["type-in-place", "-p", "type=earthquak", "-p", "place=Haiti"], "Did you mean earthquake"),
        (["doubtful", "-p", "min_confidence=low"], "must be a number"),
        (["MATCH (e:Event RETURN e"], "Cypher failed"),
    ],
)
def test_mistakes_are_named(command, arguments, message):
    with pytest.raises(KBuilderError, match=message):
        command("cypher", *arguments)
