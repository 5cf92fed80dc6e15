"""The example spans 19 months, which with these sizes are three eras."""

from datetime import date, timedelta
from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pipeline.readers import (
    HAITI_QUAKE,
    articles_of,
    event_of,
    everything,
    exported,
    rows_of,
    without_ids,
)

from kbuilder import KnowledgeBase
from kbuilder.pipeline.build import eras, sweep
from kbuilder.pipeline.build.eras import CONTEXT_ARTICLES, CONTEXT_DAYS, cut_into_eras
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.relations.profiles import Windows
from kbuilder.store.schema import BUILD, CHANGE, DYNAMIC_RELATION, EVENT

LAST = "news-100"


@pytest.fixture
def read(short_eras, monkeypatch):
    """The days of publication in each corpus that builds have read."""
    corpora, load_corpus = [], sweep.load_corpus

    def noting(*arguments):
        corpus = load_corpus(*arguments)
        corpora.append(corpus.articles["published"].to_list())
        return corpus

    monkeypatch.setattr(sweep, "load_corpus", noting)
    return corpora


def groups(kb):
    members = EventGraph.read(kb.store).members
    return {frozenset(own): event for event, own in members.group_by("event").agg("article").rows()}


@given(st.lists(st.tuples(st.integers(1, 200), st.integers(1, 9_000)), min_size=1, max_size=60))
def test_eras_cover_every_day_overlap_and_stay_when_days_are_added(gaps_and_counts):
    counts = pl.DataFrame(gaps_and_counts, ["gap", "len"], orient="row")
    counts = counts.select("len", published=pl.col("gap").cum_sum().cast(pl.Date))
    found = cut_into_eras(counts, Windows(7))
    assert {day for era in found for day in era.days} == set(counts["published"])
    assert (found[0].owned.since, found[-1].owned.until, found[-1].open_from) == (None,) * 3
    for earlier, later in pairwise(found):
        shared = set(earlier.days) & set(later.days)
        assert counts.filter(pl.col("published").is_in(shared))["len"].sum() >= CONTEXT_ARTICLES
        assert min(set(later.days) - shared) - later.days[0] >= timedelta(CONTEXT_DAYS)
        assert earlier.open_from == later.days[0] < later.owned.since
        assert later.owned.since == earlier.owned.until + timedelta(1)
    closed = cut_into_eras(counts.head(max(len(counts) // 2, 1)), Windows(7))[:-1]
    assert found[: len(closed)] == closed


def test_a_build_in_eras_is_whole_and_repeatable(kb, example_file, read):
    before = groups(kb)
    kb.build(full=True)
    assert len(read) == 3
    assert max(map(len, read)) < 70
    assert kb.check() == []
    after = groups(kb)
    same = before.keys() & after.keys()
    assert len(same) > 0.8 * len(before)
    assert all(before[reports] == after[reports] for reports in same)
    assert all(kb.event(id_)["id"] in after.values() for id_ in before.values())
    stored = everything(kb)
    assert kb.build(full=True).differences.is_empty()
    assert {t for t, rows in everything(kb).items() if rows != stored[t]} <= {BUILD, CHANGE}
    with KnowledgeBase("afresh") as afresh:
        afresh.build(rows_of(example_file)[::-1])
        assert without_ids(afresh) == without_ids(kb)


def test_an_edit_that_spans_eras_is_replayed(kb, short_eras):
    quake, last = event_of(kb, HAITI_QUAKE), event_of(kb, LAST)
    kb.merge(quake["id"], last["id"])
    kb.rename(quake["id"], "Both")
    kb.build(full=True)
    merged = event_of(kb, LAST)
    assert merged["name"] == "Both"
    assert articles_of(merged) >= articles_of(quake) | articles_of(last)
    assert kb.check() == []


def test_a_link_by_hand_in_a_later_era_is_kept(kb, short_eras):
    kb.link(event_of(kb, LAST)["id"], "https://example.org/known")
    kb.build(full=True)
    assert exported(kb).count("https://example.org/known") == 1


def test_a_relation_that_lasts_through_eras_is_one_row(short_eras, monkeypatch):
    def reports(week, text, count):
        day = date(2021, 1, 4) + timedelta(weeks=week)
        return [
            {"title": title, "text": f"{text} {title}, the agency said.", "published": day}
            for title in (f"{text[:6]} report {number} of week {week}" for number in range(count))
        ]

    war = "Troops from Sweden fought those of Portugal near the border."
    rows = [row for week in range(80) for row in reports(week, "Prices rose in Japan.", 3)]
    rows += [row for week in range(10, 70) for row in reports(week, war, 3)]
    with KnowledgeBase("kb") as kb:
        kb.build(rows)
        [in_eras] = kb.store.read(DYNAMIC_RELATION).rows()
        monkeypatch.setattr(eras, "ERA_ARTICLES", 1_000)
        kb.build(full=True)
        assert kb.store.read(DYNAMIC_RELATION).rows() == [in_eras]
    assert (in_eras[3] - in_eras[2]).days + 1 == 60 * 7


def test_articles_that_lie_years_apart_do_not_read_the_time_between(kb, read, monkeypatch):
    monkeypatch.setattr(eras, "ERA_ARTICLES", 1_000)
    before = kb.store.read(EVENT)
    kb.build(
        [
            {"title": "Honey tasted in Ljubljana", "published": "2010-01-02"},
            {"title": "Beekeepers meet in Maribor", "published": "2011-08-01"},
        ]
    )
    [days] = read
    assert not [day for day in days if date(2010, 9, 1) < day < date(2011, 1, 1)]
    assert kb.store.read(EVENT).join(before, "id", "semi").equals(before)
    assert (kb.store.count(EVENT), kb.check()) == (len(before) + 2, [])
