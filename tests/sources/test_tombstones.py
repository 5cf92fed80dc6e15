"""A retracted article stays out when it changes a little, and keeps no other article out."""

import pytest
from sources.news import NOTICE, SENTENCES, SLIDE

from kbuilder.store.schema import ARTICLE, RETRACTED

FULL = SLIDE["text"]
TITLE = {"title": "Landslide blocks the coast road at Tarvik"}
TEXT = {"text": FULL.replace("two drivers", "three people").replace("Monday", "Sunday night")}
URL = {"url": "https://example.org/amp/landslide-tarvik-2"}
COMEBACKS = {
    "title and text": TITLE | TEXT,
    "title and url": TITLE | URL,
    "text and url": TEXT | URL,
    "all three": TITLE | TEXT | URL,
    "without a url": TITLE | TEXT | {"url": ""},
    "without a source": TITLE | TEXT | URL | {"source": ""},
    "without a title": TEXT | URL | {"title": ""},
    "retitled wholly": TEXT | URL | {"title": "Osby hospital treats drivers"},
    "with a footer": TITLE | URL | {"text": f"{FULL} {NOTICE}"},
    "as a teaser": TITLE | URL | {"text": " ".join(SENTENCES[:2])},
    "behind a paywall": URL | {"title": f"{SLIDE['title']} (updated)", "text": NOTICE},
    "as a headline": URL | {"title": f"UPDATE: {SLIDE['title']}", "text": ""},
    "a day later": TITLE | URL | {"text": FULL.replace("forty", "fifty"), "date": "2012-05-15"},
    "a year later": TITLE | URL | {"date": "2013-05-15"},
}
OTHERS = {
    "a follow-up": URL
    | {
        "title": "Coast road near Tarvik reopens after landslide",
        "text": "Cars are using the coast road near Tarvik again, now that the landslide is clear.",
    },
    "the same template": {
        "url": "",
        "title": SLIDE["title"].replace("Tarvik", "Melby"),
        "text": FULL.replace("Tarvik", "Melby"),
    },
    "its page, reused": {"title": "Choir wins", "text": "A choir won.", "date": "2012-05-15"},
    "another source": {"source": "Herald"},
}


@pytest.mark.parametrize("change", COMEBACKS.values(), ids=COMEBACKS)
def test_a_changed_article_returns_only_with_restore(ingest, retract, change):
    ingest([SLIDE])
    retract(["7"])
    changed = SLIDE | {"id": "8"} | change
    assert ingest([changed]).retracted == 1
    assert ingest([changed], restore=True).new == 1
    assert ingest([changed]).unchanged == 1


def test_many_changed_copies_in_one_file_all_stay_out(ingest, retract):
    ingest([SLIDE])
    retract(["7"])
    rows = [SLIDE | {"id": name} | change for name, change in COMEBACKS.items()]
    assert ingest(rows).retracted == len(rows)


def test_a_mobile_site_is_the_same_publisher(ingest, retract):
    ingest([SLIDE | {"source": "example.org"}])
    retract(["7"])
    assert ingest([SLIDE | URL | {"source": "m.example.org"}]).retracted == 1


@pytest.mark.parametrize("change", OTHERS.values(), ids=OTHERS)
def test_other_articles_are_let_in(ingest, retract, change):
    ingest([SLIDE])
    retract(["7"])
    assert ingest([SLIDE | {"id": "8" if "date" not in change else "7"} | change]).new == 1


@pytest.mark.parametrize("text", ["", NOTICE, "{title}. " + FULL])
def test_a_shared_notice_or_footer_keeps_nothing_out(ingest, retract, text):
    first, second = (
        {"id": 1, "title": title, "text": text.format(title=title), "date": SLIDE["date"]}
        for title in ("Fire damages Melby school", "Storm floods Osby cellars")
    )
    ingest([first])
    retract(["1"])
    assert ingest([second]).new == 1


def test_untitled_items_are_told_apart_by_their_names(ingest, retract):
    item = {"id": 1, "text": SENTENCES[0], "date": SLIDE["date"]}
    ingest([item])
    retract(["1"])
    assert ingest([item | {"text": SENTENCES[0].replace("three", "four")}]).retracted == 1
    assert ingest([item | {"text": SENTENCES[0].replace("Tarvik", "Melby")}]).new == 1


def test_a_stored_look_alike_is_still_corrected(ingest, retract, store):
    twin = SLIDE | TITLE | URL | {"id": "8"}
    ingest([SLIDE, twin])
    retract(["7"])
    assert ingest([twin | TEXT]).updated == 1
    assert store.read(ARTICLE)["id"].to_list() == ["8"]


def test_a_tombstone_has_no_word_of_its_article(ingest, retract, store):
    ingest([SLIDE])
    retract(["7"])
    kept = str(store.read(RETRACTED).rows()).casefold()
    assert not [word for word in ("lands", "tarvi", "gazette", "example") if word in kept]
