import gzip
import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyoxigraph
import pytest
from export.sample import AWKWARD, SAMPLE, event, write

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.sparql import sparql
from kbuilder.rdf_queries import run_sparql
from kbuilder.settings import Settings
from kbuilder.store import open_store
from kbuilder.store.schema import EVENT

NAMES = "SELECT ?name WHERE { VALUES ?e { event:quake event:sum } ?e rdfs:label ?name } ORDER BY ?e"
YAGO_EXTRACT = """
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
@prefix yago: <http://yago-knowledge.org/resource/> .
yago:René_Préval schema:birthPlace yago:Port-au-Prince .
yago:Haitian_general_election_2006 a yago:wordnet_election_100181781 .
<http://wordnet-rdf.princeton.edu/wn30/11417672-n> rdfs:subClassOf yago:Natural_phenomenon .
"""


def column(output, name):
    return [row[name]["value"] for row in json.loads(output)["results"]["bindings"]]


@pytest.fixture
def listener():
    """A loopback server of the test's own, and the requests that reached it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_POST = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", requests
        server.shutdown()


def test_select_in_each_format(command):
    assert column(command("sparql", NAMES, "--json"), "name") == ["Quake hits Haiti", "=1+1"]
    assert command("sparql", NAMES, "-f", "csv").splitlines() == [
        "name",
        "Quake hits Haiti",
        "'=1+1",
    ]
    assert '"Quake hits Haiti"@en' in command("sparql", NAMES, "-f", "tsv")
    assert '<literal xml:lang="en">Quake hits Haiti' in command("sparql", NAMES, "-f", "xml")
    assert "Quake hits Haiti" in command("sparql", NAMES)


def test_ask_sees_doubtful_events_but_not_hidden_ones(command):
    assert command("sparql", "ASK { event:rumour a schema:Event }") == "true\n"
    assert json.loads(command("sparql", "ASK { event:secret ?p ?o }", "--json"))["boolean"] is False


@pytest.mark.parametrize("query", ["DESCRIBE event:odd", "CONSTRUCT WHERE { event:odd ?p ?o }"])
def test_graph_results(command, query):
    for flags, syntax in (
        ([], pyoxigraph.RdfFormat.TURTLE),
        (["--json"], pyoxigraph.RdfFormat.JSON_LD),
    ):
        quads = pyoxigraph.parse(command("sparql", query, *flags), syntax)
        assert AWKWARD in {quad.object.value for quad in quads}


def test_answers_follow_each_commit_and_each_base_iri(store):
    def names(**settings):
        return [row["name"].value for row in sparql(store, Settings(**settings), NAMES)]

    write(store, SAMPLE)
    assert names() == names() == names(base_iri="urn:news:") == ["Quake hits Haiti", "=1+1"]
    write(store, {EVENT: [event("quake", "Quake hits Haiti", "2010-01-12", hidden=True)]})
    assert names() == ["=1+1"]


def test_a_store_that_cannot_keep_a_copy_still_answers():
    with closing(open_store("kb")) as store:
        write(store, SAMPLE)
        store.views.touch()
        assert sparql(store, Settings(), "ASK { event:quake a schema:Event }")


def test_a_table_carries_no_escape_code(command):
    assert "\x1b" not in command("sparql", "SELECT ?name { event:odd rdfs:label ?name }")


def test_a_query_from_a_file_or_a_pipe(command, tmp_path):
    (tmp_path / "names.rq").write_text(NAMES, encoding="utf-8-sig")
    assert (
        command("sparql", "names.rq")
        == command("sparql", "-", input=NAMES)
        == command("sparql", NAMES)
    )


@pytest.mark.parametrize(
    ("pattern", "profile", "expected"),
    [
        (
            "?e yago:participant/owl:sameAs/schema:birthPlace yago:Port-au-Prince",
            "yago45",
            "quake vote",
        ),
        ("?e a/rdfs:subClassOf* yago:Natural_phenomenon", "yago45", "quake rumour story"),
        ("yago:Haitian_general_election_2006 a ?class . ?e a ?class", "yago3", "poll vote"),
    ],
)
def test_joins_with_yago_on_entities_and_wordnet_classes(
    command, tmp_path, pattern, profile, expected
):
    (tmp_path / "yago.ttl").write_text(YAGO_EXTRACT, encoding="utf-8")
    query = f"SELECT ?id {{ {pattern} . ?e dcterms:identifier ?id }} ORDER BY ?id"
    output = command("sparql", query, "--with", "yago.ttl", "--profile", profile, "--json")
    assert column(output, "id") == expected.split()


def test_own_files_may_be_compressed_marked_or_in_named_graphs(command, tmp_path):
    (tmp_path / "own.NQ.gz").write_bytes(
        gzip.compress("\ufeff<x:a> <x:b> <x:c> <x:g> .\r\n".encode())
    )
    assert command("sparql", "ASK { <x:a> <x:b> <x:c> }", "--with", "own.NQ.gz") == "true\n"
    assert command("sparql", "ASK { <x:a> <x:b> <x:c> }") == "false\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("own.ttl", b"<x:a> <x:b> .", "own.ttl is not valid Turtle.*line 1"),
        ("own.ttl", '<x:a> <x:b> "é" .'.encode("latin-1"), "not UTF-8"),
        ("own.ttl.gz", gzip.compress(b"<x:a> <x:b> <x:c> ." * 99)[:30], "Cannot read"),
        ("own.docx", b"", "does not tell its RDF syntax"),
    ],
    ids=["syntax", "encoding", "cut short", "extension"],
)
def test_a_bad_file_is_named(command, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(KBuilderError, match=message):
        command("sparql", "ASK {}", "--with", name)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { SERVICE <URL> { ?s ?p ?o } }", "no other host"),
        ("ASK { service silent <URL> { ?s ?p ?o } }", "no other host"),
        ("PREFIX : <URL> ASK { FILTER EXISTS { SERVICE:sparql { ?s ?p ?o } } }", "no other host"),
        ("ASK { BIND('#' AS ?a) SERVICE # far away\n <URL> { ?s ?p ?o } }", "no other host"),
        ("ASK { SER\\u0056ICE <URL> { ?s ?p ?o } }", "Invalid SPARQL"),
        ("LOAD <URL>", "only reads"),
        ("INSERT DATA { <URL> a <URL> }", "only reads"),
    ],
)
def test_no_query_calls_a_host_or_writes(listener, query, message):
    url, requests = listener
    with pytest.raises(KBuilderError, match=message):
        run_sparql(pyoxigraph.Store(), query.replace("URL", url))
    assert requests == []


def test_from_and_remote_contexts_fetch_nothing(command, listener, tmp_path):
    url, requests = listener
    assert command("sparql", f"ASK FROM <{url}> {{ ?s ?p ?o }}") == "false\n"
    (tmp_path / "own.jsonld").write_text(json.dumps({"@context": url, "@id": "x:a"}))
    with pytest.raises(KBuilderError, match="not valid JSON-LD"):
        command("sparql", "ASK {}", "--with", "own.jsonld")
    assert requests == []


def test_service_is_an_ordinary_word_elsewhere():
    query = (
        'PREFIX service: <x:> SELECT ?service { BIND("Secret Service" AS ?service) } # SERVICE <x:>'
    )
    [solution] = run_sparql(pyoxigraph.Store(), query)
    assert solution["service"].value == "Secret Service"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["SELECT WHERE"], "Invalid SPARQL.* 1:"),
        (["ASK { ?s foaf:name ?o }"], "undeclared prefix"),
        (["ASK " + "{" * 9999 + "}" * 9999], "nests"),
        (["ASK { FILTER(" + "?a = 1 || " * 20_000 + "false) }"], "Use IN or VALUES"),
        (["ASK {}", "-f", "turtle"], "json, xml, csv, tsv"),
        (["missing.rq"], "Cannot read"),
    ],
)
def test_mistakes_are_named(command, arguments, message):
    with pytest.raises(KBuilderError, match=message):
        command("sparql", *arguments)
