"""Events and super-events, from model-written reports and from generated streams of them."""

import json
import random
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from events.told import report, told
from scipy.sparse import csr_array

from kbuilder.grouping.levels import group_articles
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.types import type_articles
from kbuilder.records import CONFIDENT


class Stream:
    """Reports in made-up words, among a year of unrelated ones."""

    def __init__(self, background=300):
        self.random, self.reports = random.Random(0), []
        self.common = self.words(1500)
        for number in range(background):
            self.add(f"other {number}", number * 365 // background)

    def words(self, count):
        return ["".join(self.random.choices("bcdfghkmnprtvz", k=7)) for _ in range(count)]

    def names(self, count):
        return [word.title() for word in self.words(count)]

    def add(self, event, day, shared=(), reports=1, source=""):
        """An event has words and names of its own, besides those that it shares with others."""
        own = [*self.names(3), *self.words(8)]
        for _ in range(reports):
            words = [*shared, *own, *self.random.sample(self.common, 25)]
            published = str(date(2010, 1, 1) + timedelta(day))
            title = " ".join([*shared[:2], *own[2:5]])
            self.reports.append(report(event, published, "The " + " ".join(words), title, source))


class Grouped:
    def __init__(self, reports, foreign=(), kinds=None):
        corpus = told(reports, kinds=kinds)[0]
        self.labels = np.array([reports[int(place)]["event"] for place in corpus.articles["id"]])
        language = np.where(np.isin(self.labels, foreign), "de", "en")
        self.corpus = replace(corpus, articles=corpus.articles.with_columns(language=language))
        self.found = group_articles(self.corpus, csr_array((len(corpus), 1), dtype=np.float32))

    def events(self, prefix):
        return sorted(set(self.found.event_of[np.char.startswith(self.labels, prefix)].tolist()))

    def roots(self, prefix):
        return set(self.found.roots[self.events(prefix)].tolist())


@pytest.fixture(scope="module")
def example_reports(example_file):
    rows = map(json.loads, example_file.read_text(encoding="utf-8").splitlines())
    return [report(r["id"], r["published"][:10], r["text"], r["title"], r["source"]) for r in rows]


def test_look_alikes_that_come_all_year_stay_apart():
    stream = Stream()
    shooting = [*stream.names(1), *stream.words(4)]
    for day in range(0, 365, 4):
        stream.add(f"shooting {day}", day, shooting, reports=2)
    assert len(Grouped(stream.reports).roots("shooting")) == 92


def test_a_crowd_of_reports_parts_into_its_events():
    stream = Stream()
    crisis = [*stream.names(4), *stream.words(12)]
    for event in "abc":
        stream.add(f"crisis {event}", 100, crisis, reports=30)
    grouped = Grouped(stream.reports)
    assert [len(grouped.events(f"crisis {event}")) for event in "abc"] == [1, 1, 1]
    assert len(grouped.events("crisis")) == 3


@pytest.mark.parametrize("title", ["News in brief", "Ferry sinks; rates rise", ""])
def test_a_round_up_joins_no_two_events(example_reports, title):
    ferry = "A ferry sank off Zanzibar on Tuesday, and rescuers pulled 40 passengers from the sea."
    rates = "Norway's central bank raised its key interest rate on Tuesday to curb house prices."
    reports = [
        report("ferry", "2010-09-07", ferry, "Ferry sinks off Zanzibar"),
        report("rates", "2010-09-07", rates, "Norway raises interest rate"),
        report("round-up", "2010-09-07", f"{ferry} {rates}", title),
    ]
    for others in ([], example_reports):
        grouped = Grouped(reports + others)
        assert grouped.events("ferry") != grouped.events("rates")


def test_a_bare_headline_needs_more_than_a_word_to_join_a_text(example_reports):
    headlines = [
        report("honey", "2010-01-02", "", "Honey fair opens in Ljubljana"),
        report("quake", "2010-01-13", "", "Strong earthquake hits Haiti's capital Port-au-Prince"),
    ]
    grouped = Grouped(headlines + example_reports)
    sizes = np.bincount(grouped.found.event_of)
    assert sizes[grouped.events("honey")] == 1
    assert sizes[grouped.events("quake")] > 1


def test_two_editions_of_a_yearly_event_stay_apart():
    stream = Stream()
    cup = [*stream.names(3), *stream.words(4)]
    for day in (0, 4, 8, 12, 350, 354, 358, 362):
        stream.add(f"cup {day > 100} {day}", day, cup, reports=2)
    grouped = Grouped(stream.reports)
    assert grouped.roots("cup False").isdisjoint(grouped.roots("cup True"))


def test_a_look_back_joins_the_story_whose_year_it_names():
    stream = Stream()
    flood = [*stream.names(2), *stream.words(4)]
    for day in range(10, 30, 4):
        stream.add(f"flood {day}", day, flood)
    stream.add("flood recalled", 800, ["2010", *flood])
    stream.add("new flood", 1300, flood)
    grouped = Grouped(stream.reports)
    assert len(grouped.roots("flood")) == 1
    assert grouped.roots("new flood") != grouped.roots("flood")


def test_a_notice_under_many_headlines_joins_nothing():
    stream = Stream(50)
    notice = " ".join(stream.words(40))
    titles = [" ".join(stream.words(6)) for _ in range(8)]
    paywalled = [report("paywalled", "2010-03-01", notice, title, "Daily") for title in titles]
    assert len(Grouped(stream.reports + paywalled).roots("paywalled")) == 8


def test_thousands_of_copies_are_one_report(example_reports):
    first = example_reports[0]
    copies = [first | {"text": f"{first['text']} Outlet{number}"} for number in range(5000)]
    found = Grouped(copies).found
    assert len(found) == 1
    assert set(found.original) == {0}


def test_a_copy_under_a_new_headline_joins_its_original(example_reports):
    first = example_reports[0]
    later = first["published"] + timedelta(2)
    copy = first | {"event": "copy", "published": later, "title": first["text"][:50]}
    grouped = Grouped([*example_reports, copy])
    [original] = grouped.found.original[grouped.labels == "copy"]
    assert grouped.labels[original] == first["event"]
    assert grouped.events("copy") == grouped.events(first["event"])


def test_another_language_joins_an_event_through_names_alone():
    stream = Stream()
    names, german = stream.names(5), stream.words(20)
    stream.add("quake", 100, names, reports=3)
    stream.add("translated", 100, [*names, *german])
    stream.add("unrelated", 100, german)
    stream.add("unrelated", 100, german)
    grouped = Grouped(stream.reports, foreign=["translated", "unrelated"])
    assert grouped.events("translated") == grouped.events("quake")
    assert len(grouped.roots("unrelated")) == 2
    assert (grouped.found.confidence[grouped.events("unrelated")] < 0.2).all()


@pytest.mark.parametrize("text", ["A bridge opened in Leeds.", "", "It is."])
@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_articles(text, count):
    found = Grouped([report("one", f"201{n}-03-01", text) for n in range(count)]).found
    assert found.event_of.tolist() == list(range(count))
    assert (found.confidence < CONFIDENT).all()


def test_articles_all_of_one_day():
    stream = Stream(0)
    for number in range(60):
        stream.add(f"event {number}.", 0, reports=3)
    grouped = Grouped(stream.reports)
    assert len(grouped.found) == 60
    assert {len(grouped.events(f"event {number}.")) for number in range(60)} == {1}


def test_a_story_is_asserted_once_the_archive_shows_that_it_is_no_standing_topic():
    def confidence(background):
        stream = Stream(background)
        topic = [*stream.names(3), *stream.words(10)]
        for number in range(6):
            stream.add(f"topic {number}", 100 + number // 2, topic)
        for number in range(18):
            stream.add(f"other of that week {number}", 100 + number // 5)
        grouped = Grouped(stream.reports)
        [story] = grouped.roots("topic")
        assert len(grouped.found.articles_of(story)) == 6
        assert "lasting" in json.loads(grouped.found.grounds[story])
        return grouped.found.confidence[story]

    assert confidence(background=0) < CONFIDENT < confidence(background=300)


def test_a_collection_of_one_story_is_asserted(built_example, example_reports):
    ids = [one["event"] for one in example_reports if "Haiti" in one["text"]]
    with KnowledgeBase(built_example) as kb:
        corpus = load_corpus(kb.store, ids)
        found = group_articles(corpus, type_articles(kb.store, corpus).scores)
    [story] = set(found.roots)
    assert found.confidence[story] > CONFIDENT


def test_shuffling_changes_nothing(example_reports):
    one = Grouped(example_reports).found
    other = Grouped(random.Random(0).sample(example_reports, len(example_reports))).found
    for name in ("event_of", "original", "centrality", "parent", "bits", "confidence"):
        assert getattr(one, name).tolist() == getattr(other, name).tolist()


def test_no_super_event_of_the_example_mixes_stories(built_example, example_file):
    labels = pl.read_ndjson(example_file.with_name("labels.jsonl"), infer_schema_length=None)
    with KnowledgeBase(built_example) as kb:
        corpus = load_corpus(kb.store)
        found = group_articles(corpus, type_articles(kb.store, corpus).scores)
    placed = corpus.articles.select("id", root=found.roots[found.event_of])
    placed = placed.join(labels, on="id").with_columns(story=pl.coalesce("story", "event"))
    assert placed.group_by("root").agg(pl.col("story").n_unique())["story"].max() == 1
    assert placed.filter(pl.col("story").str.contains("(?i)haiti"))["root"].n_unique() == 1
