"""Factiva's pages for saving: articles with or without index codes, or a list of headlines.

The words around the values are in the language of the user's site, so only their order is used.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.dates import LEADING_DAY
from kbuilder.sources.opening import Input, undecoded
from kbuilder.sources.rows import Row

_ARTICLE = re.compile(r"""<div[^<>]{0,200}\sclass=["']?article ([a-z]{2})\w{0,3}Article\b""", re.I)
_LISTED = re.compile(r"""<tr[^<>]{0,200}\sclass=["']?headline["'\s>]""", re.IGNORECASE)
_TITLE = re.compile(r"<title>\s*(Dow Jones )?Factiva\s*</title>", re.IGNORECASE)
_ACCESSION = re.compile(r"\S{1,20} ?\b([A-Za-z0-9]{15,30})")
_CLOCK = re.compile(r"(\w{2} ?)?\d\d?:\d\d\b.{0,12}")
_WORD_COUNT = re.compile(r"[\d,. ]+ ?[^\W\d]{1,10}")
_CAPTION = re.compile(r"(Photo|Photograph|Drawing|Map|Chart|Graph|Caption|Credit)s?:", re.I)
_PARAGRAPHS = ".//*[contains(@class, 'articleParagraph')] | .//pre"


def is_factiva(head: str) -> bool:
    return bool(_TITLE.search(head) or ("articleParagraph" in head and _ARTICLE.search(head)))


def read_factiva(file: Input) -> Iterator[Row]:
    """Rows are numbered as the page's articles."""
    page = file.whole_text(limits.EXPORT_BYTES)
    articles, listed = list(_ARTICLE.finditer(page)), list(_LISTED.finditer(page))
    if not (starts := articles or listed):
        raise KBuilderError(
            f"{file.name} holds no Factiva articles. Save them from Factiva in Article Format."
        )
    # Each is parsed alone, so that a fault in one costs no other, and joined files can be read.
    places = pairwise([*(start.start() for start in starts), len(page)])
    for number, (start, end) in enumerate(places, 1):
        element = _parsed(page[start:end], file.name, number)
        cells = _article_cells(element) if articles else _listed_cells(element)
        problem = undecoded(page[start:end]) if "\ufffd" in element.text_content() else None
        if end == len(page) and not cells["id"]:
            problem = "the file ends in the middle of this article"
        note = None
        if articles and listed and number == 1:
            note = f"{file.name}: passed over {len(listed):,} headlines that have no article."
        language = starts[number - 1][1] if articles else ""
        yield Row(number, cells | {"language": language}, problem, note)


def _parsed(markup: str, name: str, number: int) -> Any:
    from lxml import etree, html

    if len(markup) > limits.RECORD_BYTES:
        raise limits.record_too_large(name, number)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True)
    # Unpaired surrogates stand for bytes that did not decode.
    content = re.sub("[\ud800-\udfff]", "\ufffd", markup.replace("\0", "")).encode()
    page: Any = etree.fromstring(b"<body>" + content, parser)
    if any("depth" in error.message for error in parser.error_log):
        raise limits.nested_too_deeply(name)
    etree.strip_elements(page, "script", "style", with_tail=False)
    return next(page.iter("div", "tr"), page)


def _article_cells(article: Any) -> dict[str, Any]:
    coded = {
        _text(row[0]): row[1] for row in article.iter("tr") if len(row) == 2 and _is_code(row[0])
    }
    holders = [coded[code] for code in ("LP", "TD") if code in coded] or [article]
    paragraphs = [_text(p) for holder in holders for p in holder.xpath(_PARAGRAPHS)]
    while len(paragraphs) > 1 and _CAPTION.match(paragraphs[-1]):
        paragraphs.pop()
    said = {code: _text(cell) for code, cell in coded.items() if code not in ("LP", "TD")}
    said = said if "PD" in said else _by_place(article)
    accession = _ACCESSION.fullmatch(said.get("AN", ""))
    return {
        "id": accession and accession[1],
        "title": said.get("HD"),
        "text": "\n\n".join(filter(None, paragraphs)),
        "published": said.get("PD"),
        "source": said.get("SN"),
        "author": said.get("BY"),
        "section": said.get("SE"),
    }


def _is_code(cell: Any) -> bool:
    return bool(re.fullmatch("[A-Z]{2,3}", _text(cell)))


def _by_place(article: Any) -> dict[str, str]:
    """The same codes, from: section, headline, author, words, date, time, outlet, and so on."""
    lines = [div for div in article.iterdescendants("div") if div.find(".//div") is None]
    headlines = (at for at, div in enumerate(lines) if _is_headline(div))
    headline = next(headlines, -1)
    said = {"AN": "".join(map(_text, article.findall(".//p")[-1:]))}
    if headline >= 0:
        said |= {"HD": _text(lines[headline]), "SE": " ".join(map(_text, lines[:headline]))}
    said["BY"] = " ".join(_text(div) for div in lines if div.get("class") == "author")
    values = [text for div in lines[headline + 1 :] if (text := _text(div))]
    dates = (at for at, value in enumerate(values) if LEADING_DAY.match(value))
    after_counts = (at + 1 for at, value in enumerate(values) if _WORD_COUNT.fullmatch(value))
    date, *rest = values[next(dates, next(after_counts, len(values))) :] or [""]
    return said | {"PD": date, "SN": next((v for v in rest if not _CLOCK.fullmatch(v)), "")}


def _is_headline(div: Any) -> bool:
    return div.get("id") == "hd" or bool(div.xpath(".//*[contains(@class, 'Headline')]"))


def _listed_cells(row: Any) -> dict[str, Any]:
    """Its line of fields is "outlet, time, date, words, author, (language)"."""

    def text_of(path: str) -> str:
        return " ".join(map(_text, row.xpath(path)[:1]))

    fields = text_of(".//*[@class='leadFields']").split(", ")
    return {
        "id": row.get("data-accno"),
        "title": text_of(".//*[contains(@class, 'Headline')]"),
        "summary": text_of(".//*[contains(@class, 'snippet')]"),
        "published": next(filter(LEADING_DAY.match, fields), None),
        "source": text_of(".//*[@class='leadFields']/a") or fields[0],
    }


def _text(element: Any) -> str:
    """Search terms are in bold, even inside a word, so only a line break adds a space."""
    for line_break in element.iter("br"):
        line_break.text = " "
    return " ".join(element.text_content().split())
