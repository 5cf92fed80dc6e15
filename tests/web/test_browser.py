"""Every page, in headless Chromium."""

from urllib.parse import urlencode

import polars as pl
import pytest
from web.browsing import asked, follow, names, submit, visit

from kbuilder import KnowledgeBase
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, ENTITY, EVENT
from kbuilder.web.sparql_endpoint import EXAMPLES

MARKUP = "<img id=planted src=x>\"'></title></textarea></svg><b id=planted>"


def test_front_page_has_top_level_events_from_left_to_right(tab, site, story):
    visit(tab, site, "/")
    assert story["name"] in names(tab)
    assert story["parts"][0]["name"] not in names(tab)
    lefts = tab.locator(".timeline li circle").evaluate_all(
        "marks => marks.map(mark => mark.getBoundingClientRect().left)"
    )
    assert lefts == sorted(lefts)
    assert lefts[-1] - lefts[0] > 300


def test_filters_stay_in_the_url(tab, site):
    filters = {"q": "quake", "since": "2010", "until": "2010-01", "entity": "haiti"}
    visit(tab, site, "/")
    submit(tab, **filters, type="earthquake")
    assert asked(tab).items() >= filters.items()
    expected = site.get("/api/events", params=filters | {"type": "earthquake"}).json()
    assert expected
    tab.reload()
    assert sorted(names(tab)) == sorted(event["name"] for event in expected)
    assert tab.input_value("[name=until]") == "2010-01"


def test_periods_and_pages_keep_the_other_filters(tab, site):
    visit(tab, site, "/?type=event&all=1&sort=date")
    first = names(tab)
    follow(tab, tab.locator("a[rel=next]"))
    everything = site.get("/api/events?type=event&all=1&sort=date&limit=50").json()
    assert first + names(tab) == [event["name"] for event in everything]
    follow(tab, tab.get_by_label("Periods").get_by_text("2011"))
    assert asked(tab) == {
        "type": "event",
        "all": "1",
        "sort": "date",
        "since": "2011",
        "until": "2011",
    }


def test_mistakes_and_empty_results_say_what_to_do(tab, site):
    visit(tab, site, "/?entity=Haitti")
    assert "Did you mean Haiti" in tab.inner_text("[role=alert]")
    submit(tab, entity="", since="12/01/2010")
    assert "Write 2010, 2010-01 or 2010-01-12" in tab.inner_text("[role=alert]")
    submit(tab, since="", q="zeppelin")
    assert "Try fewer words" in tab.inner_text(".empty")


def test_doubtful_events_are_one_link_away(tab, serve, editable):
    with KnowledgeBase(editable) as kb:
        kb.build(
            [{"title": "Zeppelin über dem Bodensee", "published": "2010-09-01", "language": "de"}]
        )
    visit(tab, serve(editable), "/?q=zeppelin")
    follow(tab, tab.get_by_role("link", name="Show 1 doubtful one"))
    assert names(tab) == ["Zeppelin über dem Bodensee"]


def test_a_story_shows_its_participants_parts_and_reasons(tab, site, story):
    visit(tab, site, f"/event/{story['id']}")
    assert tab.inner_text("h1") == story["name"]
    leader = story["participants"][0]
    row = tab.locator(".shares li").first.text_content()
    assert row == f"{leader['name']}{leader['involvement']:.2f}"
    assert names(tab, "#parts") == [part["name"] for part in story["parts"]]
    assert tab.locator("#parts .backdrop .follows").count() > 0
    titles = [article["title"] for article in story["articles"]]
    assert tab.locator(".reports h3").all_text_contents() == titles[:20]
    assert all(reason.strip() for reason in tab.locator(".why").all_text_contents())
    assert leader["name"] in tab.inner_text(".reports")


def test_a_chain_leads_to_the_next_event_and_to_the_whole(tab, site, story):
    earlier, later = (site.get(f"/api/events/{id}").json() for id in story["chain"][0])
    visit(tab, site, f"/event/{earlier['id']}")
    assert tab.inner_text("#chain [aria-current] .name") == earlier["name"]
    follow(tab, tab.locator(f"#chain .name[href$='{later['id']}']"))
    assert tab.inner_text("h1") == later["name"]
    follow(tab, tab.locator(".kicker a").last)
    assert tab.inner_text("h1") == later["whole"]["name"]


def test_an_entity_is_found_and_narrowed_to_a_peak(tab, site):
    visit(tab, site, "/entities")
    submit(tab, q="haiti")
    follow(tab, tab.get_by_role("link", name="Haiti", exact=True))
    entity = site.get("/api/entities/Haiti").json()
    assert tab.locator(".profile .peak").count() == len(entity["peaks"]) > 0
    follow(tab, tab.locator(".profile .peak path").first)
    period = {"since": entity["peaks"][0]["start_date"], "until": entity["peaks"][0]["end_date"]}
    assert asked(tab) == period
    assert tab.locator(".profile .chosen").count() == 1
    assert names(tab, "#events")
    follow(tab, tab.locator(".network .node", has_text="Port-au-Prince").locator("circle"))
    assert (tab.inner_text("h1"), asked(tab)) == ("Port-au-Prince", period)
    submit(tab, since="1999", until="1999")
    assert "None in this period" in tab.inner_text("#relations")


def test_query_page(tab, site):
    visit(tab, site, "/sparql")
    for example in EXAMPLES:
        follow(tab, tab.get_by_role("link", name=example))
        assert tab.locator("#results tbody tr").count() > 0
    name = tab.locator("#results td").nth(1).inner_text()
    follow(tab, tab.locator("#results td a").first)
    assert tab.inner_text("h1") == name
    visit(tab, site, "/sparql")
    submit(tab, query="SELECT nonsense")
    assert "Invalid SPARQL" in tab.inner_text("[role=alert]")
    assert tab.input_value("textarea") == "SELECT nonsense"
    submit(tab, query="ASK { ?e a kb:Event }")
    assert tab.inner_text("#results td") == "true"


def test_keyboard_alone_reaches_a_result(tab, site):
    visit(tab, site, "/")
    for key in ("Tab", "Enter", "Tab"):  # the skip link, then the first field
        tab.keyboard.press(key)
    tab.keyboard.type("telethon")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    for _ in range(40):
        tab.keyboard.press("Tab")
        if tab.evaluate("document.activeElement.matches('.timeline a')"):
            break
    assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert "/event/" in tab.url


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (340, "dark")])
def test_every_page_fits_the_screen_in_either_scheme(tab, site, story, width, scheme):
    tab.set_viewport_size({"width": width, "height": 700})
    tab.emulate_media(color_scheme=scheme)
    paths = ["/", f"/event/{story['id']}", "/entities", "/entity/Chile", "/api", "/missing"]
    for path in (*paths, "/sparql?query=SELECT*{?s?p?o}"):
        assert visit(tab, site, path).status == (404 if path == "/missing" else 200)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
        red = tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (scheme == "dark")
        assert tab.locator("h1").count() == 1


def test_an_empty_store_says_how_to_fill_it(tab, serve, tmp_path):
    visit(tab, serve(tmp_path / "nothing"), "/")
    assert "kbuilder build FILE" in tab.inner_text("main")
    assert not (tmp_path / "nothing").exists()


def test_text_from_the_data_stays_text(tab, site, serve, editable, story):
    link, store, changes = "https://news.example/a?b=1&c", editable.store, Changes()
    url = pl.when(id=story["articles"][0]["id"]).then(pl.lit(link))
    planted = {
        ARTICLE: {"title": MARKUP, "source": MARKUP, "url": url.otherwise(pl.lit("javascript:1"))},
        EVENT: {"name": MARKUP, "date_sentence": MARKUP, "keywords": [MARKUP]},
        ENTITY: {"name": MARKUP, "variants": [MARKUP * 2], "same_as": ["javascript://x/%0A1"]},
    }
    entity = site.get("/api/entities/Haiti").json()["id"]
    for table, values in planted.items():
        columns = {name: v if isinstance(v, pl.Expr) else pl.lit(v) for name, v in values.items()}
        changes.put(table, store.read(table).with_columns(**columns))
    with store.writing():
        store.commit(changes)
    other = serve(store.location)
    query = urlencode(
        {"query": f"SELECT * {{ BIND(<javascript:1> AS ?a) BIND('''{MARKUP}''' AS ?b) }}"}
    )
    paths = [f"/?q={MARKUP}", f"/?entity={MARKUP}x", "/entities", f"/entity/{entity}"]
    paths += ["/event/<b id=planted>", f"/event/{story['id']}"]
    for server, path in [(site, f"/sparql?{query}"), *((other, path) for path in paths)]:
        visit(tab, server, path)
        assert "id=planted" in tab.text_content("table" if server is site else "main"), path
        assert tab.locator("#planted, script, a[href^=javascript]").count() == 0, path
    assert tab.locator(".reports h3 a").evaluate_all("all => all.map(a => a.href)") == [link]
