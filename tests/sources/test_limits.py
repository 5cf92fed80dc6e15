import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest
from sources.exports import as_json_feed, as_word, as_wordpress, factiva_page, word_file
from sources.news import as_feed, as_workbook, read, saved

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits

ROW = b'{"title": "Quake", "date": "2010-01-13"}\n'
CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2);"
    "from kbuilder.cli import main; main()"
)


def bomb():
    return saved(gzip.compress(ROW * 250_000) * 1_000, "news.jsonl.gz")  # 10 GB of good rows


def gigabyte_line():
    path = saved(ROW + b'{"text": "' + b"x" * 1_000_000, "news.jsonl")
    with path.open("ab") as file:
        file.truncate(10**9)  # sparse, so it costs no disk
    return path


def deep_json():
    return saved(ROW + b'{"a":' * 200_000 + b"1" + b"}" * 200_000, "news.jsonl")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize(
    ("make", "message"),
    [(bomb, "decompression limit"), (gigabyte_line, "limit of 20 MB"), (deep_json, "64 levels")],
)
def test_under_a_2_gb_cap_it_is_refused_in_one_line_and_no_store_is_made(make, message):
    command = [sys.executable, "-c", CAPPED, "ingest", make()]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert message in line
    assert not Path("kb").exists()


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100_000)
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 1_000_000)
    monkeypatch.setattr("kbuilder.sources.json_records._WHOLE_CHARACTERS", 100_000)


def packed_workbook():
    content = io.BytesIO(as_workbook(News=[["title", "date"]]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 9_000_000)
    return content.getvalue()


def packed_parquet():
    pl.DataFrame({"title": ["x" * 9_000_000]}).write_parquet(content := io.BytesIO())
    return content.getvalue()


FACTIVA = '<div class="article enArticle">'
ENTITY = '<!DOCTYPE x [<!ENTITY secret SYSTEM "secret.txt">]>'
REFUSED = {
    "a cell of many lines": (lambda: 'title,date\n"' + "line\n" * 30_000, "line 2.*larger"),
    "a string in an array": (lambda: '[{"text": "' + "x" * 300_000 + '"}]', "larger"),
    "a wiki page": (lambda: "<mediawiki><page><title>" + "x" * 300_000, "larger"),
    "a web page": (lambda: "<html><p>" + "x" * 300_000, "larger"),
    "arrays in arrays": (lambda: "[" * 200_000, "nested"),
    "a deep extra column": (lambda: '{"a": ' + "[" * 70 + "]" * 70 + "}", "nested"),
    "deep XML": (lambda: "<mediawiki>" + "<a>" * 100, "nested"),
    "a workbook": (packed_workbook, "decompression"),
    "Parquet": (packed_parquet, "decompression"),
    "a Word paragraph": (lambda: as_word(["x" * 300_000]), "larger"),
    "a packed Word file": (
        lambda: as_word(["End of Document", "x" * 50_000] * 99),
        "decompression",
    ),
    "a deep Word file": (lambda: word_file("<w:p>" * 100), "nested"),
    "entities in a Word file": (lambda: word_file("&secret;", ENTITY), "XML entities"),
    "a Nexis document": (lambda: "1 of 1 DOCUMENTS\n" + "line\n\n" * 60_000, "larger"),
    "a Factiva article": (lambda: factiva_page(FACTIVA + "x" * 300_000), "larger"),
    "a deep Factiva article": (lambda: factiva_page(FACTIVA + "<div>" * 5_000), "nested"),
    "a blog post": (lambda: as_wordpress([], "<item>" + "x" * 300_000), "larger"),
    "a deep blog post": (lambda: as_wordpress([], "<item>" * 100), "nested"),
    "a deep JSON Feed": (lambda: as_json_feed([]).replace("[]", "[" * 99 + "]" * 99), "nested"),
    "entities in a feed": (lambda: as_feed().replace("<rss", f"{ENTITY}<rss"), "XML entities"),
    "entities in a dump": (lambda: f"{ENTITY}<mediawiki>&secret;</mediawiki>", "XML entities"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_each_format_keeps_to_the_limits(case, small_limits):
    content, message = REFUSED[case]
    with pytest.raises(KBuilderError, match=message):
        read(saved(content()))


def test_the_record_limit_is_no_limit_on_a_file(small_limits):
    rows = b",".join([ROW.strip()] * 5_000)
    assert len(read(saved(b'{"articles": [' + rows + b"]}")).articles) == 5_000
