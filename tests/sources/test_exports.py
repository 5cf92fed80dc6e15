"""Archives, APIs and blogs: what holds for all of their exports, and then for each."""

import json
import random
import zipfile
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sources import exports
from sources.exports import OUTLET, WRITERS, as_factiva, as_word, uni_cover, uni_paragraphs
from sources.news import EXPECTED, ROWS, as_csv, read, saved

from kbuilder.errors import KBuilderError

WORDS = st.sampled_from(
    [
        "ferry",
        "Léogâne",
        "“sank”",
        "AT&T",
        "1 < 2",
        "Port-au-Prince",
        "2010",
        "Body",
        "€5m",
        "May 5,",
    ]
)
SENTENCES = st.lists(WORDS, min_size=1, max_size=30).map(lambda words: f"The {' '.join(words)}.")
ARTICLES = st.fixed_dictionaries(
    {
        "title": SENTENCES,
        "text": st.lists(SENTENCES, min_size=1, max_size=3).map("\n\n".join),
        "date": st.dates(date(1975, 1, 1), date(2025, 1, 1)).map(str),
    }
)


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=st.lists(ARTICLES, min_size=1, max_size=3))
def test_any_articles_read_back_with_nothing_added(kind, rows):
    write, source = WRITERS[kind]
    found = read(saved(write(rows)))
    assert found.articles == [(row["title"], row["text"], row["date"]) for row in rows]
    assert {draft.source for draft in found.drafts} == {source}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", sorted(WRITERS.keys() - {"Nexis Uni"}))
def test_as_windows_saves_it(kind, encoding):
    content = "\n" + WRITERS[kind][0](ROWS[:2])
    assert read(saved(content.replace("\n", "\r\n").encode(encoding))).articles == EXPECTED[:2]


def damaged(content, chance):
    start, end = sorted(chance.randrange(len(content)) for _ in range(2))
    return chance.choice(
        [
            content[:end],
            content[:start] + content[end:],
            content[:end] + content[start:],
            content[:start] + chance.randbytes(3) + content[start + 3 :],
        ]
    )


@pytest.mark.parametrize("kind", WRITERS)
def test_damage_gives_articles_or_a_message_of_one_line(kind):
    content, chance, outcomes = WRITERS[kind][0](ROWS), random.Random(kind), set()
    content = content if isinstance(content, bytes) else content.encode()
    for _ in range(40):
        try:
            outcomes.add(read(saved(damaged(content, chance))).articles == EXPECTED)
        except KBuilderError as error:
            outcomes.add(False)
            assert "\n" not in str(error)
    assert False in outcomes


@pytest.mark.parametrize("kind", ["Nexis text", "Nexis page", "Factiva", "Factiva with codes"])
def test_an_article_that_is_cut_short_is_not_stored(kind):
    content = WRITERS[kind][0](ROWS[:2])
    found = read(saved(content[: content.index("rose to")]))
    assert (found.articles, "ends in the middle" in found.rejected[0][1]) == (EXPECTED[:1], True)


def test_two_editions_are_two_articles_however_often_they_are_ingested(ingest):
    path = saved(as_word(uni_paragraphs(ROWS[:1]) + uni_paragraphs(ROWS[:1], "FIRST EDITION")))
    assert (ingest(path).new, ingest(path).unchanged) == (2, 2)


def test_nexis_uni_in_german_and_with_documents_that_lack_a_day():
    german = ["1. Mai 2010 war nass", "Bote", "3. Mai 2010 Montag", "Länge: 2 Wörter", "Body"]
    german += ["Es regnete.", "Notes", "Viel.", "Ende des Dokuments"]
    monthly = ["Tides", "Sea Monthly", "March 2010", "Length: 1 word", "Body", "End of Document"]
    found = read(saved(as_word([*german, *monthly, "An error occurred.", "End of Document"])))
    assert found.articles == [
        ("1. Mai 2010 war nass", "Es regnete.\n\nNotes\n\nViel.", "2010-05-03")
    ]
    assert [line for line, _ in found.rejected] == [2, 3]


def test_nexis_uni_as_text_and_as_one_document_without_its_last_line():
    assert read(saved("\n".join(uni_paragraphs(ROWS)))).articles == EXPECTED
    assert read(saved(as_word(uni_paragraphs(ROWS[:1])[:-1]))).articles == EXPECTED[:1]


def test_a_single_nexis_document_has_no_count_and_may_have_no_headline():
    paragraphs = [OUTLET, "May 3, 2010", "LENGTH: 9 words", "OSBY: It rained.", "SUBJECT: Rain"]
    paragraphs += ["So the mayor wrote.", "LOAD-DATE: May 4, 2010"]
    text = "OSBY: It rained.\n\nSUBJECT: Rain\n\nSo the mayor wrote."
    assert read(saved("\n\n".join(paragraphs))).articles == [("", text, "2010-05-03")]


def test_a_table_that_holds_nexis_documents_is_a_table():
    rows = [ROWS[0] | {"text": "One.\n1 of 2 DOCUMENTS\nLOAD-DATE: May 4, 2010"}]
    assert read(saved(as_csv(rows), "news.txt")).articles[0][0] == ROWS[0]["title"]


def test_of_the_text_and_word_files_in_a_folder_only_exports_are_read():
    saved("What these files are", "news/README.txt")
    saved(exports.as_nexis_text(ROWS[:1]).encode("utf-16"), "news/a.TXT")
    with zipfile.ZipFile("news/b.zip", "w") as archive:
        archive.writestr("Files (2).DOCX", exports.as_nexis_uni(ROWS[1:]))
        archive.writestr("Files (2)_doclist.DOCX", as_word(uni_cover(ROWS)))
    assert read("news").articles == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_word(["Notes of May 3, 2010"]), "no Nexis documents"),
        (exports.factiva_page(""), "Article Format"),
        ("{\\rtf1 Ferry}", "DOCX"),
    ],
    ids=range(3),
)
def test_what_is_no_export_is_refused(content, message):
    with pytest.raises(KBuilderError, match=message):
        read(saved(content))


def test_factiva_in_another_language_and_two_pages_joined():
    page = as_factiva(ROWS[:2], dated="{0.year} 年 {0.month} 月 {0.day} 日", words="9 字")
    assert read(saved(page + as_factiva(ROWS[:1]))).articles == [*EXPECTED[:2], EXPECTED[0]]


def test_factivas_list_of_headlines():
    row = (
        '<table><tr class="headline" data-accno="ECHO1"><td><b class="enHeadline">Ferry sinks</b>'
        '<div class="leadFields"><a>Echo, The</a>, 09:00, 3 May 2010, 9 words</div>'
        '<div class="snippet">It sank.</div></td></tr></table>'
    )
    found = read(saved(exports.factiva_page(row)))
    assert found.articles == [("Ferry sinks", "It sank.", "2010-05-03")]
    assert found.drafts[0].source == "Echo, The"


def test_wordpress_gives_published_posts_and_nothing_private():
    hidden = [{"kind": "page"}, {"kind": "attachment"}, {"password": "hush"}]
    hidden += [{"status": status} for status in ("draft", "private", "future", "trash")]
    others = "".join(exports.post(ROWS[2], **change) for change in hidden)
    found = read(saved(exports.as_wordpress(ROWS[:1], others).replace("Sea", "Sea\x03")))
    assert (found.articles, found.rejected) == (EXPECTED[:1], [])
    assert found.drafts[0].extra == {"author": "ada", "categories": ["Sea "]}
    assert "passed over 7" in found.notes[0]


@pytest.mark.parametrize(
    "row",
    [
        {"post_title": "A", "post_date": "2010-01-13", "post_type": "post", "post_status": "%s"},
        {"Title": "A", "Date": "2010-01-13", "Post Type": "post", "Status": "%s", "Permalink": ""},
        {"title": {"rendered": "A"}, "date": "2010-01-13", "date_gmt": "", "slug": "a"}
        | {"type": "post", "status": "%s"},
    ],
)
def test_wordpress_as_a_table(row):
    lines = [json.dumps(row) % status for status in ("draft", "publish")]
    assert read(saved("\n".join(lines))).articles == [("A", "", "2010-01-13")]


@pytest.mark.parametrize("streamed", [False, True])
def test_each_answer_of_event_registry(streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr("kbuilder.sources.json_records._WHOLE_CHARACTERS", 10)
    records = exports.event_registry_records(ROWS)
    for answer in [
        {"articles": {"page": 1, "results": records}},
        {"eng-17": {"articles": {"results": records}}},
        {"recentActivityArticles": {"activity": records}},
        {record["uri"]: {"info": record} for record in records},
    ]:
        assert read(saved(json.dumps(answer, indent=1))).articles == EXPECTED


def test_one_item_of_the_guardian():
    single = {"response": {"status": "ok", "content": exports.guardian_records(ROWS)[0]}}
    assert read(saved(json.dumps(single, indent=1))).articles == EXPECTED[:1]


@pytest.mark.parametrize("records", [exports.event_registry_records, exports.guardian_records])
@pytest.mark.parametrize("separator", [".", "_"])
def test_an_apis_records_as_a_flat_table(records, separator):
    pd.json_normalize(records(ROWS), sep=separator).to_csv("news.csv")
    found = read(Path("news.csv"))
    assert (found.articles, found.drafts[0].source) == (EXPECTED, OUTLET)


def test_the_guardians_body_is_stored_once_and_a_named_column_still_wins():
    [record] = exports.guardian_records(ROWS[:1])
    record["fields"] |= {"body": "<p>Twice.</p>", "trailText": "Short.", "byline": "Ada"}
    assert "Twice" not in str(read([record]).drafts[0].extra)
    assert read([record], columns={"text": "fields.trailText"}).articles[0][1] == "Short."


@pytest.mark.parametrize(
    "title",
    [
        "U.S.-led force lands 1,800 in Guinea-Bissau: why now?",
        "Oil up 4.5% (to $90) on 9/11; pro-Iranian rally ends",
        "Voices from the island - Is the ferry safe?",
        "Aid reaches Port-au-Prince - BBC News",
    ],
)
def test_gdelts_spaces_are_undone_and_only_in_its_tables(title):
    spaced = " ".join("".join(f" {c} " if c in ".,-:?%()$/;" else c for c in title).split())
    day = "20100113T060000Z"
    for row in [{"seendate": day}, {"URL": "", "MobileURL": "", "Date": day}]:
        assert read([row | {"Title": spaced}]).articles[0][0] == title
    assert read([{"date": day, "title": spaced}]).articles[0][0] == spaced
