"""Both published algorithms on the example, and on corpora that leave them nothing to work with."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from kbuilder.core.hierarchy import NO_PARENT
from kbuilder.grouping.evin.article_graph import NEIGHBOURS, make_graph, top_types
from kbuilder.grouping.evin.grouping import coarsen_as_published
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.types import type_articles

both = pytest.mark.parametrize("algorithm", ["greedy", "randomized"])


def read(folder, ids=None):
    with KnowledgeBase(folder) as kb, kb.store.reading():
        corpus = load_corpus(kb.store, ids)
        return corpus, type_articles(kb.store, corpus).scores


@pytest.fixture(scope="module")
def news(built_example):
    return read(built_example)


def test_edges_are_few_and_join_articles_that_share_an_entity_and_a_type(news):
    corpus, scores = news
    weights = make_graph(corpus, scores, np.arange(len(corpus))).weights
    assert 0 < weights.nnz <= 2 * NEIGHBOURS * len(corpus)
    assert (weights != weights.T).nnz == 0
    for view in (corpus.mention_counts, top_types(scores)):
        assert (view @ view.T).toarray()[weights.nonzero()].all()


@both
def test_the_example_gives_a_valid_hierarchy(news, algorithm):
    corpus, scores = news
    found = coarsen_as_published(corpus, scores, algorithm)
    parts = np.bincount(found.parent[found.parent != NO_PARENT], minlength=len(found))
    reports = np.bincount(found.event_of, minlength=len(found))
    assert 10 < len(set(found.event_of)) < 80
    assert 1 not in parts
    assert (parts + reports).all()
    assert (found.original != np.arange(len(corpus))).sum() == 2
    assert (found.event_of == found.event_of[found.original]).all()
    assert ((found.centrality >= 0) & (found.centrality <= 1)).all()
    assert (found.confidence[(reports == 1) & (parts == 0)] < 0.5).all()
    assert (np.diff(found.confidence[np.argsort(found.bits)]) >= 0).all()


def test_the_seed_decides_the_annealing(news):
    first, again, other = (coarsen_as_published(*news, "randomized", s).event_of for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@both
def test_articles_without_entities_or_without_types_stay_apart(news, algorithm):
    corpus, scores = news
    nameless = replace(corpus, entities=corpus.entities.clear(), mentions=corpus.mentions.clear())
    for inputs in ((nameless, scores), (corpus, csr_array(scores.shape))):
        found = coarsen_as_published(*inputs, algorithm)
        assert len(found) == len(set(found.original))


@both
def test_articles_of_one_day_are_grouped(news, algorithm):
    corpus, scores = news
    one_day = replace(corpus, articles=corpus.articles.with_columns(pl.col("published").min()))
    assert 10 < len(coarsen_as_published(one_day, scores, algorithm)) < 80


@both
def test_one_article_is_one_event(built_example, algorithm):
    found = coarsen_as_published(*read(built_example, ["news-001"]), algorithm)
    assert (found.event_of.tolist(), found.parent.tolist()) == ([0], [NO_PARENT])


@both
def test_a_build_keeps_every_invariant(built_example, tmp_path, algorithm):
    with KnowledgeBase(built_example) as built:
        built.copy_to(tmp_path / "kb")
    with KnowledgeBase(tmp_path / "kb", coarsening=algorithm) as kb:
        kb.build()
        assert kb.check() == []
        assert kb.events()
