import json
from itertools import combinations
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbuilder.options import ReadOptions
from kbuilder.pipeline.articles.ingest import ingest as ingest_sources
from kbuilder.settings import Settings
from kbuilder.sources.urls import canonical_url
from kbuilder.store import open_store
from kbuilder.store.schema import ARTICLE, IDENTITY

QUAKE = {
    "id": "1",
    "url": "https://example.org/quake",
    "title": "Quake hits town",
    "text": "The ground shook for a minute, and many of the houses in the old town fell.",
    "date": "2010-01-13",
    "source": "Gazette",
}
FLOOD = {"id": "2", "url": "https://example.org/flood", "title": "Flood", "text": "It rained."}
CORRECTED = "The ground shook for two minutes, and a few houses in the old town fell."
CLUES = tuple(FLOOD)


def without(row, *columns):
    return {column: value for column, value in row.items() if column not in columns}


def counts(report):
    return report.new, report.updated, report.unchanged


def stored(store, *columns):
    return store.read(ARTICLE, columns).rows()


@pytest.mark.parametrize(
    "agreeing", [pair for size in (1, 2) for pair in combinations(CLUES, size)], ids="+".join
)
def test_two_clues_make_the_same_article_and_one_never_does(ingest, store, agreeing):
    ingest([QUAKE])
    ingest([QUAKE | without(FLOOD, *agreeing)])
    assert store.count(ARTICLE) == 3 - len(agreeing)


def test_another_source_is_another_article_but_no_source_is_not(ingest):
    ingest([QUAKE])
    assert counts(ingest([without(QUAKE, "source")])) == (0, 0, 1)
    assert counts(ingest([QUAKE | {"source": "GAZETTE "}])) == (0, 0, 1)
    assert counts(ingest([QUAKE | {"source": "Herald"}])) == (1, 0, 0)


def test_empty_values_do_not_agree_yet_a_bare_headline_is_stored_once(ingest):
    rows = [{"title": title, "date": "2010-01-13", "url": "", "text": ""} for title in "AB"]
    assert counts(ingest(rows)) == (2, 0, 0)
    assert counts(ingest(rows)) == (0, 0, 2)


def test_tracking_urls_are_one_article(ingest, store):
    row = without(QUAKE, "id", "text")
    tracked = row | {"url": "http://www.example.org/quake/?utm_source=rss&fbclid=1#top"}
    assert counts(ingest([[row], [tracked]])) == (1, 0, 1)
    assert counts(ingest([tracked])) == (0, 0, 1)
    assert canonical_url("https://example.org/?p=1") != canonical_url("https://example.org/?p=2")


def test_an_id_that_is_the_url_does_not_let_tomorrows_page_replace_todays(ingest):
    today = QUAKE | {"id": QUAKE["url"]}
    ingest([today])
    assert counts(ingest([today | {"title": "Town shaken", "text": CORRECTED}])) == (0, 1, 0)
    assert counts(ingest([today | {"title": "B", "text": "B.", "date": "2010-01-14"}])) == (1, 0, 0)


def test_two_files_that_number_their_rows_never_overwrite_each_other(ingest, store):
    files = [
        [{"id": n, "title": f"{name} {n}", "date": "2010-01-13"} for n in (1, 2, 3)]
        for name in "AB"
    ]
    assert [ingest(rows).new for rows in files] == [3, 3]
    ids = dict(stored(store, "title", "id"))
    assert [ids[f"A {n}"] for n in (1, 2, 3)] == ["1", "2", "3"]
    assert ids["B 1"].startswith("1~")
    assert counts(ingest([files[1][0] | {"text": "More."}])) == (0, 1, 0)


def test_rows_of_one_file_with_different_ids_stay_apart_in_any_order(ingest, store):
    ingest([QUAKE])
    assert counts(ingest([QUAKE, QUAKE | {"id": "2"}])) == (1, 0, 1)
    assert counts(ingest([QUAKE | {"id": "2"}, QUAKE])) == (0, 0, 2)
    assert stored(store, "id") == [("1",), ("2",)]


def test_a_poorer_copy_erases_nothing(ingest, store):
    ingest([QUAKE | {"desk": "World", "date": "2010-01-13T09:00:00+01:00", "views": 12}])
    assert counts(ingest([without(QUAKE, "text") | {"views": "12"}])) == (0, 0, 1)
    assert counts(ingest([without(QUAKE, "text") | {"summary": "It shook.", "n": 1}])) == (0, 1, 0)
    [(text, moment, extra)] = stored(store, "text", "published_at", "extra")
    assert (text, moment) == (QUAKE["text"], "2010-01-13T09:00:00+01:00")
    assert json.loads(extra) == {"desk": "World", "views": 12, "n": 1}


def test_a_folder_with_an_article_and_its_corrections_settles_on_the_last(ingest, store):
    first = without(QUAKE, "id")
    second = first | {"text": CORRECTED}
    files = [[first], [second], [second | {"title": "Newer"}]]
    assert counts(ingest(files)) == (1, 0, 2)
    assert counts(ingest(files)) == (0, 0, 3)
    assert stored(store, "title", "text") == [("Newer", CORRECTED)]


def test_versions_that_come_together_lead_back_to_the_stored_one(ingest, store):
    first = without(QUAKE, "id")
    second = first | {"text": CORRECTED}
    ingest([first])
    assert counts(ingest([[second], [second | {"title": "Old town shaken"}]])) == (0, 1, 1)
    assert stored(store, "title", "text") == [("Old town shaken", CORRECTED)]


def test_a_retracted_article_returns_only_with_restore(ingest, store, retract):
    ingest([QUAKE])
    retract(["1"])
    assert store.count(IDENTITY) == 0
    report = ingest([QUAKE | {"text": "Corrected."}, QUAKE | FLOOD])
    assert (report.retracted, report.new) == (1, 1)
    assert counts(ingest([QUAKE], restore=True)) == (1, 0, 0)
    assert counts(ingest([QUAKE])) == (0, 0, 1)
    assert stored(store, "id") == [("1",), ("2",)]


def test_a_retracted_source_stays_out(ingest, retract):
    ingest([QUAKE])
    retract(["1"], "gazette")
    report = ingest([QUAKE | FLOOD, QUAKE | {"id": "3", "source": "Herald"}])
    assert (report.retracted, report.new) == (1, 1)
    assert ingest([QUAKE | FLOOD], restore=True).new == 1


ROW = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["", "1", "2"]),
        "url": st.sampled_from(["", "example.org/a", "example.org/b"]),
        "title": st.sampled_from(["The quake", "The flood"]),
        "text": st.sampled_from(["", "It shook.", "It rained."]),
        "source": st.sampled_from(["Gazette", "Herald"]),
        "date": st.just("2010-01-13"),
    }
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.lists(ROW, min_size=1, max_size=4), min_size=1, max_size=2))
def test_ingesting_the_same_files_again_changes_nothing(unlinked, files):
    with TemporaryDirectory() as folder:
        store = open_store(folder)
        ingest_sources(store, Settings(), files, ReadOptions())
        assert counts(ingest_sources(store, Settings(), files, ReadOptions()))[:2] == (0, 0)
        store.close()
