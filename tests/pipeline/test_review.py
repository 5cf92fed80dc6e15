import csv
import json
from datetime import date
from pathlib import Path

import pytest

from kbuilder import EventFilter, ExportOptions, KBuilderError, KnowledgeBase
from kbuilder.terms import asserted_facts
from tests.pipeline.readers import DUBAI_TOWER, HAITI_QUAKE, event_of, exported

APPROVED = ExportOptions(approved=True)


def facts(event):
    return {(fact.about, fact.value) for fact in asserted_facts(event)}


def approved(kb):
    kb.export("approved.jsonl", options=APPROVED)
    with Path("approved.jsonl").open(encoding="utf-8") as lines:
        return {event["id"]: event for event in map(json.loads, lines)}


def sheet(kb, **options):
    kb.export_queue("queue.csv", **options)
    with Path("queue.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(rows, encoding="utf-8", delimiter=","):
    with Path("queue.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return "queue.csv"


def test_set_facts_replace_those_found_outlast_a_build_and_can_be_undone(example):
    before = event_of(example, HAITI_QUAKE)
    number = example.set_facts(
        before["id"], day="2010-01-11", places="Chile", participants=["United Nations"], note="sic"
    )
    given = {("start", "2010-01-11"), ("place", "Chile"), ("actor", "United Nations")}
    for _ in range(2):
        event = event_of(example, HAITI_QUAKE)
        assert {fact for fact in facts(event) if fact[0] != "type"} == given
        assert event["date_review"] == "given"
        assert {one["review"] for one in event["participants"] if one["asserted"]} == {"given"}
        example.build(full=True)
    assert (example.edits()[0]["note"], example.check()) == ("sic", [])
    assert 'kb:dateReview "given"' in exported(example, "all.ttl")
    example.undo(number)
    assert facts(event_of(example, HAITI_QUAKE)) == facts(before)


def test_a_day_that_reverses_a_chain_breaks_it(kb):
    quake = event_of(kb, HAITI_QUAKE)
    assert quake["later"]
    kb.set_facts(quake["id"], day="2012")
    event = kb.event(quake["id"])
    assert (event["start"], event["date_precision"]) == (date(2012, 1, 1), "year")
    assert (event["later"], kb.check()) == ([], [])


def test_a_candidate_that_is_accepted_is_asserted_and_one_that_is_rejected_is_not(kb):
    quake = event_of(kb, HAITI_QUAKE)
    doubted = next(one for one in quake["participants"] if not one["asserted"])
    kb.accept(quake["id"], f"{doubted['role']}:{doubted['name'].upper()}")
    kb.reject(quake["id"], "type", "day")
    kb.build(full=True)
    said = facts(kb.event(quake["id"]))
    assert (doubted["role"], doubted["name"]) in said
    assert not {"type", "start"} & {about for about, _ in said}


def test_the_last_word_on_a_fact_holds(kb):
    quake = event_of(kb, HAITI_QUAKE)["id"]
    kb.accept(quake)
    kb.retype(quake, "flood")
    kb.rename(quake, "The flood")
    kb.reject(quake, "place")
    at_once = kb.event(quake)
    kb.build(full=True)
    assert facts(kb.event(quake)) == facts(at_once)
    assert (kb.event(quake)["name"], ("type", "flood") in facts(at_once)) == ("The flood", True)


def test_a_rejected_story_is_not_asserted_and_chains_nothing(kb):
    story = event_of(kb, HAITI_QUAKE)["whole"]
    number = kb.reject(story["id"])
    kb.build(full=True)
    assert story["id"] not in {event["id"] for event in kb.events()}
    assert event_of(kb, HAITI_QUAKE)["later"] == []
    kb.undo(number)
    assert kb.event(story["id"])["confidence"] == story["confidence"]
    assert event_of(kb, HAITI_QUAKE)["later"]


def test_a_rejected_part_leaves_its_story(kb):
    kb.reject(event_of(kb, HAITI_QUAKE)["id"], "story")
    kb.build(full=True)
    assert event_of(kb, HAITI_QUAKE)["whole"] is None


def test_accepted_parts_stay_together_when_the_grouping_parts_them(kb):
    story = kb.event(event_of(kb, HAITI_QUAKE)["parent"])
    parts = [kb.event(part["id"])["articles"][0]["id"] for part in story["parts"][:3]]
    for article in parts:
        kb.accept(event_of(kb, article)["id"], "story")
    with KnowledgeBase(kb.location, coarsening="greedy") as other:
        other.build()
        found = [event_of(other, article) for article in parts]
        kept = [event["parent"] for event in found if event["parent_review"]]
        assert (len(kept) > 1, len(set(kept)), other.check()) == (True, 1, [])


def test_an_approved_export_has_only_what_was_accepted(example):
    quake, tower = event_of(example, HAITI_QUAKE), event_of(example, DUBAI_TOWER)
    assert approved(example) == {}
    example.reject(quake["id"], "type")
    example.accept(quake["id"])
    example.accept(tower["id"], "day")
    events = approved(example)
    assert events.keys() == {quake["id"], quake["parent"], tower["id"]}
    own = events[quake["id"]]
    assert (own["types"], own["before"], own["parent"]) == ([], [], quake["parent"])
    asserted = [one["name"] for one in quake["participants"] if one["asserted"]]
    assert sorted(one["name"] for one in own["participants"]) == sorted(asserted)
    assert (events[tower["id"]]["date_asserted"], events[tower["id"]]["participants"]) == (True, [])
    assert not events[quake["parent"]]["date_asserted"]


def test_an_accepted_event_keeps_its_facts_and_returns_to_the_queue_when_it_grows_much(kb):
    def report(number, dead):
        text = (
            "The ferry Morning Star sank off Zanzibar on Monday, Tanzania Ports Authority said. "
            f"Rescuers from Stone Town {'searched the sea again and ' * number}found {dead} bodies."
        )
        title = f"Zanzibar ferry sinks, {dead} dead"
        return {
            "id": f"ferry-{number}",
            "title": title,
            "text": text,
            "published": "2011-09-12",
            "source": f"Outlet {number}",
        }

    kb.build([report(0, 12)])
    ferry = event_of(kb, "ferry-0")
    kb.accept(ferry["id"])
    assert ferry["id"] not in [one["id"] for one in kb.queue(limit=None)]
    kb.build([report(number, 40 * number) for number in range(1, 5)])
    grown = kb.queue()[0]
    assert (grown["id"], grown["review"], grown["name"]) == (ferry["id"], "changed", ferry["name"])
    assert facts(ferry) <= facts(grown)
    assert ferry["id"] not in approved(kb)


@pytest.mark.parametrize("withdraw", ["hide", "retract"])
def test_an_accepted_name_goes_with_the_reports_that_it_came_from(kb, withdraw):
    quake = event_of(kb, HAITI_QUAKE)
    kb.accept(quake["parent"], note="as in the first report")
    kb.hide(quake["id"]) if withdraw == "hide" else kb.retract(HAITI_QUAKE)
    assert kb.event(quake["parent"])["name_review"] is None
    assert (kb.edits()[0]["note"] is None) == (withdraw == "retract")


def test_the_queue_is_ranked_filtered_and_has_evidence(kb):
    queue = kb.queue(limit=None)
    priorities = [one["priority"] for one in queue]
    assert priorities == sorted(priorities, reverse=True)
    assert {one["id"] for one in queue} == {one["id"] for one in kb.events()}
    assert all(0 < len(one["evidence"]) <= 5 for one in queue)
    haiti = {one["id"] for one in kb.queue(EventFilter(entity="Haiti"))}
    assert haiti == {one["id"] for one in kb.events(entity="Haiti")}


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_decisions_come_back_from_a_spreadsheet(kb, encoding, delimiter):
    rows = sheet(kb, limit=None)
    quake, tower = event_of(kb, HAITI_QUAKE)["id"], event_of(kb, DUBAI_TOWER)["id"]
    answers = {(quake, "event"): " Accept ", (quake, "type"): "NO", (tower, "event"): "reject"}
    for row in rows:
        row["decision"] = answers.get((row["event"], row["about"]), "")
        row["value"] = "1/12/10" if row["about"] == "day" else row["value"]
    kb.load_decisions(save(rows[::-1], encoding, delimiter))
    assert [kb.event(one)["review"] for one in (quake, tower)] == ["accepted", "rejected"]
    assert {about for about, _ in facts(kb.event(quake))} >= {"start", "place"}
    assert "type" not in {about for about, _ in facts(kb.event(quake))}


def test_a_story_is_accepted_without_the_part_that_the_same_sheet_rejects(kb):
    quake, rows = event_of(kb, HAITI_QUAKE), sheet(kb, limit=None)
    answers = {(quake["id"], "story"): "reject", (quake["parent"], "event"): "accept"}
    kb.load_decisions(
        save([row | {"decision": answers.get((row["event"], row["about"]))} for row in rows])
    )
    assert kb.event(quake["id"])["parent"] is None
    assert (kb.event(quake["parent"])["review"], kb.check()) == ("accepted", [])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"decision": "perhaps"}, "neither accept nor reject"),
        ({"event": "e0000000000"}, "No event has the id"),
        ({"fact": "place:Atlantis"}, "no place Atlantis"),
        ({"fact": "colour:red"}, "names no fact"),
        ({"event": ""}, "no event"),
    ],
)
def test_a_faulty_row_names_its_line_and_applies_nothing(kb, fault, message):
    rows = [row | {"decision": "accept", "evidence": ""} for row in sheet(kb)]
    rows[5] |= fault
    with pytest.raises(KBuilderError, match=f"line 7: .*{message}"):
        kb.load_decisions(save(rows))
    assert kb.edits() == []


def test_decisions_serve_as_labels_for_a_fit(kb):
    for one in kb.queue(limit=20):
        kb.accept(one["id"])
    count = kb.export_labels("labels.csv")
    assert kb.fit("labels.csv", "weights.json") == count > 20


def test_a_link_to_a_known_event_is_a_fact_like_the_others(kb, example_file):
    kb.load_entities(example_file.with_name("extract.ttl"))
    kept, wrong, *_ = (one for one in kb.queue(limit=None) if one["same_as"])
    kb.accept(kept["id"])
    kb.reject(wrong["id"], "link")
    kb.build(full=True)
    assert approved(kb)[kept["id"]]["same_as"] == kept["same_as"]
    assert kb.event(wrong["id"])["same_as"] == []
