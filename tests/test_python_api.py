"""What a notebook user sees: records of the declared shapes, frames in and frames out."""

import inspect
import json
import sys
import types
import typing
from datetime import date
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from pipeline.readers import HAITI_QUAKE, event_of, rows_of

from kbuilder import EventFilter, KBuilderError, KnowledgeBase, records
from kbuilder.store.schema import ARTICLE

DOC = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")


def conforms(value, kind):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(kind):
        fields = typing.get_type_hints(kind)
        assert value.keys() == fields.keys(), kind
        for name, field in fields.items():
            assert conforms(value[name], field), (kind, name, value[name])
        return True
    if origin in (types.UnionType, typing.Union):
        return conforms(value, arguments[value is None])
    if origin in (list, records.Listing):
        return isinstance(value, origin) and all(conforms(item, arguments[0]) for item in value)
    return value in arguments if origin is typing.Literal else isinstance(value, origin or kind)


@pytest.fixture
def kb(built_example):
    with KnowledgeBase(built_example) as opened:
        yield opened


def test_every_result_has_the_declared_fields(kb):
    quake = event_of(kb, HAITI_QUAKE)
    results = {
        records.Event: kb.events(all=True),
        records.EventDetails: [quake, kb.event(quake["parent"])],
        records.EventPage: [kb.browse(EventFilter())],
        records.Story: kb.top_stories(),
        records.ReasonedReport: kb.reasons(quake, quake["articles"]),
        records.PlaceExplanation: [kb.explain(HAITI_QUAKE)],
        records.PairExplanation: [kb.explain(HAITI_QUAKE, "news-001")],
        records.Entity: kb.entities(),
        records.EntityDetails: [kb.entity("Haiti")],
        records.Relation: kb.relations(),
        records.Cluster: kb.clusters(),
        records.TypeNode: kb.types(),
        records.Change: kb.diff(),
        records.Status: [kb.status()],
        records.NamedQuery: kb.named_queries(),
    }
    for kind, found in results.items():
        assert found and all(conforms(record, kind) for record in found)


def test_the_doc_has_every_method_and_field():
    kinds = filter(typing.is_typeddict, vars(records).values())
    names = {field for kind in kinds for field in kind.__annotations__}
    names |= {name for name, _ in inspect.getmembers(KnowledgeBase) if name[0] != "_"}
    assert [name for name in names if f"`{name}`" not in DOC and f"`{name}(" not in DOC] == []


def test_a_listing_becomes_a_frame_even_when_it_is_empty(kb):
    events, none = kb.events(since="2010-01", until="2010-01"), kb.events(until="1999")
    assert events.to_polars()["start"].min() >= date(2010, 1, 1)
    assert events.to_polars().columns == none.to_polars().columns == list(none.to_pandas().columns)
    assert events.to_pandas()["name"].to_list() == [event["name"] for event in events]
    assert json.loads(json.dumps(none)) == []


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame,
        lambda rows: pl.DataFrame(rows).lazy(),
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: (
            pd.DataFrame(rows).astype({"published": "datetime64[ns]"}).set_index("published")
        ),
    ],
    ids=["polars", "lazy", "pandas", "pandas with NA", "pandas by date"],
)
def test_a_frame_gives_the_same_articles_as_its_rows(frame, example_file):
    rows = [row | {"published": row["published"][:10]} for row in rows_of(example_file)[:4]]
    rows[1]["source"] = None
    with KnowledgeBase("rows") as expected, KnowledgeBase("frame") as kb:
        expected.ingest(rows)
        assert kb.ingest(frame(rows)).new == 4
        assert kb.store.read(ARTICLE).equals(expected.store.read(ARTICLE))


def test_a_frame_with_a_day_that_python_cannot_hold_is_refused():
    frame = pl.DataFrame({"text": ["A dam burst."], "published": pl.Series([9**7]).cast(pl.Date)})
    with KnowledgeBase("frame") as kb, pytest.raises(KBuilderError, match="out of range"):
        kb.ingest(frame)


@pytest.mark.parametrize(("since", "until"), [("10", None), ("2011", "2010"), (None, "2010-13")])
def test_a_bad_period_is_refused(kb, since, until):
    with pytest.raises(KBuilderError, match=r"not a date|ends before"):
        kb.events(since=since, until=until)


def test_search_ignores_letters_with_strokes():
    text = "Trams stopped in Łódź on Monday. The mayor of Łódź flew to Tromsø, and Tromsø cheered."
    with KnowledgeBase("kb") as kb:
        kb.build([{"title": "Trams stop in Łódź", "text": text, "published": "2020-01-06"}])
        assert [kb.find_entity(name)["name"] for name in ("Lodz", "tromso")] == ["Łódź", "Tromsø"]
        assert kb.events("lodz", all=True)


def test_only_cypher_needs_ladybug(kb, monkeypatch):
    monkeypatch.delitem(sys.modules, "kbuilder.store.cypher_view", raising=False)
    monkeypatch.setitem(sys.modules, "ladybug", None)
    assert kb.export("events.ttl")
    with pytest.raises(KBuilderError, match="needs LadybugDB"):
        kb.cypher("MATCH (e:Event) RETURN count(e)")
