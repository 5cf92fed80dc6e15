"""MediaWiki XML dumps: Wikinews as articles, and any wiki as pages of plain text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element

from kbuilder.sources.opening import Input, RecordBytes
from kbuilder.sources.rows import Row, cell_text
from kbuilder.sources.wikitext import read_wikitext
from kbuilder.sources.xml_stream import ended_elements

_DAY_CATEGORY = re.compile(r"[A-Z][a-z]+ \d\d?, \d{4}")
_UNPUBLISHED = frozenset(
    {"develop", "developing", "review", "tasks", "prepare", "prepared", "abandoned", "stale"}
    | {"delete", "copyvio", "notnews", "minimal"}
)
_PUBLISHED = frozenset({"publish", "published", "archive", "archived"})


class Page(NamedTuple):
    title: str
    text: str
    categories: list[str]


class _Written(NamedTuple):
    number: int
    title: str
    markup: str
    site: str
    base: str  # the address that the title is added to


def read_pages(path: str | Path) -> Iterator[Page]:
    """The latest revision of each article of a dump, as plain text."""
    for page in _articles(Input(Path(path), str(path))):
        text, categories, _ = read_wikitext(page.markup)
        yield Page(page.title, text, categories)


def read_wikinews(file: Input) -> Iterator[Row]:
    """Rows are numbered as the dump's pages. Drafts and withdrawn articles are passed over."""
    for page in _articles(file):
        text, categories, templates = read_wikitext(page.markup)
        if _UNPUBLISHED & templates.keys() and not _PUBLISHED & templates.keys():
            continue
        # A revision's own time stamp is when the page was last tidied, often years later.
        stated = templates.get("date", {}).get("1") or templates.get("byline", {}).get("date")
        cells = {
            "title": page.title,
            "text": text,
            "published": stated or next(filter(_DAY_CATEGORY.fullmatch, categories), None),
            "source": page.site,
            "url": page.base
            and page.base + quote("_".join(cell_text(page.title).split()), "/:,()!*;@$"),
            "categories": [c for c in categories if not _DAY_CATEGORY.fullmatch(c)] or None,
        }
        yield Row(page.number, cells)


def _articles(file: Input) -> Iterator[_Written]:
    site, base, number = "", "", 0
    namespaces: set[str | None] = set()
    with file.binary() as stream:
        for element in _records(stream, file.name):
            if element.tag.endswith("siteinfo"):
                site = element.findtext("{*}sitename", "")
                base = "".join(element.findtext("{*}base", "").rpartition("/")[:2])
                namespaces = {space.text for space in element.iterfind(".//{*}namespace")}
                continue
            number += 1
            title = element.findtext("{*}title", "")
            markup = element.findtext("{*}revision/{*}text", "")
            prefix, colon, _ = title.partition(":")  # old dumps have no <ns>
            in_main = element.findtext("{*}ns", "1" if colon and prefix in namespaces else "0")
            redirects = element.find("{*}redirect") is not None or markup[:9].upper() == "#REDIRECT"
            if in_main == "0" and not redirects:
                yield _Written(number, title, markup, site, base)


def _records(stream: IO[bytes], name: str) -> Iterator[Element]:
    """The children of the root, one in memory at a time, each with only its last revision."""
    counted = RecordBytes(stream.read, name)
    for element, ancestors in ended_elements(counted, name):
        if len(ancestors) == 2 and element.tag.endswith("revision"):
            counted.size = 0
            if (first := ancestors[1].find("{*}revision")) not in (None, element):
                ancestors[1].remove(first)
        elif len(ancestors) == 1:
            counted.size = 0
            yield element
            ancestors[0].remove(element)
