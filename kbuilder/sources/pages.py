"""Web pages, reduced to title, date and article text by trafilatura."""

import logging
import re
import warnings
from collections.abc import Iterator
from typing import Any

from kbuilder.errors import needing_extra
from kbuilder.sources import limits
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import Row
from kbuilder.sources.secrets import without_logins
from kbuilder.sources.urls import site

with needing_extra("web", "Reading web pages"), warnings.catch_warnings(action="ignore"):
    import trafilatura

logging.getLogger("trafilatura").addHandler(logging.NullHandler())

# Without the extensive search, which would take any date in the page, such as a copyright year.
_DATE_SEARCH = {"original_date": True, "extensive_search": False}
_LEADING_FURNITURE = re.compile(r"\A(- [^\n]{0,60}\n)+(?=[^\n]{100})")
_FURNITURE = re.compile(
    r"^(Advertisement|Continue reading.{0,20}|(Related|Read more|Read also): .{0,150})$\n?",
    re.IGNORECASE | re.MULTILINE,
)


def read_saved_page(file: Input) -> Iterator[Row]:
    yield page_row(1, page_content(file), file.url)


def page_content(file: Input) -> str:
    return file.whole(limits.RECORD_BYTES).decode(file.text_encoding, "replace")


def page_row(number: int, content: bytes | str, url: str) -> Row:
    if cells := page_cells(content, url):
        return Row(number, cells)
    return Row(number, {"url": url}, "the page has no article text")


def page_cells(content: bytes | str, url: str) -> dict[str, Any]:
    """Empty if the page has no article."""
    bare_url = without_logins(url).partition("?")[0]  # trafilatura logs it
    page: Any = trafilatura.bare_extraction(
        content,
        url=bare_url or None,
        with_metadata=True,
        include_comments=False,
        include_tables=False,
        date_extraction_params=dict(_DATE_SEARCH),
    )
    if page is None or not page.text:
        return {}
    title, url = page.title or "", url if page.url in (None, bare_url) else page.url
    text = page.text.removeprefix(f"{title}\n")
    return {
        "title": title,
        "text": _FURNITURE.sub("", _LEADING_FURNITURE.sub("", text)),
        "published": page.date,
        "source": site(url) or page.sitename,
        "url": url,
        "author": page.author,
    }
