"""From a question to its sources, in Chromium: on either store, at a desk and on a phone."""

from pathlib import Path

import polars as pl
import pytest
from web.browsing import asked, follow, names, submit, visit

from kbuilder.store.changes import Changes
from kbuilder.store.schema import ENTITY

WIDTHS = (1200, 340)
# What sticks out of the screen or of its own box, or is cut short
CLIPPED = """() => [...document.querySelectorAll('main *')].filter(one => {
    if (!one.checkVisibility() || one.closest('.unseen, .map svg, textarea, select')) return false;
    const box = one.getBoundingClientRect(), cuts = getComputedStyle(one).overflowX != 'visible';
    const frame = (one.closest('figure') || document.documentElement).getBoundingClientRect();
    if (one instanceof SVGElement)
        return one.matches('text') && box.width
            && (box.left < frame.left - 1 || box.right > frame.right + 1);
    return box.right > innerWidth
        || (cuts && !one.matches('input, figure') && one.scrollWidth > one.clientWidth + 1);
}).map(one => one.outerHTML.slice(0, 80))"""


@pytest.fixture
def visitor(tab):
    """A tab in which no page that it loads may log an error, or clip anything."""
    faults = []

    def on_message(said):
        # Chromium logs the status of a page that reports a failure, which the tests ask for.
        if said.type == "error" and not said.text.startswith("Failed to load resource: the server"):
            faults.append(said.text)

    def on_response(answer):
        if answer.status >= 400 and not answer.request.is_navigation_request():
            faults.append(answer.url)

    tab.on("console", on_message)
    tab.on("response", on_response)
    yield tab
    tab.remove_listener("console", on_message)
    tab.remove_listener("response", on_response)
    assert not faults


def at_each_width(tab, *paths):
    for width in WIDTHS:
        tab.set_viewport_size({"width": width, "height": 800})
        for path in paths:
            path()
            assert tab.evaluate(CLIPPED) == [], (width, tab.url)


def go(tab, element):
    assert tab.evaluate(CLIPPED) == [], tab.url
    follow(tab, element)


def headlines(tab):
    return tab.locator(".reports h3").count()


def test_every_finding_leads_to_its_sources(visitor, serve, example, story):
    tab, site = visitor, serve(example.settings.store)

    def search():
        visit(tab, site, "/")
        submit(tab, q="12 January 2010 earthquakes in HAÏTI")
        assert "Haiti" in names(tab)[0]
        assert "date: 12 January 2010" in tab.inner_text(".match")
        with tab.expect_download() as download:
            tab.get_by_role("link", name="Download CSV").click()
        assert names(tab)[0] in Path(download.value.path()).read_text(encoding="utf-8-sig")
        go(tab, tab.get_by_role("link", name="On a map"))
        assert tab.locator(".map circle").count() == tab.locator(".index li").count() > 0
        go(tab, tab.locator(".map circle").last)
        assert asked(tab).keys() >= {"q", "place"} and names(tab)

    def evidence():
        visit(tab, site, f"/event/{story['id']}")
        go(tab, tab.locator("#asserted small a").first)
        assert headlines(tab) == 1

    def coverage():
        for link in (".coverage a", "#coverage .shares a"):
            visit(tab, site, f"/event/{story['id']}")
            count = tab.locator(link).first.text_content().rpartition(": ")[2].split()[0]
            go(tab, tab.locator(link).first)
            assert headlines(tab) == int(count)

    def relation():
        visit(tab, site, "/entity/Haiti")
        go(tab, tab.get_by_label("Peaks").get_by_role("link").first)
        edge = tab.locator(".network .edge").last.get_attribute("href")
        count = tab.locator("#relations [data-label=Articles] a").first
        expected = int(count.inner_text())
        go(tab, count)
        assert tab.inner_text("h1").startswith("Haiti and ")
        assert headlines(tab) == min(expected, 30)
        event = tab.locator("#events li a").first
        name = event.inner_text()
        go(tab, event)
        assert tab.inner_text("h1") == name
        visit(tab, site, edge)
        assert headlines(tab) > 0

    at_each_width(tab, search, evidence, coverage, relation)


def test_dead_ends_say_what_happened(visitor, serve, example, story):
    tab, site, store = visitor, serve(example.settings.store), example.store
    part = example.event(story["chain"][0][0])
    example.accept(story["id"])
    example.reject(part["id"])
    example.hide(hidden := story["chain"][0][1])
    twins = sorted(example.entities(kind="person"), key=lambda one: one["articles"])[:2]
    changes = Changes()
    rows = store.read(ENTITY, where={"id": [one["id"] for one in twins]})
    changes.put(ENTITY, rows.with_columns(name=pl.lit("Ann Orr"), description="name"))
    with store.writing():
        store.commit(changes)

    def choice():
        for path in ("/entity/ann orr", "/?entity=Ann Orr&all=1"):
            visit(tab, site, path)
            assert all(one["name"] in tab.inner_text(".choices") for one in twins)
            chosen = tab.locator(".choices .entity").last
            assert tab.evaluate(CLIPPED) == []
            follow(tab, chosen)
            assert any(one["id"] in tab.url for one in twins)
        assert len(site.get("/api/entities/Ann Orr").json()["choices"]) == 2

    def doubtful():
        visit(tab, site, f"/entity/{part['participants'][0]['id']}")
        if (link := tab.locator("#events h2 a", has_text="doubtful")).count():
            go(tab, link)
        assert part["id"] in tab.content()

    def reviewed():
        for event, mark in ((story, "accepted"), (part, "rejected")):
            visit(tab, site, f"/event/{event['id']}")
            assert tab.locator(".lede .review").inner_text().startswith((mark, "changed"))

    def withdrawn():
        visit(tab, site, f"/event/{hidden}")
        assert "withdrawn" in tab.inner_text("h1")
        visit(tab, site, "/event/nothing")
        assert "kbuilder events" not in tab.inner_text("main")

    def mistake():
        visit(tab, site, "/sparql")
        submit(tab, query="SELECT * {\n  ?e a kb:Event\n  rdfs:label ?name\n}")
        assert tab.inner_text(".mistake mark") == "rdfs:label"
        assert "semicolon" in tab.inner_text("[role=alert]")

    at_each_width(tab, choice, doubtful, reviewed, withdrawn, mistake)


def test_a_table_of_results_is_whole_on_a_phone(visitor, site):
    visitor.set_viewport_size({"width": 340, "height": 800})
    for path in ("/sparql?query=SELECT*{?s?p?o}LIMIT 20", "/entities", "/api", "/"):
        visit(visitor, site, path)
        assert visitor.evaluate(CLIPPED) == [], path
