"""A short listing reads little, and yet is the start of the whole one."""

from functools import partial

import polars as pl
import pytest

from kbuilder import ArticleFilter, KBuilderError
from kbuilder.pipeline.events import selection
from kbuilder.pipeline.hiding import public_mentions_by_day
from kbuilder.pipeline.review import queue
from kbuilder.store.protocol import AtLeast
from kbuilder.store.schema import ENTITY, EVENT, MENTIONS, SUB_EVENT_OF
from tests.pipeline.readers import DUBAI_TOWER, HAITI_QUAKE, event_of


@pytest.fixture
def censored(kb):
    kb.hide(event_of(kb, HAITI_QUAKE)["id"])
    kb.hide(event_of(kb, DUBAI_TOWER)["id"])
    return kb


def test_pages_are_slices_of_the_whole(censored, monkeypatch):
    monkeypatch.setattr(selection, "_WORTH_CUTTING", 0)
    kb = censored
    listings = [
        *(partial(kb.events, sort=sort, all=True) for sort in ("popularity", "date")),
        *(partial(kb.events, "Haiti", sort=sort) for sort in ("relevance", "date")),
        partial(kb.events, entity="Haiti", since="2010-01-14"),
        *(partial(kb.articles, one) for one in (ArticleFilter(), ArticleFilter(["Haiti"]))),
    ]
    for listing in listings:
        whole = listing()
        for offset in (0, 1, len(whole) - 1, len(whole)):
            assert listing(limit=2, offset=offset) == whole[offset : offset + 2]
        assert whole
    assert kb.count_articles() == len(kb.articles())
    assert kb.count_articles(ArticleFilter(["Haiti"])) == len(listings[-1]())


def test_the_first_entities_and_relations_are_those_of_all(censored):
    kb = censored
    for listing in (kb.entities, partial(kb.entities, kind="person"), kb.relations):
        whole = listing(limit=0)
        assert [listing(limit=count) for count in (1, 7)] == [whole[:1], whole[:7]]
    name = kb.relations()[0]["first"]["id"]
    page, whole = kb.browse_relations(name, page=99, size=1), kb.relations(name)
    assert (page["relations"], page["total"]) == (whole[-1:], len(whole))
    assert {one["id"] for one, _ in page["closest"]} <= {one["second"]["id"] for one in whole}


def test_an_entitys_first_events_are_those_of_all(censored, monkeypatch):
    monkeypatch.setattr(selection, "_WORTH_CUTTING", 0)
    monkeypatch.setattr(selection, "_GROWTH", 2)
    for entity in censored.entities(limit=4):
        for since in (None, "2010-01-14"):
            events = partial(censored.entity, entity["id"], since=since)
            whole = events(limit=0)["events"]
            assert [events(limit=count)["events"] for count in (1, 3)] == [whole[:1], whole[:3]]


def test_a_rough_count_that_is_too_high_changes_no_listing(censored, monkeypatch):
    kb, whole = censored, censored.entities(limit=0)
    rarest = [entity["id"] for entity in whole[-5:]]

    def inflated(table, end, least):
        extra = 1_000 * pl.col(end).is_in(rarest)
        return kb.store.tally(table, end).with_columns(pl.col("count") + extra)

    monkeypatch.setattr(kb.store, "rough_tally", inflated)
    assert [kb.entities(limit=count) for count in (1, 7)] == [whole[:1], whole[:7]]


def test_a_short_queue_weighs_the_most_popular_that_are_open(kb, monkeypatch):
    monkeypatch.setattr(queue, "_LEAST_WEIGHED", 1)
    monkeypatch.setattr(queue, "_WEIGHED_FOR_EACH", 1)
    first, second, third = (event["id"] for event in kb.events(limit=3))
    assert kb.queued(limit=1) == [first]
    kb.accept(first)
    assert set(kb.queued(limit=2)) == {second, third}


def test_what_is_public_is_counted_as_it_is_read(censored):
    def check(public):
        store, popular = public.store, {"popularity": AtLeast(2)}
        assert store.count(EVENT) == censored.status()["events"] - 2
        assert store.count(EVENT, popular) == store.read(EVENT, where=popular).height
        assert (
            store.extremes(EVENT, "popularity", 9, {}, highest=True)
            == sorted(store.read(EVENT)["popularity"], reverse=True)[:9]
        )
        for table, column in ((MENTIONS, "entity"), (SUB_EVENT_OF, "whole")):
            counts = store.read(table)[column].value_counts().rows()
            often = sorted(one for one in counts if one[1] >= 2)
            assert sorted(store.tally(table, column, least=2).rows()) == often
        named = {"entity": censored.store.read(ENTITY)["id"].to_list()}
        crossed = store.cross_tally(MENTIONS, "published", named)
        assert set(crossed.rows()) == set(
            public_mentions_by_day(censored.store, named["entity"]).rows()
        )
        assert crossed["count"].sum() == store.count(MENTIONS) < censored.store.count(MENTIONS)
        with pytest.raises(KBuilderError, match="only reads"):
            public.hide(public.events(limit=1)[0]["id"])
        return public.entities()

    assert censored.read_public(check) == censored.entities()
