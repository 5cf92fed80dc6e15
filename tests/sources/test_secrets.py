"""The login and the keys in a source's URL reach nothing that is kept or shown."""

import json
import logging
from pathlib import Path

import pytest
from sources.news import as_page

from kbuilder.errors import KBuilderError
from kbuilder.sources.secrets import shown_url
from kbuilder.store.schema import ARTICLE, TABLES

QUERY = "zz=Xq7%2FHUSH9k&q=ferry&n=hush"
DATE = "<pubDate>Mon, 14 May 2012 10:00:00 GMT</pubDate>"


def feed(*items):
    return (
        f"<rss version='2.0'><channel>{''.join(f'<item>{i}</item>' for i in items)}</channel></rss>"
    )


def with_login(site, path):
    return f"http://hushuser:HUSH%40pass@127.0.0.1:{site.port}{path}"


def assert_clean(store, *others):
    everything = [*others, *(store.read(table).rows() for table in TABLES)]
    assert "hush" not in str(everything).casefold()


@pytest.mark.parametrize("follow_links", [False, True])
def test_links_echoes_notes_rejections_and_logs(site, ingest, store, caplog, follow_links):
    caplog.set_level(logging.DEBUG)
    echo = QUERY.replace("&", "&amp;")
    site.pages[f"/feed?{QUERY}"] = (302, {"Location": "/moved?ticket=HUSH77aa88"}, b"")
    site.pages["/page?id=4"] = as_page()
    site.pages["/moved?ticket=HUSH77aa88"] = feed(
        f"<title>A ferry</title><link>/page?id=4</link>{DATE}",
        f"<title>Fragment</title><link>#two</link>{DATE}",
        f"<title>Echo</title><link>/e?{echo}&amp;p=3</link><guid>Xq7/HUSH9k-3</guid>{DATE}",
        f"<title>Prose</title><description>Your ticket is HUSH77aa88</description>{DATE}",
        "<title>Undated</title><link>#five</link>",
    )
    url = with_login(site, f"/feed?{QUERY}")
    report = ingest(url, rejected=Path("bad.jsonl"), follow_links=follow_links)
    assert (report.new, report.rejected) == (4, 1)
    assert_clean(store, report, Path("bad.jsonl").read_text(), caplog.text)
    links = dict(store.read(ARTICLE, ["title", "url"]).rows())
    assert links["A ferry"] == f"{site.url}/page?id=4"
    assert links["Echo"] == f"{site.url}/e?p=3"


def test_a_page_and_an_apis_answer(site, ingest, store):
    article = {"title": "A", "date": "2012-05-14", "links": {"self": [f"/api?{QUERY}"]}}
    site.pages[f"/api?{QUERY}"] = json.dumps({"articles": [article]})
    site.pages[f"/page?{QUERY}"] = as_page()
    assert ingest(with_login(site, f"/api?{QUERY}")).new == 1
    assert ingest(with_login(site, f"/page?{QUERY}"), format="html").new == 1
    assert_clean(store)


def test_ordinary_values_stay_in_the_articles(site, ingest, store):
    query = "q=PlayStation5&from=2012-05-14T10:00:00Z&sources=DailyPost&tag=COVID-19"
    article = {"title": "PlayStation5 and COVID-19", "source": "DailyPost"}
    site.pages[f"/api?{query}"] = json.dumps([article | {"date": "2012-05-14T10:00:00Z"}])
    ingest(f"{site.url}/api?{query}")
    assert store.read(ARTICLE, list(article)).to_dicts() == [article]


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:{port}/gone?anything=hush&hush",
        "http://127.0.0.1:{port}/gone?aHVzaHhush==",
        "http://127.0.0.1:{port}/gone#hush",
        "http://127.0.0.1:{port}/broken",
        "http://me:hush/hush@127.0.0.1:{port}/gone",
        "http://me:hush#hush@127.0.0.1:{port}/gone",
        "http://me:hush@hush@127.0.0.1:{port}/gone",
        "feed://me:hush@127.0.0.1:{port}/gone?k=hush",
        "me:hush@127.0.0.1:{port}/gone?k=hush",
        "bolt://me:hush@127.0.0.1:{port}",
    ],
)
def test_errors(site, ingest, url):
    site.pages["/broken"] = (302, {"Location": "http://127.0.0.1:hush/"}, b"")
    with pytest.raises(KBuilderError) as raised:
        ingest(url.format(port=site.port), cypher="RETURN 1")
    assert "hush" not in str(raised.value)


def test_an_at_sign_in_a_path_is_no_login():
    assert shown_url("https://example.org:8080/@desk.rss") == "https://example.org:8080/@desk.rss"
