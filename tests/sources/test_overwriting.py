"""No article is replaced by another, and no text by a stub."""

from itertools import permutations

import pytest
from sources.news import NOTICE, SENTENCES, SLIDE

from kbuilder.store.schema import ARTICLE, IDENTITY

TITLES = ["Choir wins medal", "Harbour dredging begins", "Otters return upriver"]
TEXTS = ["The choir took a medal.", "Dredging began in the harbour.", "Otters are back upriver."]
FULL = SLIDE["text"]
LONG_NOTICE = " ".join(f"{NOTICE} Offer {number} renews monthly." for number in range(9))


def column(store, name):
    return sorted(store.read(ARTICLE)[name])


@pytest.mark.parametrize("same_day", [True, False], ids=["one day", "three days"])
@pytest.mark.parametrize("batching", ["one file", "three files", "three ingests"])
@pytest.mark.parametrize(
    "common",
    [
        {"text": "NA", "url": "NA", "id": "NA"},
        {"text": "not available", "url": "unknown", "id": "unknown"},
        {"text": NOTICE, "id": "1"},
        {"text": LONG_NOTICE, "id": "row-1"},
        {"text": NOTICE, "url": "https://example.org/members/sign-in?from=2"},
        {"url": "https://example.org/", "id": "1"},
        {"url": "https://example.org/en/index.html", "id": "https://example.org/en/index.html"},
        {"url": "https://example.org/local", "id": "1"},
        {"url": "https://example.org/local", "id": "https://example.org/local"},
    ],
    ids=lambda common: " ".join(value[:25] for value in common.values()),
)
def test_what_different_articles_have_in_common_is_no_clue(
    ingest, store, common, batching, same_day
):
    rows = [
        {"title": title, "text": text, "date": f"2012-05-1{1 if same_day else day}", **common}
        for day, (title, text) in enumerate(zip(TITLES, TEXTS, strict=True))
    ]
    files = [[row] for row in rows]
    runs = {"one file": [rows], "three files": [files], "three ingests": files}[batching]
    assert sum(ingest(run).new for run in runs) == 3
    assert ingest(rows).unchanged == 3
    assert column(store, "title") == TITLES


def test_look_alike_entries_under_one_link_stay_apart(ingest):
    link = dict.fromkeys(("id", "url"), "https://example.org/roads") | {"date": "2012-05-14"}
    rows = [{"title": f"Road shut at {town}", "text": f"Avoid {town}."} for town in ("Osby", "Ulv")]
    assert ingest([link | row for row in rows]).new == 2


def test_a_placeholder_is_stored_as_empty(ingest, store):
    ingest([SLIDE | dict.fromkeys(("id", "text", "url", "source"), "NA")])
    assert store.read(ARTICLE, ["text", "url", "source"]).rows() == [("", "", "")]
    assert column(store, "id") != ["NA"]


def test_a_row_number_says_nothing_where_title_and_day_differ(ingest):
    ingest([SLIDE])
    assert ingest([SLIDE | {"title": "Road", "text": "Open.", "date": "2012-06-01"}]).new == 1


def test_a_key_and_a_url_follow_an_article_through_any_change(ingest):
    first = SLIDE | {"id": "c0ffee-81d2-4b"}
    ingest([first])
    later = {"title": "Barge feeds villages", "text": FULL[90:], "date": "2012-05-15"}
    assert ingest([first | later]).updated == 1


@pytest.mark.parametrize("texts", [TEXTS[:2], [NOTICE, NOTICE]], ids=["texts", "notices"])
def test_a_daily_column_keeps_every_day(ingest, texts):
    column = {"id": 1, "title": "Morning briefing", "url": "example.org/briefing"}
    days = [column | {"text": text, "date": f"2012-05-1{day}"} for day, text in enumerate(texts)]
    assert [ingest([row]).new for row in days] == [1, 1]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_a_text_that_was_seen_shared_stays_no_clue(ingest, store, order):
    # This notice happens to bear out the titles.
    rows = [
        {"id": 1, "title": f"{who} sign plan", "text": NOTICE, "date": f"2012-05-1{day}"}
        for day, who in enumerate(["Nurses", "Farmers", "Pilots"])
    ]
    assert [ingest([rows[number]]).new for number in order] == [1, 1, 1]
    assert ingest([rows[0] | {"title": "Members choose plan"}]).new == 1


def test_the_articles_under_a_known_notice_are_not_read_again(ingest, store, monkeypatch):
    rows = [{"title": f"Part {n}", "text": NOTICE, "date": f"2012-05-{n}"} for n in range(10, 30)]
    ingest(rows[1:])
    read, found = store.read, []

    def counting(table, *arguments, **keywords):
        frame = read(table, *arguments, **keywords)
        found.extend([table] * frame.height)
        return frame

    monkeypatch.setattr(store, "read", counting)
    assert ingest(rows[:1]).new == 1
    assert IDENTITY not in found


STUBS = {
    "notice": {"text": NOTICE},
    "notice under its own title": {"text": NOTICE, "title": "Members only"},
    "long notice": {"text": LONG_NOTICE},
    "notice after the title": {"text": f"{SLIDE['title']} {LONG_NOTICE}"},
    "error page": {"text": "The page was not found. It may have been moved or deleted."},
    "error in another language": {"text": "Dieser Inhalt ist nur für Abonnenten verfügbar."},
    "lead": {"text": SENTENCES[0]},
    "opening and notice": {"text": " ".join([*SENTENCES[:2], NOTICE])},
    "ellipsis": {"text": FULL[:380] + "…"},
    "ellipsis and appeal": {"text": FULL[:352] + "... Log in to see more."},
    "cut off": {"text": FULL[:380]},
    "summary": {"text": "", "summary": " ".join(SENTENCES[:4])},
}
CORRECTIONS = {
    "a number": FULL.replace("two drivers", "three drivers"),
    "a sentence less": FULL.replace(SENTENCES[2], ""),
    "the end less": " ".join(SENTENCES[:4]),
    "a note for the end": " ".join([*SENTENCES[:3], "Correction: no tunnel was promised."]),
    "more": f"{FULL} Schools stay shut.",
    "another text": (
        "A choir from Ulv won gold at the national festival on Sunday. Its conductor thanked the "
        "parents who had paid for the journey, and said that rehearsals resume in August."
    ),
    "rewritten": (
        "Tarvik's coast road will be closed until June, surveyors announced on seeing the whole "
        "landslide from above. Nobody was hurt, contrary to first accounts. A detour over Ulv "
        "Pass adds an hour for lorries, and is unfit for buses while snow lies there."
    ),
}


@pytest.mark.parametrize("stub", STUBS.values(), ids=STUBS)
def test_a_stub_never_replaces_the_full_text(ingest, store, stub):
    ingest([SLIDE])
    assert ingest([SLIDE | stub]).unchanged == 1
    assert ingest([[SLIDE], [SLIDE | stub]]).unchanged == 2
    assert store.read(ARTICLE, ["title", "text"]).rows() == [(SLIDE["title"], FULL)]


@pytest.mark.parametrize("stub", STUBS.values(), ids=STUBS)
def test_the_full_text_replaces_a_stub(ingest, store, stub):
    ingest([[SLIDE | stub], [SLIDE]])
    assert column(store, "text") == [FULL]


@pytest.mark.parametrize("text", CORRECTIONS.values(), ids=CORRECTIONS)
def test_a_correction_replaces_the_text(ingest, store, text):
    ingest([SLIDE])
    assert ingest([SLIDE | {"text": text}]).updated == 1
    assert column(store, "text") == [text]


def test_a_corrected_summary_replaces_a_summary(ingest):
    entry = SLIDE | {"text": "", "summary": SENTENCES[0]}
    ingest([entry])
    assert ingest([entry | {"summary": SENTENCES[0].replace("heavy ", "")}]).updated == 1


def test_a_front_page_does_not_replace_an_articles_url(ingest):
    ingest([SLIDE])
    assert ingest([SLIDE | {"url": "https://example.org/"}]).unchanged == 1
