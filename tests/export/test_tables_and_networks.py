import csv
import io

import networkx as nx
from export.sample import AWKWARD, ODD_ID

from kbuilder.pipeline.export import ALL_EVENTS, to_networkx


def sheet(content):
    assert content.startswith(b"\xef\xbb\xbf")
    reader = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    return {row["id"]: row for row in reader}


def test_events_as_a_sheet(exported):
    events = sheet(exported("csv"))
    expected = {
        "start": "2010-01-12",
        "date_certain": "true",
        "confidence": "0.9",
        "type": "earthquake",
        "other_types": "occurrence",
        "people": "René Préval",
        "places": "Haiti",
        "parent": "story",
    }
    assert {name: events["quake"][name] for name in expected} == expected
    assert events["airlift"]["date_certain"] == "false"
    assert events["odd"]["name"] == AWKWARD


def test_articles_come_with_their_event_and_the_users_columns(exported):
    articles = sheet(exported("articles-csv"))
    third = articles["q3"]
    assert (third["event_name"], third["desk"], third["extra_id"]) == (
        "Quake hits Haiti",
        "world",
        "7",
    )
    assert (articles["q1"]["desk"], articles[ODD_ID]["title"]) == ("", AWKWARD)


def test_formulas_stay_text_and_numbers_stay_numbers(exported):
    assert sheet(exported("csv"))["sum"]["name"] == "'=1+1"
    row = sheet(exported("articles-csv"))["f1"]
    assert (row["title"], row["'=cmd"], row["change"]) == ("'=1+1", "'@SUM(A1)", "-5")


def test_graphml_holds_the_networkx_graph(sample, exported):
    read = nx.read_graphml(io.BytesIO(exported("graphml")), force_multigraph=True)
    graph = to_networkx(sample, ALL_EVENTS)
    restored = {0x2400 + code: code for code in range(0x20)}

    def plain(attributes):
        return {
            k: v.translate(restored) if isinstance(v, str) else v for k, v in attributes.items()
        }

    assert {key: plain(data) for key, data in read.nodes(data=True)} == dict(graph.nodes(data=True))
    assert graph.nodes["Event:odd"]["label"] == AWKWARD
    links = [
        sorted((a, b, sorted(data.items())) for a, b, data in one.edges(data=True))
        for one in (read, graph)
    ]
    assert links[0] == links[1]


def test_the_network_has_scores_periods_and_no_undeclared_node(sample):
    graph = to_networkx(sample)
    assert all("node_type" in data for _, data in graph.nodes(data=True))
    [took_part] = graph["Entity:preval"]["Event:quake"].values()
    assert took_part == {
        "label": "PARTICIPATED_IN",
        "weight": 0.6,
        "involvement": 0.6,
        "role": "actor",
        "asserted": True,
    }
    periods = graph["Entity:haiti"]["Entity:un"].values()
    assert [(one["start_date"], one["strength"]) for one in periods] == [
        ("2010-01-14", 0.75),
        ("2010-10-21", 0.4),
    ]
