import bz2
import io
import sys
from datetime import date

import pytest
from sources.news import PARAGRAPHS, as_page, read, saved
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from kbuilder.errors import KBuilderError
from kbuilder.sources.mediawiki import read_pages

ARTICLE = ("Quake hits town", "\n".join(PARAGRAPHS), "2010-01-12")
STORY = """{{date|January 13, 2010}}
{{Haiti}}
[[File:Town.jpg|thumb|A street in [[Haiti]]]]
A '''strong''' quake hit {{w|Léogâne|the town}} in [[Haiti]], said the [[w:United Nations|UN]].

[https://example.org Officials] met&amp;nbsp;today.&lt;ref&gt;A note&lt;/ref&gt;
== Sources ==
* {{source|title=Elsewhere|date=January 12, 2010}}
{{publish}}
[[Category:Earthquakes]]"""


def dump(*pages):
    written = "".join(
        f"<page><title>{title}</title><ns>{space}</ns>"
        + "".join(
            f"<revision><timestamp>2019-05-05T00:00:00Z</timestamp><text>{text}</text></revision>"
            for text in revisions
        )
        + "</page>"
        for title, space, *revisions in pages
    )
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo>'
        "<sitename>Wikinews</sitename><base>https://example.org/wiki/Main_Page</base></siteinfo>"
        f"{written}</mediawiki>"
    )


def test_a_page_is_reduced_to_title_text_and_the_publishers_day():
    assert read(saved(as_page())).articles == [ARTICLE]


def test_a_page_in_the_encoding_that_it_declares():
    page = as_page().replace("utf-8", "windows-1251").replace("Léogâne", "Новгород")
    assert "Новгород" in read(saved(page.encode("cp1251"))).articles[0][1]


def test_a_page_without_a_date_does_not_take_its_copyright_year():
    with pytest.raises(KBuilderError, match="no date"):
        read(saved(as_page(published=None)))


def test_a_warc_gives_its_html_responses_and_nothing_else():
    writer = WARCWriter(content := io.BytesIO(), gzip=True)
    writer.write_record(writer.create_warcinfo_record("news.warc.gz", {}))
    for status, kind, body in [
        ("404 Not Found", "text/html", as_page()),
        ("200 OK", "image/png", "picture"),
        ("200 OK", "text/html", as_page()),
        ("200 OK", "text/html", as_page(published=None)),
    ]:
        headers = StatusAndHeaders(status, [("Content-Type", kind)], protocol="HTTP/1.1")
        payload = io.BytesIO(body.encode())
        writer.write_record(
            writer.create_warc_record(
                "https://www.example.org/quake", "response", payload, http_headers=headers
            )
        )
    found = read(saved(content.getvalue()))
    assert (found.articles, found.rejected) == ([ARTICLE], [(5, "it has no date")])
    assert found.drafts[0].source == "example.org"


def test_wikinews_articles_have_their_own_date_and_plain_text():
    content = dump(
        ("Quake hits Haiti", 0, "An early draft", STORY),
        ("Talk:Quake hits Haiti", 1, STORY),
        ("Quake", 0, "#REDIRECT [[Quake hits Haiti]]"),
        ("Unfinished", 0, "{{develop}}{{date|May 1, 2011}} Soon."),
        ("Older style", 0, "Some text. [[Category:March 2, 2005]]"),
        ("Main Page", 0, "Welcome."),
    )
    found = read(saved(bz2.compress(content.encode())))
    text = "A strong quake hit the town in Haiti, said the UN.\n\nOfficials met today."
    assert found.articles == [
        ("Quake hits Haiti", text, "2010-01-13"),
        ("Older style", "Some text.", "2005-03-02"),
    ]
    assert found.rejected == [(6, "it has no date")]
    assert found.drafts[0].url == "https://example.org/wiki/Quake_hits_Haiti"


def test_any_wiki_gives_pages_with_their_categories():
    [page] = read_pages(saved(dump(("Quake", 0, "A [[shock]]. [[Category:Natural_hazards|Q]]"))))
    assert page == ("Quake", "A shock.", ["Natural hazards"])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It sank on {{date|May 1, 2011}}.", "It sank on May 1, 2011."),
        ("{{date|May 2, 2011}} Born {{birth date|df=y|1961|8|04}}.", "Born August 4, 1961."),
        ("{{As of|2011|5}}, it ran {{convert|5|to|9|km|mi}}.", "As of May 2011, it ran 5 to 9 km."),
        (
            "{{HMS|Tarvik|F21}} met {{ill|Ada Berg|sv}}{{'s}} boat.",
            "HMS Tarvik met Ada Berg's boat.",
        ),
        ("She said:{{quote|text=Go {{w|home}}.|Ada}}", "She said:\n\nGo home."),
        ("{{formatnum:1200}}{{nbsp}}men{{infobox|name=Box}}", "1200 men"),
    ],
)
def test_templates_keep_their_words_and_dates(markup, text):
    [page] = read_pages(saved(dump(("Page", 0, markup))))
    assert page.text == text


@pytest.mark.parametrize("installer", ["-m pip install", "uv pip install", "pipx inject kbuilder"])
def test_a_missing_extra_comes_with_a_command_that_needs_no_index(monkeypatch, installer):
    monkeypatch.setattr(sys, "prefix", ".")
    monkeypatch.setattr("kbuilder.errors.find_spec", lambda name: "uv" not in installer)
    if "pipx" in installer:
        saved("{}", "pipx_metadata.json")
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    monkeypatch.delitem(sys.modules, "kbuilder.sources.pages", raising=False)
    with pytest.raises(KBuilderError, match=rf"'web'.*{installer} .*trafilatura.*warcio"):
        read(saved(as_page()))


def test_articles_come_from_a_users_own_nodes_and_the_query_cannot_write(neo4j_uri):
    from kbuilder.store import open_store

    database = open_store(neo4j_uri)
    database.query(
        "CREATE (:News {headline: 'Quake', body: 'It shook.', day: $day,"
        " publishedAt: datetime('2010-01-12T23:30:00-05:00')})",
        {"day": date(2010, 1, 13)},
        write=True,
    )
    assert read(neo4j_uri, cypher="MATCH (n:News) RETURN n").articles == [
        ("Quake", "It shook.", "2010-01-12")
    ]
    assert read(neo4j_uri, cypher="MATCH (n:News) RETURN n.headline, n.day").articles == [
        ("Quake", "", "2010-01-13")
    ]
    with pytest.raises(KBuilderError, match="only reads"):
        read(neo4j_uri, cypher="MATCH (n:News) DELETE n")
    assert database.query("MATCH (n:News) RETURN count(n) AS left", {}) == [{"left": 1}]
    database.close()
