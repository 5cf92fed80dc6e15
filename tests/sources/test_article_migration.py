"""Articles and tombstones of store format 1, whose hashes were of the values as they came."""

from datetime import date

import pytest
from sources.news import SLIDE, saved

from kbuilder.pipeline.format_1 import stage_from_format_1
from kbuilder.sources.identity.clues import read_fingerprint
from kbuilder.sources.identity.versions import digest
from kbuilder.sources.urls import bare_url
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, CLUE_COLUMNS, IDENTITY, RETRACTED

WRITTEN = ("url", "title", "published", "text", "source")
HOST = "https://example.org"
LOGIN = "https://ann:hush@example.org"


@pytest.fixture
def migrated(store):
    """Stores a row as format 1 did, as an article or as a tombstone, and migrates it."""

    def run(row, retracted=False):
        article = row | {"published": date.fromisoformat(row["date"]), "language": "en"}
        article |= {"extra": "{}", "digest": digest(article)}
        clues = read_fingerprint(row["id"], *map(article.get, WRITTEN), bare_url).clues
        article["id"] = row["id"] or "nameless"
        hashes = [{"id": article["id"], **dict(zip(CLUE_COLUMNS, clues, strict=True))}]
        changes = Changes()
        if retracted:
            changes.put(RETRACTED, RETRACTED.frame(hashes))
        else:
            changes.put(ARTICLE, ARTICLE.frame([article]))
            changes.put(IDENTITY, IDENTITY.frame(hashes))
        with store.writing():
            store.commit(changes)
            store.migrate(lambda changes: stage_from_format_1(store, changes))

    return run


@pytest.mark.parametrize(
    ("stored", "clean"),
    [
        (f"{LOGIN}/a?id=3", f"{HOST}/a?id=3"),
        (f"{LOGIN}/feed?zz=HUSH1234hush#one", f"{HOST}/feed#one"),
        (f"{HOST}/feed?api_key=hushhush#one", f"{HOST}/feed#one"),
        (f"{HOST}/a?story=Ab12Cd34Ef", f"{HOST}/a?story=Ab12Cd34Ef"),
    ],
)
def test_stored_secrets_go_and_the_article_is_still_known(migrated, ingest, store, stored, clean):
    headline = SLIDE | {"id": "c0ffee-81d2-4b", "text": ""}
    migrated(headline | {"url": stored})
    assert store.read(ARTICLE)["url"].to_list() == [clean]
    assert ingest([headline | {"url": clean}]).unchanged == 1
    assert ingest([headline | {"url": clean, "title": "Road shut"}]).updated == 1


@pytest.mark.parametrize("retracted", [False, True])
def test_a_row_of_placeholders_is_still_known(migrated, ingest, retracted):
    row = SLIDE | {"title": "Slide"} | dict.fromkeys(("id", "url", "text", "source"), "NA")
    migrated(row, retracted)
    report = ingest([row, row | {"title": "Choir"}])
    assert (report.new, report.unchanged, report.retracted) == (1, not retracted, retracted)


@pytest.mark.parametrize(
    "change",
    [{}, {"text": ""}, {"title": "Road shut"}, {"text": "New.", "id": "8"}],
    ids=str,
)
def test_a_tombstone_with_a_login_keeps_its_effect(migrated, ingest, change):
    migrated(SLIDE | {"url": f"{LOGIN}/a"}, retracted=True)
    assert ingest([SLIDE | {"url": f"{HOST}/a"} | change]).retracted == 1


BARE = {"id": "", "url": "", "title": "Ferry sinks", "text": "", "date": "2012-05-14", "source": ""}
CAPTIONED = "<p>A ferry sank.</p><figure><figcaption>A quay.</figcaption></figure><p>None died.</p>"
FEED = """<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel><item>
<title>Ferry sinks</title><pubDate>14 May 2012</pubDate><description>The ferry sank.</description>
<media:description>A quay.</media:description></item></channel></rss>"""
# What format 1 stored, and how the row differs from that
MENDED = {
    "mojibake": ({"title": "SÃ£o Pauloâ€™s ferry sinks"}, {}),
    "tags": ({"text": '<p class="x">A <a href="https://example.org/a/b/c">ferry</a>.</p>'}, {}),
    "wrapping": ({"text": "The ferry sank off the coast of the\nisland on Monday."}, {}),
    "caption": ({"text": "A ferry sank.\n\nA quay.\n\nNone died."}, {"text": CAPTIONED}),
    "century": ({"date": "2063-11-22"}, {"date": "22/11/63"}),
    "mobile": ({"url": "https://m.example.org/7/amp", "source": "m.example.org"}, {}),
    "both": ({"title": "SÃ£o", "url": "https://m.example.org/7", "source": "m.example.org"}, {}),
    "GDELT": ({"title": "Ferry sinks , 1 , 800 saved"}, {"seendate": "20120514T060000Z"}),
    "Event Registry": ({}, {"dateTimePub": "2012-05-12T10:00:00Z"}),
    "feed": ({"text": "A quay."}, FEED),
}


@pytest.mark.parametrize("retracted", [False, True])
@pytest.mark.parametrize("case", MENDED)
def test_a_row_that_is_now_mended_is_still_known(migrated, ingest, store, case, retracted):
    stored, written = MENDED[case]
    migrated(BARE | stored, retracted)
    source = saved(written) if isinstance(written, str) else [BARE | stored | written]
    report = ingest(source)
    assert (report.new, report.retracted) == (0, retracted)
    report = ingest(source)
    assert (report.unchanged, report.retracted) == (not retracted, retracted)


@pytest.mark.parametrize("retracted", [False, True])
def test_a_row_that_was_stored_garbled_is_known_in_its_encoding(migrated, ingest, retracted):
    migrated(BARE | {"title": "Паром".encode("cp1251").decode("cp1252")}, retracted)
    report = ingest(saved("title,date\nПаром,2012-05-14".encode("cp1251")), encoding="cp1251")
    assert (report.updated, report.retracted) == (not retracted, retracted)


@pytest.mark.parametrize("retracted", [False, True])
def test_a_row_that_had_swallowed_another_is_still_known(migrated, ingest, retracted):
    text = "It sank.\n2012-05-15\tDam fails\tIt fell."
    migrated(BARE | {"text": text}, retracted)
    report = ingest(saved(f'date\ttitle\ttext\n2012-05-14\tFerry sinks\t"{text}"'))
    assert (report.new, report.updated, report.retracted) == (1, not retracted, retracted)


def test_the_mobile_site_stays_retracted(ingest, retract):
    ingest([SLIDE])
    retract([], "m.example.org")
    assert ingest([BARE | {"source": "m.example.org"}]).retracted == 1
