"""The explorer while its store changes."""

import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

from kbuilder import KBuilderError
from kbuilder.records import Version
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ENTITY, SUB_EVENT_OF
from kbuilder.web.latest import Latest
from kbuilder.web.wording import address

NEWS = [
    {
        "id": f"zeppelin-{number}",
        "title": title,
        "text": "A zeppelin crashed into the harbour on Monday and its crew swam to the shore.",
        "published": "2011-08-02",
        "source": f"Example {number}",
    }
    for number, title in enumerate(["Zeppelin crashes into harbour", "Crew survive zeppelin crash"])
]


def described_ids(site):
    query = "SELECT ?id { ?e a kb:Event ; dcterms:identifier ?id }"
    return set(site.get("/sparql", params={"query": query, "format": "csv"}).text.split()[1:])


def test_it_answers_during_a_build_and_shows_the_news_afterwards(serve, example):
    site = serve(example.store.location)
    assert site.get("/api/events?q=zeppelin&all=1").json() == []
    before, finished = described_ids(site), threading.Event()

    def browse():
        statuses = {site.get("/").status_code}
        while not finished.wait(0.3):
            statuses.add(site.get("/").status_code)
        return statuses

    with ThreadPoolExecutor() as pool:
        statuses = pool.submit(browse)
        try:
            example.ingest(NEWS)
            example.build()
        finally:
            finished.set()
    assert statuses.result() == {200}
    new = site.get("/api/events?q=zeppelin&all=1").json()[0]
    assert new["id"] in described_ids(site) - before
    for path in (f"/event/{new['id']}", f"/event/{new['id']}?format=turtle", "/entity/Haiti"):
        assert site.get(path, follow_redirects=True).status_code == 200


def test_a_hidden_event_is_nowhere_until_it_is_shown_again(serve, editable, story):
    site = serve(editable.store.location)
    part = editable.event(story["chain"][0][0])
    entity = part["participants"][0]["id"]
    paths = [
        *(f"/event/{story['id']}?format={name}" for name in ("html", "json", "turtle")),
        *(f"/{root}/{entity}" for root in ("entity", "api/entities")),
        *(f"/api/{kind}?limit=1000" for kind in ("articles", "relations", "clusters")),
        *(f"/{path}?all=1&q={part['name']}" for path in ("", "map", "api/events")),
        "/?type=event&all=1&format=csv",
        "/api/events?all=1&limit=1000",
        f"/event/{story['chain'][0][1]}",
        f"/?entity={entity}&all=1",
        "/sparql?query=SELECT*{?s?p?o}",
    ]
    edit = editable.hide(part["id"])
    for path in paths:
        response = site.get(path)
        assert (response.status_code, part["id"] in response.text) == (200, False), path
    assert part["articles"][0]["id"] not in site.get(paths[1]).text
    for name in ("html", "json", "turtle"):
        assert site.get(f"/event/{part['id']}?format={name}").status_code == 404
    editable.undo(edit)
    assert site.get(f"/event/{part['id']}").status_code == 200


def test_the_parts_of_a_hidden_story_stand_alone(serve, editable, story):
    editable.hide(story["id"])
    response = serve(editable.store.location).get(f"/api/events/{story['parts'][0]['id']}")
    assert (response.status_code, story["id"] in response.text) == (200, False)


def test_an_old_id_redirects(serve, editable, story):
    site, ids = serve(editable.store.location), story["chain"][0]
    editable.merge(*ids)
    old = next(id for id in ids if editable.event(id)["id"] != id)
    new = editable.event(old)["id"]
    for path in ("/event/{}", "/event/{}?format=turtle", "/api/events/{}"):
        response = site.get(path.format(old))
        assert (response.status_code, response.headers["location"]) == (302, path.format(new))
    editable.hide(new)
    assert site.get(f"/event/{old}").status_code == 404


def test_attention_data_gets_a_chart_of_its_own(serve, editable):
    site = serve(editable.store.location)
    rows = [f"2010-01-{day:02},Haiti,{day * 100}" for day in range(1, 29)]
    Path("views.csv").write_text("\n".join(["date,entity,count", *rows]))
    editable.ingest(attention="views.csv")
    page = site.get("/entity/Haiti", follow_redirects=True).text
    assert "Articles per week" in page
    assert "Views per week" in page


def test_an_entity_id_may_hold_any_character(serve, editable):
    changes, id = Changes(), "https://ids.example/a b?c#é%"
    changes.put(ENTITY, editable.store.read(ENTITY).head(1).with_columns(id=pl.lit(id)))
    with editable.store.writing():
        editable.store.commit(changes)
    site = serve(editable.store.location)
    assert "No article names it" in site.get(address("entity", id)).text
    assert site.get("/api" + address("entities", id)).json()["id"] == id


def test_a_folder_that_is_built_anew_is_noticed(serve, built_example, tmp_path, monkeypatch):
    site = serve(tmp_path / "kb")
    assert site.get("/api/events").status_code == 503
    shutil.copytree(built_example, tmp_path / "kb")
    assert site.get("/api/events").json()
    shutil.rmtree(tmp_path / "kb")
    assert "No events yet" in site.get("/").text


def test_a_store_that_cannot_be_read_is_not_shown_from_memory(serve, editable, monkeypatch):
    site = serve(editable.store.location)
    assert site.get("/api/events").json()
    assert described_ids(site)
    shutil.rmtree(editable.store.location)
    Path(editable.store.location).touch()
    for path in ("/", "/api/events", "/sparql?query=SELECT*{?s?p?o}"):
        assert site.get(path).status_code == 503


def test_sparql_serves_nothing_after_a_reset(serve, editable):
    site = serve(editable.store.location)
    assert described_ids(site)
    editable.reset()
    response = site.get("/sparql?query=SELECT*{?s?p?o}")
    assert (response.status_code, "no articles" in response.text) == (503, True)


def test_a_slow_load_happens_once_while_callers_get_the_old_value():
    version, loads, may_finish = Version("a", ""), [], threading.Event()

    def load():
        loads.append(version.revision)
        if version.revision == "b":
            may_finish.wait()
        return version, version.revision.upper()

    held = Latest(lambda: version, load, patience=0.01)
    assert held.get() == held.get() == ("A", False)
    version = Version("b", "")
    assert held.get() == held.get() == ("A", True)
    may_finish.set()
    while (found := held.get())[1]:
        pass
    assert (found, loads) == (("B", False), ["a", "b"])


def test_callers_wait_however_long_once_something_is_withdrawn():
    version = Version("a", "")

    def load():
        time.sleep(0.05)
        return version, version.revision

    held = Latest(lambda: version, load, patience=0)
    assert held.get() == ("a", False)
    version = Version("b", "an event was hidden")
    assert held.get() == ("b", False)


def test_a_failed_first_load_is_reported():
    def load():
        raise KBuilderError("unreadable")

    with pytest.raises(KBuilderError, match="unreadable"):
        Latest(str, load, patience=0).get()


def test_nested_stories_are_shown_from_above_and_below(serve, editable, story):
    outer = next(one for one in editable.top_stories() if one["id"] != story["id"])
    changes, store = Changes(), editable.store
    changes.put(SUB_EVENT_OF, SUB_EVENT_OF.frame([{"part": story["id"], "whole": outer["id"]}]))
    with store.writing():
        store.commit(changes)
    site, part = serve(store.location), story["parts"][0]["id"]
    assert part in site.get(f"/event/{outer['id']}").text.partition('id="stories"')[2]
    above = site.get(f"/event/{part}").text.partition("Part of")[2].partition("</p>")[0]
    assert 0 < above.index(outer["id"]) < above.index(story["id"])
