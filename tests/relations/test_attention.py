from datetime import date
from pathlib import Path

import polars as pl
import pytest
from relations.newsroom import SIEGE, add, background, build, week

from kbuilder import KnowledgeBase
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.pipeline.attention import ingest_attention
from kbuilder.pipeline.history import full_build_reason
from kbuilder.relations.appearances import mentioned_entities, named_entities
from kbuilder.sources.attention import read_attention
from kbuilder.store.schema import ATTENTION, DYNAMIC_RELATION

ENTITIES = pl.DataFrame(
    [
        ("city", "New York", ["NY"]),
        ("paper", "New York Times", []),
        ("who", "World Health Organization", ["WHO"]),
        ("hugo", "Hugo Chávez", ["Chávez"]),
        ("cesar", "Cesar Chavez", ["Chavez"]),
    ],
    ["id", "name", "variants"],
    orient="row",
)


def written(text, name="views.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def read(text, name="views.csv", **options):
    return sorted(read_attention(written(text, name), ReadOptions(**options)).rows())


def views(weeks, burst):
    lines = [
        f"{week(number)},{name},{9000 if number == burst else 1000}"
        for number in weeks
        for name in ("erewhon", "#Freedonia")
    ]
    return "\n".join(["date,entity,count", *lines])


def related(store):
    return store.read(DYNAMIC_RELATION, ("first", "second", "start_date")).rows()


def test_attention_shows_a_burst_that_the_articles_do_not(store):
    add(store, background() + SIEGE)
    assert ingest_attention(store, written(views(range(40), burst=25)), ReadOptions()) == 80
    assert full_build_reason(store) == "attention data was added"
    build(store)
    assert related(store) == [("avalon", "brigadoon", week(10)), ("erewhon", "freedonia", week(25))]
    erewhon = KnowledgeBase(store.location).entity("Erewhon")
    assert [profile["source"] for profile in erewhon["profiles"]] == ["articles", "views"]
    assert [peak["start_date"] for peak in erewhon["peaks"]] == [week(25)]


def test_dated_files_continue_a_series_and_other_files_do_not(store):
    add(store, background())
    ingest_attention(store, written(views([20], burst=20), "views-2021-05.csv"), ReadOptions())
    ingest_attention(store, written(views(range(20), None), "views-2021-01.csv"), ReadOptions())
    ingest_attention(store, written(views([21], burst=21), "searches.csv"), ReadOptions())
    build(store, periods="peak")
    assert store.read(DYNAMIC_RELATION, ("start_date", "end_date")).rows() == [
        (week(20), week(20, 6))
    ]


def test_adding_a_file_again_corrects_it_and_counts_nothing_twice(store):
    for rows in ("2021-01-04,A,5\n2021-01-04,B,7", "2021-01-04,A,5", "2021-01-04,B,2"):
        ingest_attention(store, written(f"date,entity,count\n{rows}"), ReadOptions())
    assert store.read(ATTENTION, ("items", "counts")).rows() == [(["A", "B"], [5, 2])]


def test_queries_count_for_the_entities_in_them(store):
    add(store, background())
    lines = [f"{week(n)},erewhon freedonia war" for n in [*range(20), *[15] * 30]]
    ingest_attention(store, written("\n".join(["date,query", *lines])), ReadOptions())
    build(store)
    assert related(store) == [("erewhon", "freedonia", week(15))]


def test_names_match_without_case_or_punctuation_unless_they_are_ambiguous():
    items = pl.Series(["#HugoChavez", "New_York", "WHO", "Chavez", "New York City Ballet", "?"])
    assert dict(named_entities(items, ENTITIES).rows()) == {
        "#HugoChavez": "hugo",
        "New_York": "city",
        "WHO": "who",
    }


def test_the_closest_spelling_wins():
    names = ["COVID-19", "Covid19", "AIDS", "Aids"]
    entities = pl.DataFrame({"id": names, "name": names, "variants": [[name] for name in names]})
    found = named_entities(pl.Series(["covid 19", "#COVID19", "AIDS", "aids"]), entities)
    assert dict(found.rows()) == {"covid 19": "COVID-19", "#COVID19": "Covid19", "AIDS": "AIDS"}


def test_texts_mention_whole_words_and_the_longest_name():
    items = pl.Series(["the new york times, ny", "who has any news", "NY: Hugo Chavez in NY"])
    assert sorted(mentioned_entities(items, ENTITIES).rows()) == [
        (items[2], "city"),
        (items[2], "hugo"),
        (items[0], "city"),
        (items[0], "paper"),
    ]
    assert mentioned_entities(items, ENTITIES.clear()).is_empty()


@pytest.mark.parametrize("count", ["1200", "1,200", "1.200", "1 200", "1'200", "1200,0", "1.2E+3"])
def test_counts_as_spreadsheets_write_them(count):
    assert read(f"Day;Page;Views\n24.02.2022;Kyiv;{count}\n25.02.2022;Kyiv;") == [
        (date(2022, 2, 24), False, "Kyiv", 1200)
    ]


def test_hours_add_up_and_a_posts_author_is_not_its_entity():
    post = '{"created_at": "2022-02-24T%s:00:00Z", "name": "Ann", "text": "Kyiv"}\n'
    assert read(post % 10 + post % 11, "posts.jsonl") == [(date(2022, 2, 24), True, "Kyiv", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,entity,count\n2022-01-01,A,1\n2022-01-02,A,-3", "line 3: the count '-3'"),
        ("date,entity,count\n2022-01-01,A,0.5", "not a whole number"),
        ("date,entity,count\nsoon,A,1", "line 2: 'soon' is not a date"),
        ("date,entity,count\n01/02/2022,A,1", "--date-order"),
        ("date,count\n2022-01-01,1", "no column is called entity"),
        ("date,entity,score\n2022-01-01,A,1", "name the column that has the counts"),
        ("date,entity,count\n", "no attention data"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with pytest.raises(KBuilderError, match=message):
        read(text)


def test_the_date_order_can_be_given():
    [(day, *_)] = read("date,entity,count\n01/02/2022,A,1", date_order="day-first")
    assert day == date(2022, 2, 1)
