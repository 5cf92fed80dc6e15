"""Searching events, on either store."""

import json
import shutil

import pytest

from kbuilder import EventFilter, ExportOptions, KBuilderError, KnowledgeBase
from kbuilder.pipeline.search import indexing
from kbuilder.pipeline.search.documents import wanted_rows
from kbuilder.search.engine import open_shard, stems
from kbuilder.store.schema import ARTICLE

FILLER = "Officials gave few details, and said that they would know more in the morning. " * 5
NEWS = {
    "tram": ("2005-07-07", "Bombing wrecks a tram in Łódź", "A bomb wrecked a tram in Łódź."),
    "ferry": (
        "2009-03-02",
        "Ferry sinks off Tonga",
        f"A ferry sank off Tonga on Monday. {FILLER} Captain Quillon, who once drove a tram, swam.",
    ),
    "art": ("2011-05-04", "U.S. gallery buys stolen art", "A gallery in the U.S. bought art."),
    "party": ("2012-06-01", "Party starts its congress", "The party started its congress."),
}


def rows(news):
    return [
        {"id": id, "date": day, "title": title, "text": text}
        for id, (day, title, text) in news.items()
    ]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with KnowledgeBase(tmp_path_factory.mktemp("search")) as kb:
        kb.build(rows(NEWS))
        yield kb


@pytest.fixture
def kb(built, location):
    built.copy_to(location)
    with KnowledgeBase(location) as copy:
        yield copy


def found(kb, text):
    return [kb.event(one["id"])["articles"][0]["id"] for one in kb.events(text, all=True)]


def shards(kb):
    return {path for path in kb.store.search_files.folder.iterdir() if path.is_dir()}


def is_in_files(kb, word):
    [stem] = stems(word)
    return any(
        open_shard(shard).doc_freq(field, stem)
        for shard in shards(kb)
        for field in ("name", "text")
    )


def test_words_phrases_and_dates(kb):
    expected = {
        "bombings": ["tram"],
        "LODZ": ["tram"],
        "Ło\u0301dz\u0301": ["tram"],
        "trams": ["tram", "ferry"],
        "Quillon's": ["ferry"],
        "art": ["art"],  # and not in "party" or "starts"
        "US gallery": ["art"],
        '"drove a tram"': ["ferry"],
        "“tram a drove”": [],
        "7 July 2005 tram": ["tram"],
        "tram March 2009": ["ferry"],
        "2012-06": ["party"],
        "the sinking of a ferry": ["ferry"],
        "tram bomber": ["tram"],
        "Tongga": ["ferry"],
        "ferry zeppelin": [],
        'title:* OR (" \\ \x00': [],
        "?!": [],
    }
    assert {text: found(kb, text) for text in expected} == expected


def test_a_result_says_why_and_quotes_no_text(built):
    [event] = built.events("Tonga ferries 2009 quillon zeppelin", all=True)
    where = {one["term"]: one["field"] for one in event["match"]["terms"]}
    assert (where["2009"], where["ferries"], where["zeppelin"]) == ("date", "name", None)
    assert event["match"]["headline"] == NEWS["ferry"][1]
    assert "swam" not in json.dumps(event["match"])


def test_a_filter_leaves_out_passing_mentions(built, tmp_path):
    options = ExportOptions(EventFilter("trams", min_confidence=0))
    assert built.export(tmp_path / "trams.jsonl", options=options) == 1


def test_too_many_words_are_refused(built):
    with pytest.raises(KBuilderError, match="up to 60 words"):
        built.events(" ".join(f"w{n}" for n in range(61)))


def test_edits_and_updates_only_add_shards(kb):
    [ferry] = kb.events("ferry", all=True)
    before = shards(kb)
    kb.rename(ferry["id"], "Ashika tragedy")
    assert is_in_files(kb, "Ashika")
    assert before < shards(kb)
    kb.build(rows({"new": ("2012-06-09", "Zeppelin lands", "A zeppelin landed in Bern.")}))
    assert is_in_files(kb, "zeppelin")
    assert (found(kb, "ashika"), found(kb, "Bern")) == (["ferry"], ["new"])


@pytest.mark.parametrize("withdrawal", ["hide", "retract"])
def test_outdated_documents_are_not_found_and_go_with_the_rest(example, withdrawal):
    for word in ("quillon", "zeppelin"):
        example.build(rows({"odd": ("2012-06-09", "Airship lands", f"A {word} landed in Bern.")}))
    assert (found(example, "quillon"), found(example, "zeppelin")) == ([], ["odd"])
    assert is_in_files(example, "zeppelin")
    [event] = example.events("zeppelin", all=True)
    example.hide(event["id"]) if withdrawal == "hide" else example.retract("odd")
    assert not is_in_files(example, "quillon") and not is_in_files(example, "zeppelin")


@pytest.mark.parametrize("withdrawal", ["hide", "retract", "reset"])
def test_what_is_withdrawn_leaves_the_files(kb, withdrawal):
    [ferry] = kb.events("quillon", all=True)
    assert is_in_files(kb, "quillon")
    getattr(kb, withdrawal)(*{"hide": [ferry["id"]], "retract": ["ferry"], "reset": []}[withdrawal])
    assert not is_in_files(kb, "quillon") and not is_in_files(kb, "ferry")
    if withdrawal != "reset":
        assert found(kb, "quillon") == []
        assert kb.read_public(lambda public: public.events("ferry", all=True)) == []
    if withdrawal == "hide":
        kb.undo(1)
        assert found(kb, "quillon") == ["ferry"]


def test_a_lost_or_damaged_index_is_made_again(kb):
    assert found(kb, "quillon") == ["ferry"]
    folder = kb.store.search_files.folder
    for damage in (
        lambda: [(shard / "meta.json").write_text("{") for shard in shards(kb)],
        lambda: (folder / "catalogue.parquet").write_text("PAR1"),
        lambda: shutil.rmtree(folder),
    ):
        damage()
        with KnowledgeBase(kb.settings.store) as again:
            assert found(again, "quillon") == ["ferry"]


def test_a_period_leaves_out_a_story_that_merely_spans_it(built_example):
    with KnowledgeBase(built_example) as kb:
        events = kb.events(all=True)
        wholes = {one["parent"] for one in events}
        story = max((e for e in events if e["id"] in wholes), key=lambda e: e["end"] - e["start"])
        for day, is_listed in ((story["start"], True), (story["end"], False)):
            listed = {one["id"] for one in kb.events(since=day, until=day, all=True)}
            assert (story["id"] in listed) == is_listed


def test_following_commits_gives_the_index_that_a_whole_reading_would(example, monkeypatch):
    def catalogue():
        return example.store.search_files.catalogue().filter("is_live").drop("shard").sort("key")

    [story] = example.top_stories(1, 3)
    first, second, *_ = (part["id"] for part in story["parts"])
    reported = {"id": [example.event(first)["articles"][0]["id"]]}
    columns = ("id", "title", "published", "source", "text")
    [article] = example.store.read(ARTICLE, columns, reported).to_dicts()
    corrected = article | {"text": f"{article['text']} A zeppelin came."}
    steps = [
        lambda: example.hide(story["id"]),
        lambda: example.undo(1),
        lambda: example.merge(first, second),
        lambda: example.alias_entity(story["participants"][0]["id"], "Ayiti"),
        lambda: example.build([corrected, *rows(NEWS)]),
    ]
    caught_up, followed = indexing._caught_up, []
    monkeypatch.setattr(indexing, "_caught_up", lambda *a: followed.append(1) or caught_up(*a))
    example.events("haiti")
    for number, step in enumerate(steps, 1):
        step()
        assert len(followed) >= number
        updated = catalogue()
        whole = wanted_rows(example.store).select(updated.columns).sort("key")
        assert updated.equals(whole), number
    assert article["id"] in {
        report["id"]
        for event in example.events("zeppelin", all=True)
        for report in example.event(event["id"])["articles"]
    }
