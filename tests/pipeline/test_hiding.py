import numpy as np
import polars as pl
import pytest
from pipeline.readers import DUBAI_TOWER, HAITI_QUAKE, articles_of, event_of, exported

from kbuilder import KBuilderError
from kbuilder.core.corpus import Corpus
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.edits import HideEvent, RenameEvent
from kbuilder.events.replay import replay
from kbuilder.pipeline.hiding import hidden_articles


def ferry_reports(first, last):
    return [
        {
            "id": f"ferry-{number}",
            "title": f"Captain Ilse Varnhagen held after Skerrow ferry runs aground, part {number}",
            "text": "Police held Captain Ilse Varnhagen on Tuesday after the Skerrow ferry ran "
            f"aground. Coastguards took {number + 20} passengers off the ferry, Ms Varnhagen said.",
            "published": "2011-08-02",
            "source": f"Example {number}",
        }
        for number in range(first, last)
    ]


def replayed(events, parents, edits, arrivals=()):
    """Articles are letters, in the `events` that are given as words. Returns the hidden ones."""
    ids = sorted("".join(events))
    articles = pl.DataFrame({"id": ids}).with_columns(published=pl.date(2020, 1, 1))
    hierarchy = Hierarchy(
        np.array([next(n for n, word in enumerate(events) if one in word) for one in ids]),
        np.arange(len(ids)),
        np.ones(len(ids)),
        np.array(parents),
        np.zeros(len(events)),
        np.ones(len(events)),
    )
    corpus = Corpus(articles, None, None, None)
    hierarchy, overrides = replay(edits, corpus, hierarchy, dict.fromkeys(arrivals, 1))
    words = ["".join(ids[row] for row in hierarchy.articles_of(n)) for n in range(len(hierarchy))]
    named = [words[number] for number in overrides.names]
    return sorted(words), sorted(np.array(words)[overrides.hidden]), named


def edit(action, articles, whole=False):
    event = {"articles": list(articles), "whole": whole, "as_of": "2020-01-01"}
    reports = [] if whole else list(articles)
    return action(number=1, event=event, reports=reports, name="A name")


@pytest.mark.parametrize(
    ("events", "newcomers", "expected", "hidden"),
    [
        (["abwxyz", "c"], "wxyz", ["abwxyz", "c"], ["abwxyz"]),
        (["a", "b", "c"], "", ["a", "b", "c"], ["a", "b"]),
        (["abcde"], "", ["ab", "cde"], ["ab"]),
        (["abcdex"], "x", ["ab", "cdex"], ["ab"]),
        (["abcx"], "x", ["abx", "c"], ["abx"]),
    ],
    ids=["grown", "split", "absorbed", "absorbed and grown", "absorbing and grown"],
)
def test_regrouping_neither_shows_hidden_reports_nor_hides_public_ones(
    events, newcomers, expected, hidden
):
    found = replayed(events, [-1] * len(events), [edit(HideEvent, "ab")], newcomers)
    assert found[:2] == (expected, hidden)


@pytest.mark.parametrize("action", [HideEvent, RenameEvent])
def test_what_is_said_of_a_story_never_lands_on_a_part(action):
    edits = [edit(action, "abcd", whole=True)]
    assert replayed(["abc", "d"], [-1, -1], edits)[1:] == ([], [])
    assert ["abcd"] in replayed(["abc", "d", ""], [2, 2, -1], edits)[1:]


def test_a_story_is_hidden_when_all_its_parts_are():
    found = replayed(["a", "b", ""], [2, 2, -1], [edit(HideEvent, "ab")])
    assert found[1] == ["a", "ab", "b"]


def test_it_stays_hidden_as_it_grows_and_is_split(example):
    example.ingest(ferry_reports(0, 2))
    example.build()
    ferry = event_of(example, "ferry-0")["id"]
    number = example.hide(ferry)
    example.ingest(ferry_reports(2, 8))
    example.build()
    example.split(ferry, "ferry-5", "ferry-6")
    for _ in ("at once", "after a full build"):
        assert hidden_articles(example.store) == {f"ferry-{n}" for n in range(8)}
        assert "Varnhagen" not in exported(example, "all.ttl") + repr(example.diff())
        with pytest.raises(KBuilderError, match=r"No entity is called Ilse Varnhagen\.$"):
            example.entity("Ilse Varnhagen")
        example.build(full=True)
    example.undo(number)
    assert example.entity("Ilse Varnhagen")["articles"] == 8


def test_a_hidden_part_says_nothing_about_its_story(example):
    quake = event_of(example, HAITI_QUAKE)
    before = example.event(quake["parent"])
    example.hide(quake["id"])
    for _ in ("at once", "after a full build"):
        story = example.event(quake["parent"])
        assert articles_of(story) == articles_of(before) - articles_of(quake)
        assert story["reports"] == before["reports"] - quake["reports"]
        assert story["first_report"] > before["first_report"]
        cited = {article for relation in example.relations() for article in relation["articles"]}
        assert cited.isdisjoint(articles_of(quake))
        explained = example.explain(story["articles"][0]["id"])
        assert not [article for article in articles_of(quake) if article in repr(explained)]
        assert example.check() == []
        example.build(full=True)


def test_a_hidden_event_is_not_merged_with_a_public_one(example):
    quake, tower = event_of(example, HAITI_QUAKE), event_of(example, DUBAI_TOWER)
    example.hide(tower["id"])
    with pytest.raises(KBuilderError, match=f"{tower['id']} is hidden"):
        example.merge(quake["id"], tower["id"])
    assert quake["id"] in exported(example)
