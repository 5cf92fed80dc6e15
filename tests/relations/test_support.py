import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from relations.newsroom import FLOOD, SIEGE, background, corpus_of, events_of, story, week

from kbuilder.relations.drop import discover_relations
from kbuilder.relations.profiles import Windows
from kbuilder.relations.support import enrich_events
from kbuilder.settings import Settings

FAIR = story("fair", week(8), "Camelot opened a cheese fair with 300 stalls in Tintagel.")
NEWS = background() + SIEGE + FLOOD + FAIR


def enriched(articles, rearrange=lambda topics, hierarchy: hierarchy):
    corpus = corpus_of(articles)
    topics, hierarchy, participants = events_of(corpus)
    relations = discover_relations(corpus, Windows(7), Settings())
    return topics, enrich_events(relations, corpus, rearrange(topics, hierarchy), participants)


def test_clusters_support_the_events_that_their_articles_report():
    topics, enrichment = enriched(NEWS)
    assert [(c, topics[event]) for c, event in enrichment.supports.rows()] == [
        (0, "siege"),
        (1, "flood"),
    ]
    raised = enrichment.participants.filter(pl.col("involvement") > 0.5)
    assert sorted(topics[event] for event in raised["event"]) == ["flood"] * 3 + ["siege"] * 2
    assert enrichment.participants["involvement"].max() < 1


def test_every_event_has_keywords_without_names_or_numbers():
    topics, enrichment = enriched(NEWS)
    assert all(enrichment.keywords.to_list())
    assert set(enrichment.keywords[topics.index("fair")]) == {"cheese", "fair", "opened", "stalls"}


def test_popularity_counts_reports_and_more_so_in_a_burst():
    topics, enrichment = enriched(NEWS)
    popularity = dict(zip(topics, enrichment.popularity, strict=True))
    assert popularity["flood"] > popularity["siege"] > popularity["fair"] == len(FAIR)


def test_a_trickle_of_reports_over_months_counts_for_its_busiest_month():
    trickle = [item for n in range(0, 40, 2) for item in story("council", week(n), "It met.", 1)]
    topics, enrichment = enriched(NEWS + trickle)
    assert enrichment.popularity[topics.index("council")] == 3


def test_popularity_does_not_depend_on_the_length_of_the_corpus():
    (few, short), (many, long) = enriched(background(15) + SIEGE), enriched(background(90) + SIEGE)
    assert short.popularity[few.index("siege")] == long.popularity[many.index("siege")]


def test_a_whole_has_the_popularity_of_its_parts_and_copies_count_half():
    def nest(topics, hierarchy):
        parent = np.append(hierarchy.parent, -1)
        parent[[topics.index("siege"), topics.index("fair")]] = len(topics)
        original = hierarchy.original.copy()
        reports = hierarchy.articles_of(topics.index("fair"))
        original[reports] = reports[0]
        return replace(hierarchy, parent=parent, original=original)

    topics, enrichment = enriched(NEWS, nest)
    assert enrichment.popularity[topics.index("fair")] == 2
    assert enrichment.popularity[-1] == pytest.approx(
        enrichment.popularity[topics.index("siege")] + 2
    )
    assert (0, len(topics)) in enrichment.supports.rows()


def test_the_order_of_arrival_changes_nothing():
    (_, one), (_, other) = enriched(NEWS), enriched(random.Random(0).sample(NEWS, len(NEWS)))
    assert one.keywords.equals(other.keywords) and list(one.popularity) == list(other.popularity)
    assert one.participants.equals(other.participants)
