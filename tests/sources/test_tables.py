import bz2
import gzip
import io
import json
import lzma
import zipfile
from datetime import date, datetime

import polars as pl
import pytest
from sources.news import EXPECTED, ROWS, as_csv, as_feed, as_json_lines, as_workbook, read, saved

from kbuilder.errors import KBuilderError
from kbuilder.sources.tables import read_table

TEXTS = {
    "csv": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tsv": as_csv(delimiter="\t"),
    "titled csv": "News export\nMade on Monday, by the desk\n\n" + as_csv() + ",,\n\n",
    "jsonl": as_json_lines(),
    "json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "feed": as_feed(),
}
SAVINGS = {
    "plain": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", TEXTS)
def test_however_a_file_is_saved_it_reads_as_the_clean_one(kind, saving):
    found = read(saved(SAVINGS[saving](TEXTS[kind])))
    assert (found.articles, found.rejected) == (EXPECTED, [])


def test_a_workbook_with_notes_a_title_blank_rows_and_three_kinds_of_date():
    days = [date(2010, 1, 13), 40212, "15 April 2010"]
    rows = [[None, row["title"], row["text"], day] for row, day in zip(ROWS, days, strict=True)]
    table = [["Clippings"], [], [None, "Headline", "BODY", "Publish Date"], rows[0], [], *rows[1:]]
    assert read(saved(as_workbook(Notes=[["Read me"]], News=table))).articles == EXPECTED


def test_every_news_sheet_is_read_unless_one_is_named():
    sheets = {name: [["title", "date"], [name, "2010-01-13"]] for name in ("January", "February")}
    path = saved(as_workbook(**sheets))
    assert [title for title, *_ in read(path).articles] == ["January", "February"]
    assert [title for title, *_ in read(path, sheet="february").articles] == ["February"]
    with pytest.raises(KBuilderError, match=r"no sheet 'May'.*January, February"):
        read(path, sheet="May")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_parquet_keeps_the_day_of_its_time_zone(pack):
    evening = (pl.col("date") + " 23:30").str.to_datetime(time_unit="ns")
    table = pl.DataFrame(ROWS).with_columns(evening.dt.replace_time_zone("America/New_York"))
    table.write_parquet(content := io.BytesIO())
    assert read(saved(pack(content.getvalue()))).articles == EXPECTED


@pytest.mark.parametrize("write", [as_csv, as_json_lines, as_feed])
def test_a_very_long_cell_is_kept_whole(write):
    text = " ".join(f"word{number}" for number in range(30_000))
    assert read(saved(write([{**ROWS[0], "text": text}]))).articles[0][1] == text


def test_windows_1252_is_found_however_late_its_first_accent_comes():
    rows = [{**ROWS[2], "text": "x " * 100_000}, *ROWS]
    assert read(saved(as_csv(rows).encode("cp1252"))).articles[1:] == EXPECTED


def test_one_stray_byte_costs_its_row_and_garbles_no_other():
    found = read(saved(as_csv(ROWS * 5).encode() + b"Caf\xe9 opens,,2010-05-01\n"))
    assert found.articles == EXPECTED * 5
    assert "encoding" in found.rejected[0][1]


def test_another_encoding_can_be_named():
    path = saved("title,date\nЗемлетрясение,2010-01-13\n".encode("cp1251"))
    assert read(path, encoding="cp1251").articles[0][0] == "Землетрясение"


def test_bad_csv_rows_are_rejected_by_line_and_the_rest_are_kept():
    lines = [
        "title,text,date",
        '"Two\nlines",a,2010-01-01',
        '"Never closed,b,2010-01-02',
        "Plain,c,2010-01-03",
        "Comma, unquoted,d,2010-01-04",
        '"Quoted" at first,e,2010-01-05',
        "Undated,f,",
        ",,2010-01-06",
    ]
    found = read(saved("\n".join(lines)))
    assert [title for title, *_ in found.articles] == ["Two lines", "Plain", '"Quoted" at first']
    assert [line for line, _ in found.rejected] == [4, 6, 8, 9]
    for (_, reason), cause in zip(
        found.rejected, ["quotation", "4 cells", "no date", "neither"], strict=True
    ):
        assert cause in reason


def test_bad_json_lines_are_rejected_by_line_even_the_first():
    found = read(saved('{"title": "cut\n' + as_json_lines() + "17\n"))
    assert found.articles == EXPECTED
    assert [line for line, _ in found.rejected] == [1, 5]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "document", [ROWS, {"status": "ok", "articles": ROWS}, {"response": {"docs": ROWS}}]
)
def test_an_answer_of_an_api_is_unwrapped(document, streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr("kbuilder.sources.json_records._WHOLE_CHARACTERS", 10)
    assert read(saved(json.dumps(document, indent=1))).articles == EXPECTED


def test_newsapi_fields():
    record = {
        "source": {"id": "gazette", "name": "The Gazette"},
        "author": float("nan"),
        "title": "Dam &amp; bridge fail",
        "description": "Two towns are cut off.",
        "content": "Floods broke the dam on… [+2100 chars]",
        "publishedAt": "2020-07-14T18:28:40Z",
        "rank": 3,
    }
    [draft] = read(saved(json.dumps({"articles": [record]}, indent=1))).drafts
    assert (draft.title, draft.source) == ("Dam & bridge fail", "The Gazette")
    assert draft.text == "Two towns are cut off.\n\nFloods broke the dam on…"
    assert draft.extra == {"rank": 3}


def test_the_date_of_publication_wins_over_other_dates_and_is_not_replaced_by_them():
    rows = [
        {"title": "A", "created_at": "2021-01-01", "published": True, "date_publish": day}
        for day in (datetime(2017, 11, 6), None)
    ]
    found = read(rows)
    assert (found.articles, found.rejected) == ([("A", "", "2017-11-06")], [(2, "it has no date")])


def test_a_date_may_be_three_columns():
    assert read(saved("Year,Month,Day,Title\n2010,1,2,A\n")).articles == [("A", "", "2010-01-02")]


def test_columns_can_be_named_even_inside_objects():
    rows = [{"Kopf": "A", "title": "Dr", "meta": {"when": "2010-01-13"}}]
    found = read(rows, columns={"title": "kopf", "date": "meta.when"})
    assert found.articles == [("A", "", "2010-01-13")]
    assert found.drafts[0].extra["title"] == "Dr"


def test_html_bodies_are_reduced_but_prose_about_tags_is_not():
    prose = "Use <b>bold</b> &amp; <script>x</script> if a <b"
    rows = [{**ROWS[0], "text": "<p>One &amp; two</p><p>Three</p>"}, {**ROWS[0], "text": prose}]
    assert [draft.text for draft in read(rows).drafts] == ["One & two\n\nThree", prose]


def test_characters_that_a_store_cannot_hold_are_replaced():
    [draft] = read(
        saved('{"title": "a\\u0000b \\ud83d", "date": "2010-01-13", "n": ["\\ud83d"]}')
    ).drafts
    assert (draft.title, draft.extra) == ("ab \ufffd", {"n": ["\ufffd"]})


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("news,type\nSome text,business\n", {}, "no date column.*--column date=NAME"),
        ("1\t20140218\tGOV\n2\t20140218\tIND\n", {}, "no title or text column"),
        (as_csv(), {"columns": {"text": "Inhalt"}}, "no column 'Inhalt'.*title, text, date"),
        ("title,date\nA,soon\n", {}, "line 2: 'soon' is not a date"),
        ("", {}, "is empty"),
        ('[{"title": "A", "date": "2010-01-13"}, {"ti', {}, "not valid JSON after record 1"),
        (gzip.compress(as_csv().encode())[:-20], {}, "damaged or cut short"),
        (as_workbook(News=[["title"]])[:-200], {}, "not a readable workbook"),
        (b"PAR1 and no more", {}, "Parquet"),
        (b"%PDF-1.7", {}, "is a PDF"),
        ("<?xml version='1.0'?><catalog/>", {}, "not RSS"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(content, options, message):
    with pytest.raises(KBuilderError, match=message):
        read(saved(content), **options)


def test_folders_and_zip_files_are_searched_without_their_litter():
    saved(as_csv(ROWS[:1]), "news/a.csv")
    saved("Not news", "news/README.md")
    saved("junk", "news/.hidden/b.csv")
    with zipfile.ZipFile("news/b.zip", "w") as archive:
        archive.writestr("b.jsonl", as_json_lines(ROWS[1:]))
        archive.writestr("__MACOSX/._b.jsonl", "junk")
    assert read("news").articles == EXPECTED


def test_any_table_can_be_read_by_the_roles_of_its_columns():
    file = saved("Views\n\nPage;Entity;Hits\nx;Haiti;12\n")
    columns = {"name": ("entity", "page"), "count": ("count", "hits"), "day": ("date",)}
    [row] = read_table(file, columns)
    assert (row.place, row.cells) == (f"{file}, line 4", {"name": "Haiti", "count": "12"})
    with pytest.raises(KBuilderError, match="line 4: no column is called day; it has Page"):
        list(read_table(file, columns, required=["day"]))
