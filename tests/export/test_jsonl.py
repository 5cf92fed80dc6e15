"""What is exported, seen through JSON Lines."""

import json
from datetime import date

import networkx as nx
import polars as pl
import pytest
from export.sample import AWKWARD, EARTHQUAKE, HAPPENING, ODD_ID
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.export.pruning import Structure, prune, top_tenth
from kbuilder.pipeline.events.selection import EventFilter
from kbuilder.pipeline.export import ALL_EVENTS, CONFIDENT_EVENTS, ExportOptions


@pytest.fixture
def events(exported):
    def run(options):
        lines = exported("jsonl", options).decode().splitlines()
        return {one["id"]: one for one in map(json.loads, lines)}

    return run


def test_an_event_has_the_fields_of_the_contract(events):
    quake = events(ALL_EVENTS)["quake"]
    expected = {
        "name": "Quake hits Haiti",
        "start": "2010-01-12",
        "end": "2010-01-12",
        "confidence": 0.9,
        "parent": "story",
        "before": ["rumour"],
        "articles": ["q1", "q2", "q3", "q4"],
        "former_ids": ["old-quake"],
    }
    assert {name: quake[name] for name in expected} == expected
    assert "build" not in quake
    assert [
        (one["wordnet"], one["name"], one["score"], one["asserted"]) for one in quake["types"]
    ] == [
        (EARTHQUAKE, "earthquake", 0.9, True),
        (HAPPENING, "occurrence", 0.1, False),
    ]
    fields = ("id", "name", "kind", "involvement", "role", "asserted")
    assert [tuple(map(one.get, fields)) for one in quake["participants"]] == [
        ("haiti", "Haiti", "place", 0.9, "place", True),
        ("preval", "René Préval", "person", 0.6, "actor", True),
        ("richter", "Richter", "other", 0.2, "subject", True),
        ("chile", "Chile", "place", 0.1, "place", False),
    ]


def test_sentences_come_on_request(events):
    def sentences(options):
        quake = events(options)["quake"]
        return quake.get("date_sentence"), quake["participants"][0]["sentence"]

    assert sentences(ExportOptions()) == (None, None)
    assert sentences(ExportOptions(evidence=True)) == ("It struck on Tuesday.", "Quake hits Haiti")


def test_chains_bridge_hidden_and_doubtful_events(events):
    assert events(ALL_EVENTS)["rumour"]["before"] == ["airlift"]
    assert events(CONFIDENT_EVENTS)["quake"]["before"] == ["airlift"]


def test_a_whole_takes_the_reports_of_filtered_parts_but_not_of_hidden_ones(events):
    assert events(ALL_EVENTS)["story"]["articles"] == []
    assert events(CONFIDENT_EVENTS)["story"]["articles"] == ["r1"]


def test_a_part_moves_up_to_its_nearest_exported_whole(events):
    in_haiti = events(ExportOptions(EventFilter(entity="Haiti")))
    assert in_haiti["airlift"]["parent"] == "story"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ExportOptions(EventFilter(since=date(2010, 1, 20), until=date(2010, 2, 1))),
            "story relief appeal",
        ),
        (ExportOptions(EventFilter(type="vote")), "vote poll"),
        (ExportOptions(EventFilter(entity="UN")), "airlift appeal"),
        (ExportOptions(EventFilter(text="rubble")), "quake"),
        (ExportOptions(EventFilter(min_confidence=0.95)), ""),
        (ExportOptions(top_tenth=True), "story"),
    ],
)
def test_filters_leave_no_dangling_reference(events, options, expected):
    found = events(options)
    assert set(found) == set(expected.split())
    for one in found.values():
        assert {one["parent"], *one["before"]} <= {None, *found}
        assert one["articles"] or any(part["parent"] == one["id"] for part in found.values())


def test_only_a_day_that_a_report_states_is_certain(events):
    uncertain = {id for id, one in events(ALL_EVENTS).items() if not one["date_certain"]}
    assert uncertain == {"airlift", "vote", "poll", "sum", "story", "relief"}


def test_awkward_text_survives(events):
    odd = events(ALL_EVENTS)["odd"]
    assert (odd["name"], odd["keywords"], odd["articles"]) == (AWKWARD, [AWKWARD], [ODD_ID])


def test_the_top_tenth_keeps_ties_and_needs_a_gain():
    assert top_tenth(pl.DataFrame({"bits": [*range(18), 17, 30]}))["bits"].to_list() == [17, 17, 30]
    assert top_tenth(pl.DataFrame({"bits": [0.0] * 20})).is_empty()


@given(st.data())
def test_pruning_agrees_with_reachability(data):
    ids = list("abcdefgh")
    pairs = st.lists(st.sampled_from([(a, b) for a in ids for b in ids if a < b]), unique=True)
    nesting, links = dict(data.draw(pairs)), data.draw(pairs)
    chosen, hidden = (data.draw(st.sets(st.sampled_from(ids))) for _ in range(2))

    def frame(values, *names):
        return pl.DataFrame(list(values), dict.fromkeys(names, pl.String), orient="row")

    reports = frame(((id.upper(), id) for id in ids), "article", "event")
    full = Structure(
        ids, frame(nesting.items(), "part", "whole"), reports, frame(links, "earlier", "later")
    )
    pruned = prune(full, chosen, hidden)

    assert set(pruned.events) == chosen - hidden
    for before, after in ((full.nesting, pruned.nesting), (full.chains, pruned.chains)):
        reach = nx.transitive_closure_dag(nx.DiGraph(before.rows())).subgraph(pruned.events)
        assert set(nx.transitive_closure_dag(nx.DiGraph(after.rows())).edges) == set(reach.edges)
    assert not {article.lower() for article in pruned.reports["article"]} & hidden
    assert set(pruned.reports["event"]) == set(pruned.events)
