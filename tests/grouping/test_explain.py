"""`kbuilder explain`, on the example."""

import json
import math

import pytest
from typer.testing import CliRunner

from kbuilder.cli import app
from kbuilder.errors import KBuilderError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.events import explain

QUAKE, QUAKE_TOO, CURFEW, UNRELATED = "news-013", "news-014", "news-019", "news-010"


@pytest.fixture
def asked(built_example):
    with KnowledgeBase(built_example) as kb:
        yield kb.explain


def test_one_article(example):
    account = example.explain(QUAKE)
    event = account["articles"][0]["event"]
    assert account["event_bits"] == pytest.approx(sum(account["event_terms"].values()))
    assert min(account["event_bits"], account["super_event_bits"]) > 0
    assert {close["event"]["id"] for close in account["closest_inside"]} == {event["id"]}
    assert event["id"] not in {close["event"]["id"] for close in account["closest_outside"]}
    assert "Chile" in account["closest_inside"][0]["shared_entities"]
    assert account["notes"] == []


def test_the_grounds_give_the_confidence_and_are_the_events_own(example):
    [article] = example.explain(QUAKE)["articles"]
    for level, claim in (("event", "one event"), ("super_event", "one story")):
        grounds = article[f"{level}_grounds"]
        chances = [1 / (1 + 2 ** -sum(terms.values())) for terms in grounds.values()]
        assert claim in grounds
        assert math.prod(chances) == pytest.approx(article[level]["confidence"], abs=0.03)
        assert grounds == example.event(article[level]["id"])["grounds"]


@pytest.mark.parametrize(
    ("other", "relation", "saving"),
    [
        (QUAKE_TOO, "same event", [True]),
        (CURFEW, "same super-event", [False, True]),
        (UNRELATED, "apart", [False, False]),
    ],
)
def test_the_bits_agree_with_the_stored_events(asked, other, relation, saving):
    account = asked(QUAKE, other)
    assert account["relation"] == relation
    assert [
        account[key] > 0 for key in account if key.endswith("_bits") and account[key] is not None
    ] == saving


def test_a_large_store_is_measured_in_part_and_says_so(asked, monkeypatch):
    monkeypatch.setattr(explain, "CONTEXT_ARTICLES", 30)
    account = asked(QUAKE, UNRELATED)
    assert account["measured_on"] == 30
    assert "nearest 30 articles" in account["notes"][0]


def test_edits_are_mentioned(example):
    articles = example.explain(QUAKE, UNRELATED)["articles"]
    example.merge(*(article["event"]["id"] for article in articles))
    account = example.explain(UNRELATED, QUAKE)
    assert account["relation"] == "same event"
    assert account["event_bits"] < 0
    assert any("edits" in note for note in account["notes"])


@pytest.mark.parametrize(
    ("ids", "message"), [(["nope"], "No article has the id nope"), ([QUAKE] * 2, "different")]
)
def test_mistakes(asked, ids, message):
    with pytest.raises(KBuilderError, match=message):
        asked(*ids)


def test_the_command(built_example):
    def printed(*arguments):
        return (
            CliRunner().invoke(app, ["explain", *arguments, "--store", str(built_example)]).stdout
        )

    assert "Its place in the event saves" in printed(QUAKE)
    assert "Making one event of the two costs" in printed(QUAKE, UNRELATED)
    assert json.loads(printed(QUAKE, QUAKE_TOO, "--json"))["relation"] == "same event"


def test_the_notes_are_about_the_last_build(built_example):
    with KnowledgeBase(built_example) as built, built.scratch_copy() as kb:
        kb.ingest([{"title": "Aid reaches Haiti", "published": "2010-01-15"}])
        kb.build()
        assert any("Updates since" in note for note in kb.explain(QUAKE)["notes"])
