"""Lists as Wikidata, YAGO and people write them. All samples are model-written."""

import gzip
import json
from datetime import date
from pathlib import Path

import pytest

from kbuilder import KnowledgeBase
from kbuilder.errors import KBuilderError
from kbuilder.events.known_facts import read_facts
from kbuilder.sources import rdf_stream
from kbuilder.sources.entity_lists import read_entity_file

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
PREFIXES = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> . @prefix yago: <http://yago-knowledge.org/resource/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix x: <urn:x:> .
"""


def read(content, name):
    data = content.encode(errors="surrogateescape")
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    things, events = read_entity_file(Path(name))
    return [{row["name"]: row for row in rows.to_dicts()} for rows in (things, events)]


def skipped(caplog):
    return [int(message.split("line ")[1].split(":")[0]) for message in caplog.messages]


def test_truthy_triples():
    lines = [
        f'<{WD}Q1> {LABEL} "Port Alder"@en',
        f'<{WD}Q2> {LABEL} "2031 Alder earthquake"@en',
        f'<{WD}Q1> {LABEL} "Port-Aulne"@fr',
        f'<{WD}Q1> <http://schema.org/description> "town on a bay"@en',
        f"<{WD}Q1> <{WDT}P31> <{WD}Q9>",
        f'<{WD}Q1> <{WDT}P625> "Point(-72.5 18.25)"',
        f'<{WD}Q1> <{WDT}P571> "1749-01-01T00:00:00Z"',
        f'<{WD}Q1> <http://wikiba.se/ontology#sitelinks> "41"',
        f'<{WD}Q9> {LABEL} "harbour town"@en',
        f"<{WD}Q9> <{WDT}P279> <{WD}Q515>",
        f'<{WD}P17> {LABEL} "country"@en',
        f"<{WD}Q2> <{WDT}P31> <{WD}Q7944>",
        f'<{WD}Q2> <{WDT}P585> "2031-03-01T00:00:00Z"',
        f"<{WD}Q2> <{WDT}P276> <{WD}Q1>",
    ]
    things, events = read(" .\n".join([*lines, ""]), "truthy.nt.gz")
    [town], [quake] = things.values(), events.values()
    assert (town["kind"], town["variants"], town["description"]) == ("place", [], "town on a bay")
    assert (town["latitude"], town["longitude"], town["prominence"]) == (18.25, -72.5, 41)
    assert town["start_date"] == date(1749, 1, 1)
    assert (quake["start_date"], quake["end_date"]) == (date(2031, 3, 1), date(2031, 3, 31))
    facts = read_facts(quake["facts"])
    assert (facts.types, facts.places) == (["earthquake"], [(f"{WD}Q1", "Port Alder")])


def test_yago_turtle():
    turtle = f"""
        yago:Ann_Orr\ta\tyago:Rower\t.
        yago:Ann_Orr rdfs:label "Ann Orr"@en ; schema:alternateName "Orr" ; owl:sameAs <{WD}Q7> .
        yago:Rower rdfs:subClassOf schema:Person ; rdfs:label "Rower"@en .
        schema:birthDate a <http://www.w3.org/1999/02/22-rdf-syntax-ns#Property> ; rdfs:label "b" .
        yago:Boat_race rdfs:subClassOf schema:Event .
        yago:Alder_Cup a yago:Boat_race ; rdfs:label "Alder Cup"@en ; schema:startDate "2031" ;
            yago:participant yago:Ann_Orr ; schema:location yago:Port_Alder, [ schema:name "Bay" ] .
        x:pier rdfs:label "Pier" ; schema:geo [ schema:latitude 1.5 ; schema:longitude 2 ] .
    """
    things, events = read(PREFIXES + turtle, "yago.ttl")
    assert list(things) == ["Ann Orr", "Pier"]
    ann = things["Ann Orr"]
    assert (ann["kind"], ann["variants"], ann["same_as"][1:]) == ("person", ["Orr"], [f"{WD}Q7"])
    assert things["Pier"]["latitude"] == 1.5
    facts = read_facts(events["Alder Cup"]["facts"])
    assert (facts.start, facts.end, facts.types) == ("2031", "", ["boat race"])
    assert [name for _, name in (*facts.places, *facts.participants)] == [
        *("Bay", "Port Alder", "Ann Orr")
    ]


ANSWER = [
    {"town": f"{WD}Q1", "townLabel": "Alder", "townAltLabel": "Alder, Ohio, Old Alder"},
    {"town": f"{WD}Q1", "townLabel": "Alder", "coord": "Point(3 4)", "sitelinks": "7"},
    {"town": f"{WD}Q2", "townLabel": "Q2"},
]


def as_csv(rows):
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [header, *([f'"{row.get(key, "")}"' for key in header] for row in rows)]
    return "\n".join(map(",".join, lines))


def as_bindings(rows):
    bindings = [{key: {"value": value} for key, value in row.items()} for row in rows]
    return json.dumps({"head": {"vars": []}, "results": {"bindings": bindings}})


@pytest.mark.parametrize(
    ("write", "name"), [(as_csv, "q.csv"), (json.dumps, "q.json"), (as_bindings, "q.json.gz")]
)
def test_answers_of_the_query_service(write, name):
    [town] = read(write(ANSWER), name)[0].values()
    assert town["variants"] == ["Alder, Ohio", "Old Alder"]
    assert (town["same_as"], town["latitude"], town["prominence"]) == ([f"{WD}Q1"], 4, 7)


def test_a_table_of_events():
    table = (
        "item,itemLabel,type,typeLabel,date,country,countryLabel\n"
        f"{WD}Q1,Alder flood,{WD}Q8068,flood,2031-05-04T00:00:00Z,{WD}Q3,Norland\n"
        f"{WD}Q2,Alder Fair,{WD}Q4,fair,2031,,\n"
    )
    things, events = read(table, "q.csv")
    assert list(things) == ["Alder Fair"]  # only its date suggests that it is an event
    assert list(events) == ["Alder flood", "Alder Fair"]
    assert read_facts(events["Alder flood"]["facts"]).places == [(f"{WD}Q3", "Norland")]


def test_rows_about_one_iri_are_one_entry():
    table = "Label;Aliases;Wikidata\nBarack Obama;Obama|44;Q76\nB. Obama;;Q76\n"
    [entry] = read(table, "list.csv")[0].values()
    assert (entry["name"], entry["variants"]) == ("Barack Obama", ["44", "B. Obama", "Obama"])


def test_bad_rows_are_reported_and_the_rest_loads(caplog):
    things, _ = read('name,iri\nAnn,\nJo,wd:Q1\n"Open,\nBo,Q2\n', "list.csv")
    assert (list(things), skipped(caplog)) == (["Ann", "Bo"], [3, 4])


def test_a_date_or_number_in_another_notation_is_reported_and_its_row_loads(caplog):
    table = "name;kind;iri;date;lat\nFlood;event;Q1;2010/03/24;\nPier;;Q2;;1,5\n"
    things, events = read(table, "list.csv")
    assert (list(things), events["Flood"]["start_date"], skipped(caplog)) == (
        ["Pier"],
        None,
        [2, 3],
    )


@pytest.mark.parametrize("name", ["list.nt", "list.ttl"])
@pytest.mark.parametrize(
    "bad",
    [
        f"<urn:x:0> <{WDT}P973> <http://archive.example/34.7%> .",
        f'<urn:x:0> {LABEL} "open .',
        f'<urn:x:0> {LABEL} "caf\udce9" .',
        f"<urn:x:0> {LABEL}",
        "not RDF at all",
    ],
)
def test_a_bad_line_costs_that_line_alone(name, bad, caplog):
    lines = [f'<urn:x:1> {LABEL} "Ann" .', bad, f'<urn:x:2> {LABEL} "Bo" .']
    things, _ = read("\n".join(lines), name)
    assert (list(things), skipped(caplog)) == (["Ann", "Bo"], [2])


@pytest.mark.parametrize("block", [1, 40, 1_000])
def test_statements_may_span_lines_and_blocks(block, monkeypatch, caplog):
    monkeypatch.setattr(rdf_stream, "_BLOCK", block)
    turtle = """x:1 rdfs:comment '''One.
        Two.
        ''' ; # A remark.
        nowhere:p 1 ;
        rdfs:label "Ann" .
        x:2 schema:url <http://x.example/%> ; rdfs:label "Bo" .
    """
    things, _ = read(PREFIXES + turtle, "list.ttl")
    assert (list(things), skipped(caplog)) == (["Ann", "Bo"], [7, 9])
    assert things["Ann"]["description"] == "One. Two."


def test_a_file_with_no_good_line_is_refused():
    with pytest.raises(KBuilderError, match="line 1: it is not UTF-8"):
        read(f'<urn:x:0> {LABEL} "caf\udce9" .', "list.nt")


def test_events_are_replaced_and_withdrawn_with_their_list():
    with KnowledgeBase("kb") as kb:
        Path("list.csv").write_text("name,kind,iri\nFlood,event,Q1\nFire,event,Q2\nAnn,,\n")
        assert kb.load_entities("list.csv") == (3, 0, 0)
        revision = kb.version().revision
        kb.load_entities("list.csv")
        assert kb.version().revision == revision
        Path("list.csv").write_text("name,kind,iri\nFlood,event,Q1\n")
        assert kb.load_entities("list.csv") == (1, 2, 0)
        assert kb.unload_entities("list.csv") == 1
