"""Feeds that are polled again and again, from servers on loopback."""

import sys
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from sources.exports import as_json_feed
from sources.news import EXPECTED, ROWS, as_feed, read

from kbuilder.cli import main
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.maintenance import reset
from kbuilder.store.schema import ARTICLE, NOTE

MODIFIED = "Mon, 14 May 2012 10:00:00 GMT"


def page(numbers, older="", rel="next"):
    entries = "".join(
        f"<entry><id>tag:example.org,2010:story-{n}x</id><title>Report {n}</title>"
        "<updated>2010-01-13T10:00:00Z</updated></entry>"
        for n in numbers
    )
    link = older and f'<link rel="{rel}" href="{older.replace("&", "&amp;")}"/>'
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{link}{entries}</feed>'


def conditional(body, header="ETag", value='W/"1"'):
    condition = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}[header]
    return lambda asked: (
        (304, {}, b"") if asked[condition] == value else (200, {header: value}, body)
    )


@pytest.fixture
def waits(monkeypatch):
    waited = []
    clock = SimpleNamespace(sleep=waited.append, monotonic=time.monotonic, time=time.time)
    monkeypatch.setattr("kbuilder.sources.download.time", clock)
    return waited


@pytest.mark.parametrize(
    ("charset", "declared", "sent"),
    [
        ("windows-1251", "UTF-8", "cp1251"),
        ("koi8-r", "windows-1251", "koi8-r"),
        ("utf-8", "windows-1251", "utf-8"),
        ("utf-8", "windows-1251", "cp1251"),
        ("ISO-8859-1", "UTF-8", "utf-8"),
        ("no-such", "UTF-8", "utf-16"),
    ],
)
def test_the_charset_of_the_response(site, charset, declared, sent):
    feed = as_feed([ROWS[2] | {"title": "Паром затонул"}]).replace("UTF-8", declared)
    site.pages["/"] = (200, {"Content-Type": f"text/xml; charset={charset}"}, feed.encode(sent))
    assert read(f"{site.url}/").articles[0][0] == "Паром затонул"


@pytest.mark.parametrize("validator", [("ETag", '"1"'), ("Last-Modified", MODIFIED)])
def test_an_unchanged_feed_is_not_sent_again_until_a_reset(site, ingest, store, validator):
    site.pages["/?key=HUSH77aa88"] = conditional(as_feed(), *validator)
    url = f"http://ann:hushhush@127.0.0.1:{site.port}/?key=HUSH77aa88"
    assert ingest(url).new == 3
    again = ingest(url)
    assert (again.unchanged, again.failures, "not changed" in again.notes[0]) == (0, [], True)
    assert not any(word in str(store.read(NOTE).rows()).lower() for word in ("hush", "127.0"))
    assert ingest(url, timezone="Asia/Tokyo").unchanged == ingest(url, restore=True).unchanged == 3
    reset(store)
    assert ingest(url).new == 3


def test_feeds_that_differ_only_by_their_key_have_their_own_validators(site, ingest):
    for number in (1, 2):
        site.pages[f"/?key=secret{number}"] = conditional(page([number]))
    assert sum(ingest(f"{site.url}/?key=secret{number}").new for number in (1, 2)) == 2


def test_an_ingest_that_fails_keeps_no_validator(site, ingest, store, monkeypatch):
    site.pages["/"] = conditional(as_feed())
    monkeypatch.setattr("kbuilder.pipeline.articles.writing.BATCH_ARTICLES", 2)
    commit = store.commit

    def only_once(changes):
        if store.count(ARTICLE):
            raise KBuilderError("The disk is full.")
        commit(changes)

    with monkeypatch.context() as patch, pytest.raises(KBuilderError, match="disk"):
        patch.setattr(store, "commit", only_once)
        ingest(f"{site.url}/")
    assert ingest(f"{site.url}/").new == 1


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_when_it_says(site, waits, status):
    later = formatdate(time.time() + 30, usegmt=True)
    answers = [(status, {"Retry-After": after}, b"") for after in ("2", later)] + [as_feed()]
    site.pages["/"] = lambda asked: answers.pop(0)
    assert read(f"{site.url}/").articles == EXPECTED
    assert waits == [2, pytest.approx(20, abs=11)]


@pytest.mark.parametrize(("after", "asked"), [("3600", 1), ("40", 2), ("0", 4), ("soon", 1)])
def test_the_waiting_is_bounded(site, waits, after, asked):
    site.pages["/"] = (429, {"Retry-After": after}, b"")
    with pytest.raises(KBuilderError, match="429"):
        read(f"{site.url}/")
    assert len(site.asked) == asked


@pytest.mark.parametrize("rel", ["next", "prev-archive"])
def test_older_pages_are_read_back_to_the_last_poll(site, ingest, rel):
    def publish(*pages):
        site.asked.clear()
        for at, numbers in enumerate(pages):
            site.pages[f"/{at}"] = page(["pinned", *numbers], str((at + 1) % len(pages)), rel)

    publish([4, 3], [2, 1])
    assert ingest(f"{site.url}/0").new == 5
    publish([8, 7], [6, 5], [4, 3], [2, 1])
    assert (ingest(f"{site.url}/0").new, site.asked) == (4, ["/0", "/1", "/2"])


def test_a_json_feed_has_pages_too(site):
    site.pages["/a"] = as_json_feed(ROWS[:1], next_url=f"{site.url}/b")
    site.pages["/b"] = as_json_feed(ROWS[1:])
    assert read(f"{site.url}/a").articles == EXPECTED


def test_a_failed_page_loses_nothing_and_is_tried_at_the_next_poll(site, ingest):
    site.pages["/new"] = conditional(page([2], "old"))
    report = ingest(f"{site.url}/new")
    assert (report.new, "404" in report.failures[0]) == (1, True)
    site.pages["/old"] = page([1])
    assert ingest(f"{site.url}/new").new == 1


def test_endless_pages_end(site, monkeypatch):
    monkeypatch.setattr("kbuilder.sources.limits.FEED_PAGES", 3)
    site.pages.update({f"/{n}": page([n], str(n + 1)) for n in range(9)})
    found = read(f"{site.url}/0")
    assert (len(found.articles), "stopped after 3 pages" in found.notes[0]) == (3, True)


def test_the_login_and_keys_stay_with_their_origin(site, other_site, tmp_path):
    (tmp_path / "local.xml").write_text(page([4]))
    site.pages["/1?key=HUSH77aa88"] = page([1], f"{site.url}/2?key=HUSH77aa88")
    elsewhere = f"http://ann:hush@127.0.0.1:{other_site.port}/3?k=HUSH77aa88&p=3"
    site.pages["/2?key=HUSH77aa88"] = page([2], elsewhere)
    other_site.pages["/3?p=3"] = page([3], (tmp_path / "local.xml").as_uri())
    found = read(f"http://ann:hush@127.0.0.1:{site.port}/1?key=HUSH77aa88")
    assert len(found.articles) == 3
    assert [bool(asked["Authorization"]) for asked in site.heard + other_site.heard] == [1, 1, 0]


@pytest.mark.parametrize("command", ["ingest", "build"])
def test_one_failure_shows_in_the_exit_status_and_loses_no_other(
    site, monkeypatch, capsys, command
):
    site.pages["/good"] = as_feed()
    monkeypatch.setattr(sys, "argv", ["kbuilder", command, f"{site.url}/gone", f"{site.url}/good"])
    with pytest.raises(SystemExit) as ended:
        main()
    said = "".join(capsys.readouterr())
    assert (ended.value.code or 0, "404" in said, "3 new" in said) == (
        int(command == "ingest"),
        True,
        True,
    )
    assert ("Full build" in said) == (command == "build")
