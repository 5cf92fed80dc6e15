"""Floors on the truth of what is asserted, on a sample that no weight is fitted on."""

import json
from pathlib import Path

import pytest

from kbuilder import KnowledgeBase
from kbuilder.records import asserted_type
from kbuilder.terms import asserted_facts
from kbuilder.text.folding import name_key

HERE = Path(__file__).parent
LABELS = {
    one["id"]: one for one in map(json.loads, (HERE / "labels.jsonl").read_bytes().splitlines())
}
FLOORS = {
    "real": (0.94, 0.85),
    "event": (0.9, 0.7),
    "story": (0.85, 0.8),
    "part": (0.85, 0),
    "follows": (0.85, 0),
    "sure": (0.93, 0),
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    with KnowledgeBase(tmp_path_factory.mktemp("quality")) as built:
        built.build(HERE / "news.jsonl")
        yield built


@pytest.fixture(scope="module")
def sheets(kb):
    """Asserted events, each with the true facts of its first report."""
    events = [kb.event(event["id"]) for event in kb.events()]
    firsts = [(event, LABELS[event["articles"][0]["id"]]) for event in events if not event["parts"]]
    return [(event, sheet) for event, sheet in firsts if "actors" in sheet]


@pytest.mark.parametrize("measure", FLOORS)
def test_events_stories_and_chains(kb, measure):
    scores, (precision, recall) = kb.evaluate(HERE / "labels.jsonl").scores, FLOORS[measure]
    assert scores[f"asserted.{measure}.precision"] >= precision
    assert scores.get(f"asserted.{measure}.recall", 0) >= recall


def test_most_articles_without_news_are_doubtful(kb):
    every, asserted = kb.events(all=True), kb.events()
    assert len(every) - len(asserted) >= 10


def test_days(sheets):
    dated = [(event, sheet["day"]) for event, sheet in sheets if sheet["day"]]
    right = [str(event["start"]) == day for event, day in dated if event["date_certain"]]
    assert sum(right) >= max(0.9 * len(right), 0.45 * len(dated))


@pytest.mark.parametrize("role", ["place", "actor"])
def test_places_and_actors(sheets, role):
    def among(name, labelled):
        forms = (form for forms in labelled for form in forms.split("|"))
        return name_key(name.partition(",")[0]) in map(name_key, forms)

    right = [
        among(one["name"], sheet[f"{role}s"])
        for event, sheet in sheets
        for one in event["participants"]
        if one["asserted"] and one["role"] == role and not among(one["name"], sheet["neutral"])
    ]
    assert sum(right) >= max(0.82 * len(right), 0.5 * len(sheets))


def test_every_asserted_fact_cites_a_sentence_of_one_of_its_reports(kb):
    articles = map(json.loads, (HERE / "news.jsonl").read_bytes().splitlines())
    texts = {one["id"]: f"{one['title']} {one['text']}" for one in articles}
    events = [kb.event(event["id"]) for event in kb.events()]
    assert sum(map(bool, map(asserted_type, events))) > len(events) / 3
    for event in events:
        for fact in asserted_facts(event):
            assert fact.probability >= 0.5
            assert fact.article in {report["id"] for report in event["articles"]}
            assert fact.sentence.strip("…") in texts[fact.article]
