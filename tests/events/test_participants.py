from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus
from kbuilder.events.participants import Name, find_participants


def participants(entities, articles, events):
    """`articles` have positions by entity, and `events` a 1 for each of their articles."""
    names = list(entities)
    mentions = [
        {"article": row, "entity": names.index(name), "count": len(at), "positions": at}
        for row, article in enumerate(articles)
        for name, at in article.items()
    ]
    schema = dict.fromkeys(("article", "entity", "count"), pl.Int64)
    corpus = Corpus(
        pl.DataFrame({"title": ["x" * 20] * len(articles)}),
        None,
        pl.DataFrame([names, list(entities.values())], {"name": pl.String, "kind": pl.String}),
        pl.DataFrame(mentions, schema | {"positions": pl.List(pl.Int64)}),
    )
    hierarchy = SimpleNamespace(members=csr_array(np.array(events, np.float32)))
    roles = {"event": pl.Int64, "entity": pl.Int64, "role": pl.String, "asserted": pl.Boolean}
    found = find_participants(corpus, hierarchy, pl.DataFrame(schema=roles))
    found = found["event", "entity", "involvement"]
    return [(event, names[entity], involvement) for event, entity, involvement in found.rows()]


def test_involvement_is_mean_salience_over_the_reports():
    entities = {"Ann Orr": "person", "Haiti": "place", "Oslo": "place"}
    articles = [{"Haiti": [0, 50], "Ann Orr": [320]}, {"Haiti": [5, 60, 70, 80], "Oslo": [5720]}]
    assert participants(entities, articles, [[1, 1], [0, 1]]) == [
        (0, "Haiti", 1.0),
        (0, "Ann Orr", 0.25),
        (1, "Haiti", 1.0),
    ]


def test_one_of_three_reports_is_not_enough():
    articles = [{"Haiti": [0], "Oslo": [9]}, {"Haiti": [0]}, {"Haiti": [0]}]
    found = participants({"Haiti": "place", "Oslo": "place"}, articles, [[1, 1, 1]])
    assert found == [(0, "Haiti", 1.0)]


def test_a_lookalike_does_not_take_a_second_place():
    entities = {"Senate": "organisation", "US Senate": "organisation"}
    found = participants(entities, [{"Senate": [90], "US Senate": [0]}], [[1]])
    assert found == [(0, "US Senate", 1.0)]


def test_articles_without_names_have_no_participants():
    assert participants({}, [{}], [[1]]) == []


@pytest.mark.parametrize(
    ("one", "other", "kind", "same"),
    [
        ("Houston Police", "Houston Police Department", "organisation", True),
        ("HPD", "Houston Police Department", "organisation", True),
        ("United Nations", "United Nations Security Council", "organisation", False),
        ("London", "Central London", "place", True),
        ("Sudan", "South Sudan", "place", False),
        ("Essex", "Essex County", "place", False),
        ("Quill", "Maria Quill", "person", True),
        ("Peter Quill", "Maria Quill", "person", False),
        ("Peter Quill", "Peter Quill Jr", "person", False),
    ],
)
def test_lookalikes(one, other, kind, same):
    assert Name.of(one, kind).may_be(Name.of(other, kind)) is same
