import gzip
from xml.sax.saxutils import escape

import pytest
from sources.news import EXPECTED, PARAGRAPHS, ROWS, as_feed, as_page, read, saved

from kbuilder.errors import KBuilderError
from kbuilder.sources.urls import canonical_url

ATOM = """<?xml version="1.0" encoding="ISO-8859-2"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title>Gazette</title><entry>
<id>tag:example.org,2010:1</id><title>Wałęsa: a &lt; b</title>
<link href="https://www.example.org/1"/><author><name>The desk</name></author>
<updated>2011-05-05T10:00:00Z</updated><published>2010-01-13T00:30:00+01:00</published>
<summary>Short.</summary>
<content type="html">&lt;p&gt;Long &lt;b&gt;text&lt;/b&gt;.&lt;/p&gt;&lt;script&gt;x&lt;/script&gt;
&lt;a href="/1"&gt;Continue reading...&lt;/a&gt;</content></entry></feed>"""


def test_atom_in_its_declared_encoding():
    found = read(saved(ATOM.encode("iso-8859-2")))
    assert found.articles == [("Wałęsa: a < b", "Long text.", "2010-01-13")]
    [draft] = found.drafts
    assert (draft.id, draft.source) == ("tag:example.org,2010:1", "example.org")
    assert draft.extra["author"] == "The desk"


def test_an_entry_without_a_date_does_not_get_the_feeds():
    undated = "<pubDate>1 May 2011</pubDate><item><title>Undated</title></item></channel>"
    found = read(saved(as_feed().replace("</channel>", undated)))
    assert (found.articles, found.rejected) == (EXPECTED, [(4, "it has no date")])


def test_a_feed_that_is_cut_short_is_refused():
    with pytest.raises(KBuilderError, match="not a whole"):
        read(saved(as_feed()[:-60]))


def test_a_url_is_read_through_redirects_and_gzip_and_its_links_are_left_alone(site):
    site.pages["/old"] = (301, {"Location": "/feed"}, b"")
    packed = gzip.compress(as_feed(site=site.url).encode())
    site.pages["/feed"] = (200, {"Content-Encoding": "gzip"}, packed)
    assert read(f"{site.url}/old").articles == EXPECTED
    assert site.asked == ["/old", "/feed"]


def test_links_are_followed_when_asked_and_a_dead_one_keeps_its_summary(site):
    site.pages.update({"/feed": as_feed(ROWS[:2], site.url), "/0": as_page()})
    found = read(f"{site.url}/feed", follow_links=True)
    assert [text for _, text, _ in found.articles] == ["\n".join(PARAGRAPHS), ROWS[1]["text"]]
    assert "404" in found.notes[0]


def test_a_feed_cannot_lead_to_a_private_host_that_was_not_named(site):
    site.pages["/feed"] = as_feed(ROWS[:1], f"http://localhost:{site.port}")
    found = read(f"{site.url}/feed", follow_links=True)
    assert site.asked == ["/feed"]
    assert "private address" in found.notes[0]


def test_dead_slow_and_huge_feeds_do_not_stop_the_others(site, ingest, monkeypatch):
    monkeypatch.setattr("kbuilder.sources.limits.FEED_BYTES", 5_000)
    site.pages.update({"/slow": None, "/huge": "x" * 6_000, "/good": as_feed()})
    site.pages["/loop"] = (302, {"Location": "/loop"}, b"")
    site.pages["/front"] = as_page()
    paths = ["gone?api_key=hidden", "slow", "huge", "loop", "front", "good"]
    report = ingest([f"{site.url}/{path}" for path in paths], timeout=1)
    assert report.new == 3
    for failure, cause in zip(
        report.failures,
        ["404", "--timeout", "download limit", "redirects", "not a feed"],
        strict=True,
    ):
        assert cause in failure
        assert "hidden" not in failure


def test_it_is_an_error_if_every_feed_fails(site, ingest):
    with pytest.raises(KBuilderError, match="404"):
        ingest(f"{site.url}/gone")


def entry(inner):
    return read(
        saved(
            '<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel><item>'
            f"<pubDate>14 May 2012</pubDate>{inner}</item></channel></rss>"
        )
    ).articles[0][:2]


PICTURE = (
    '<media:content medium="image" url="/1.jpg"><media:title>A quay</media:title>'
    "<media:description>A quay in Osby in 2009.</media:description></media:content>"
)
OWN = "<title>Ferry sinks</title><description>It sank.</description>"


def test_a_caption_is_not_the_text_unless_the_entry_is_a_video():
    assert entry(OWN + PICTURE) == entry(PICTURE + OWN) == ("Ferry sinks", "It sank.")
    assert entry(f"<title>A</title>{PICTURE}") == ("A", "")
    assert entry(f"<title>A</title>{PICTURE.replace('image', 'video')}")[1].startswith("A quay")


@pytest.mark.parametrize(
    ("description", "text"),
    [
        ('<a href="/1">Ferry sinks - again</a>&nbsp;&nbsp;<font>Osby Echo</font>', ""),
        (
            "<ol><li><a>Ferry sinks - again</a> Osby Echo</li><li><a>Dam fails</a> Mail</li></ol>",
            "",
        ),
        ("It sank, the Osby Echo heard.", "It sank, the Osby Echo heard."),
    ],
)
def test_an_aggregators_outlet_is_not_part_of_the_article(description, text):
    found = entry(
        '<title>Ferry sinks - again - Osby Echo</title><source url="https://echo.example">Osby Echo'
        f"</source><description><![CDATA[{description}]]></description>"
    )
    assert found == ("Ferry sinks - again", text)


def test_a_stray_byte_costs_its_entry_alone():
    found = read(saved(as_feed(ROWS * 3).encode().replace(b"Ash", b"\xe9sh", 1)))
    assert (len(found.articles), "--encoding" in found.rejected[0][1]) == (8, True)


@pytest.mark.parametrize(
    "url",
    [
        "https://m.example.org/news/slide.html",
        "https://amp.example.org/news/slide.html?amp_js_v=0.1",
        "https://example.org/amp/news/slide.html",
        "https://example.org/news/slide.amp.html",
        "https://example.org/news/slide.html/amp/",
        "https://example.org/news/slide.html?outputType=amp&m=1",
        "https://www.google.com/amp/s/www.example.org/news/slide.html",
        "https://example-org.cdn.ampproject.org/c/s/example.org/news/slide.html",
    ],
)
def test_the_amp_and_mobile_addresses_of_a_page_are_that_page(ingest, url):
    def feed(link):
        return saved(as_feed(ROWS[2:], "LINK").replace("LINK/0", escape(link)))

    ingest(
        [ROWS[2] | {"url": "example.org/news/slide.html", "text": "Ash.", "source": "example.org"}]
    )
    assert ingest(feed(url)).new == 0


@pytest.mark.parametrize("url", ["amp.com.au/news", "m.org/camp/amps", "example.org?m=201205"])
def test_an_address_that_only_looks_so_is_kept(url):
    assert canonical_url(url) == url
