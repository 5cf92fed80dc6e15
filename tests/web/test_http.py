"""The JSON API, content negotiation, and what the server refuses."""

import csv
import html
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rdflib

from kbuilder import KnowledgeBase
from kbuilder.terms import as_sum
from kbuilder.web.api import ROUTES


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ("", {"limit": 30}),
        ("q=quake&sort=date", {"text": "quake", "sort": "date"}),
        ("entity=chile&type=earthquake", {"entity": "chile", "type": "earthquake"}),
        ("place=asia", {"place": "asia"}),
        ("all=1&limit=1000", {"all": True}),
    ],
)
def test_events_are_those_of_the_python_api(site, built_example, query, arguments):
    with KnowledgeBase(built_example) as kb:
        expected = json.loads(json.dumps(kb.events(**arguments), default=str))
    assert site.get(f"/api/events?{query}").json() == expected != []


@pytest.mark.parametrize(
    "kind", ["events", "articles", "places", "entities", "relations", "clusters"]
)
def test_lists_are_paged(site, kind):
    first = site.get(f"/api/{kind}?limit=3").json()
    assert len(first) == 3
    assert site.get(f"/api/{kind}?limit=2&offset=1").json() == first[1:]
    assert site.get(f"/api/{kind}?offset=100000").json() == []


def test_a_period_ends_with_its_last_day(site):
    def found(until):
        return site.get("/api/events", params={"entity": "Haiti", "until": until}).json()

    assert found("2010-01-11") == []
    assert 0 < len(found("2010-01-12")) < len(found("2010-01")) <= len(found("2010"))
    assert found("9999") == found("2011")


def test_types_and_status(site):
    assert site.get("/api/types?under=earthquake").json()[0]["events"] > 0
    status = site.get("/api/status").json()
    assert status["articles"] == 100
    assert "store" not in status


def test_reasons_are_true_of_the_articles(site, story, example_file):
    rows = {row["id"]: row for row in map(json.loads, example_file.read_bytes().splitlines())}
    articles = site.get(f"/api/events/{story['id']}").json()["articles"]
    assert any(article["why"]["words"] for article in articles)
    for article in articles:
        why = article["why"]
        assert all(word in rows[article["id"]]["title"].lower() for word in why["words"])
        assert (why["sub_event"] or story)["id"] == article["event"]
        assert (why["original"] or {}).get("id") == article["copy_of"]
    assert story["participants"][0]["id"] in {
        e["id"] for a in articles for e in a["why"]["entities"]
    }


def test_a_page_has_the_models_terms_and_each_facts_evidence(site, story):
    event = site.get(f"/api/events/{story['id']}").json()
    page = html.unescape(site.get(f"/event/{story['id']}").text)
    assert as_sum(event["grounds"]["one story"]) in page
    sentences = [one["sentence"] for one in event["participants"] if one["asserted"]]
    assert sentences and all(sentence in page for sentence in sentences)


def test_every_api_route_is_documented(site):
    manual = (Path(__file__).parents[2] / "docs/explorer.md").read_text(encoding="utf-8")
    index = site.get("/api").text
    for route in ROUTES:
        path = re.sub("{.*}", "ID", route.path)
        assert f"`{path}`" in manual
        assert path in index


@pytest.mark.parametrize(
    ("path", "status", "hint"),
    [
        ("/api/events?since=2010-13", 400, "not a date"),
        ("/api/events?since=0000", 400, "not a date"),
        ("/api/events?since=2011&until=2010", 400, "ends before"),
        ("/api/events?limit=-1", 400, "whole number"),
        ("/api/events?limit=²", 400, "whole number"),
        ("/api/events?sort=size", 400, "popularity, date"),
        (f"/api/events?q={'a' * 301}", 400, "300 characters"),
        ("/api/events?type=zzzz", 404, "No event type"),
        ("/api/events/nothing", 404, "No event has"),
        ("/api/entities/Haitti", 404, "Did you mean Haiti"),
        ("/api/events?year=2010", 400, "no parameter `year`"),
        ("/api/status?q=1", 400, "no parameter `q`"),
        ("/api/relations?entity=Haiti&entity=Chile", 400, "`entity` once"),
        ("/api/cypher", 404, "no page"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests_get_a_reason(site, path, status, hint):
    response = site.get(path)
    assert response.status_code == status
    assert hint in response.json()["error"]


@pytest.mark.parametrize(
    "query", ["since=0001&until=9999", "until=0001", "since=9999", "page=999", "q=%00%ff(*"]
)
def test_odd_but_valid_parameters(site, query):
    for path in ("/", "/map", "/articles", "/entity/Haiti", "/entities"):
        assert site.get(f"{path}?{query}", follow_redirects=True).status_code == 200


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("text/turtle", "text/turtle"),
        ("text/html;q=0.2, application/n-triples", "application/n-triples"),
        ("application/ld+json, */*;q=0.1", "application/ld+json"),
        ("application/rdf+xml", "application/rdf+xml"),
    ],
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
def test_an_event_address_serves_rdf(site, story, accept, media_type):
    response = site.get(f"/event/{story['id']}", headers={"Accept": accept})
    assert response.headers["content-type"].startswith(media_type)
    assert response.headers["vary"] == "Accept"
    graph = rdflib.Graph().parse(data=response.content, format=media_type)
    event = rdflib.URIRef(f"https://example.org/kb/event/{story['id']}")
    assert str(graph.value(event, rdflib.RDFS.label)) == story["name"]


def test_other_wishes_for_an_event(site, story):
    def get(accept, query=""):
        return site.get(f"/event/{story['id']}{query}", headers={"Accept": accept})

    assert get("*/*").headers["content-type"].startswith("text/html")
    assert get("application/json").json()["id"] == story["id"]
    assert get("text/html", "?format=turtle").headers["content-type"].startswith("text/turtle")
    assert get("image/png").status_code == 406
    assert get("turtle").status_code == 400


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("kb.test", 200),
        ("other.test", 400),
        ("localhost.other.test", 400),
    ],
)
def test_host_header(site, host, status):
    assert site.get("/api/status", headers={"Host": host}).status_code == status


def test_every_answer_forbids_scripts_and_other_origins(site):
    for path in ("/", "/missing", "/api/status", "/static/icon.svg"):
        headers = site.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'none';")
        assert "access-control-allow-origin" not in headers


def test_nothing_can_be_written(site, story):
    for method in ("POST", "PUT", "DELETE"):
        assert site.request(method, f"/api/events/{story['id']}").status_code == 405


def test_twenty_clients_get_the_same_answers_as_one(site, story):
    paths = ["/", f"/event/{story['id']}", "/api/entities/Haiti", "/sparql?query=ASK{?s?p?o}"] * 5
    with ThreadPoolExecutor(len(paths)) as pool:
        answers = list(pool.map(site.get, paths))
    assert {answer.status_code for answer in answers} == {200}
    assert [answer.text for answer in answers] == [site.get(path).text for path in paths[:4]] * 5


def sheet(response):
    assert response.content.startswith(b"\xef\xbb\xbf")
    assert response.headers["content-disposition"].endswith('.csv"')
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("page", "api"),
    [
        ("/?q=haiti&", "/api/events?q=haiti&"),
        ("/map?", "/api/places?"),
        ("/entities?", "/api/entities?"),
        ("/articles?entity=Haiti&", "/api/articles?entity=Haiti&"),
        *((f"/api/{kind}?",) * 2 for kind in ("events", "clusters")),
    ],
)
def test_a_listing_downloads_whole(site, page, api):
    expected = [one["id"] for one in site.get(f"{api}limit=1000").json()]
    assert [row["id"] for row in sheet(site.get(f"{page}format=csv"))] == expected != []


def test_a_sheet_states_only_what_is_asserted(site):
    events = site.get("/api/events?limit=1000").json()
    for event, row in zip(events, sheet(site.get("/api/events?format=csv")), strict=True):
        asserted = [one["name"] for one in event["participants"] if one["asserted"]]
        assert row["participants"] == " | ".join(asserted)


def test_sparql_has_a_sheet_beside_the_protocols_csv(site):
    def get(query, format="sheet"):
        return site.get("/sparql", params={"query": query, "format": format})

    select = 'SELECT ?a ?b { BIND("Léogâne" AS ?a) BIND("=1+1" AS ?b) }'
    assert sheet(get(select)) == [{"a": "Léogâne", "b": "'=1+1"}]
    assert get(select, "csv").content.startswith(b"a,b\r\n")
    assert sheet(get("ASK {}")) == [{"answer": "true"}]
    assert sheet(get('CONSTRUCT { kb:a kb:b "é" } {}'))[0]["object"] == "é"
