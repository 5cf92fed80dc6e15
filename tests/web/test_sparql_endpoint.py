"""The SPARQL 1.1 Protocol, and the endpoint's limits."""

import socket

import pytest
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

from kbuilder.web.app import MAX_REQUEST_BYTES
from kbuilder.web.worker import Worker, WorkerStoppedError

COUNT = "SELECT (COUNT(*) AS ?n) { ?e a kb:Event }"


@pytest.fixture
def client(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return SPARQLWrapper(str(site.base_url.join("/sparql")))


@pytest.mark.parametrize(
    ("method", "body"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper_selects(client, site, method, body):
    client.setMethod(method)
    client.setRequestMethod(body)
    client.setReturnFormat(JSON)
    client.setQuery('SELECT (COUNT(*) AS ?n) ("Léogâne + 地" AS ?text) { ?e a kb:Event }')
    [row] = client.queryAndConvert()["results"]["bindings"]
    assert int(row["n"]["value"]) == site.get("/api/status").json()["events"]
    assert row["text"]["value"] == "Léogâne + 地"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_sparqlwrapper_in_other_forms(client, story):
    client.setReturnFormat(XML)
    client.setQuery("ASK { ?e a kb:Event }")
    assert client.queryAndConvert().getElementsByTagName("boolean")[0].firstChild.data == "true"
    client.setQuery(f"CONSTRUCT WHERE {{ event:{story['id']} rdfs:label ?name }}")
    assert [str(name) for name in client.queryAndConvert().objects()] == [story["name"]]
    client.setReturnFormat(CSV)
    client.setQuery("SELECT (1 + 1 AS ?sum) {}")
    assert client.queryAndConvert() == b"sum\r\n2\r\n"


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        (COUNT, "*/*", "application/sparql-results+json"),
        (COUNT, "text/tab-separated-values", "text/tab-separated-values"),
        (COUNT, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        ("DESCRIBE build:1", "*/*", "text/turtle"),
        ("DESCRIBE build:1", "text/csv, application/n-triples;q=0.1", "application/n-triples"),
    ],
)
def test_results_are_negotiated(site, query, accept, media_type):
    response = site.get("/sparql", params={"query": query}, headers={"Accept": accept})
    assert response.status_code == 200
    assert response.headers["content-type"].partition(";")[0] == media_type


def test_requests_outside_the_protocol(site):
    def post(content, content_type):
        return site.post("/sparql", content=content, headers={"Content-Type": content_type})

    assert site.get("/sparql").status_code == 400
    assert site.get("/sparql", params={"query": [COUNT, COUNT]}).status_code == 400
    assert site.get("/sparql", params={"query": COUNT, "format": "turtle"}).status_code == 406
    assert site.post("/sparql", data={"query": COUNT, "named-graph-uri": "a:b"}).status_code == 400
    assert post(COUNT, "text/plain").status_code == 415
    assert "UTF-8" in post(b"ASK { ?s ?p '\xff' }", "application/sparql-query").text
    assert post(b" " * (MAX_REQUEST_BYTES + 1), "application/sparql-query").status_code == 413
    assert "only reads" in post("CLEAR ALL", "application/sparql-update").text
    assert "only reads" in site.post("/sparql", data={"update": "CLEAR ALL"}).text


def test_it_neither_updates_nor_reads_files_nor_calls_out(site, tmp_path):
    def ask(query):
        return site.post("/sparql", data={"query": query})

    before = ask(COUNT).json()
    file = tmp_path / "own.ttl"
    file.write_text("<a:b> <a:b> <a:b> .")
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        url = f"http://127.0.0.1:{other.getsockname()[1]}/"
        for query in (
            "DELETE WHERE { ?s ?p ?o }",
            f"LOAD <{file.as_uri()}>",
            f"LOAD <{url}>",
            f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
        ):
            assert ask(query).status_code == 400
        assert (
            ask(f"ASK FROM <{file.as_uri()}> FROM <{url}> {{?s ?p ?o}}").json()["boolean"] is False
        )
        with pytest.raises(BlockingIOError):
            other.accept()
    assert ask(COUNT).json() == before


def test_huge_results_are_refused(site):
    wide = "x" * 100_000
    query = f'SELECT ?wide {{ ?s ?p ?o BIND("{wide}" AS ?wide) }}'
    response = site.post("/sparql", data={"query": query})
    assert (response.status_code, "Add a LIMIT" in response.text) == (400, True)


def test_a_greedy_worker_is_stopped_and_replaced():
    worker = Worker(megabytes=200)
    with pytest.raises(WorkerStoppedError, match="200 MB"):
        worker.call(sorted, range(30_000_000))
    assert worker.call(sum, [1, 2]) == 3
    worker.stop()
