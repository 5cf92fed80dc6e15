"""RSS and Atom, through feedparser."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urljoin

import feedparser

from kbuilder.core.workers import in_threads
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.sources import limits
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import Row
from kbuilder.sources.secrets import Secrets
from kbuilder.sources.urls import site
from kbuilder.text.markup import html_to_text

_DOWNLOADS_AT_ONCE = 4
_CLOSING_TAG = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>")
_DECLARED = re.compile(r"""<\?xml[^>]*encoding=["'](?!utf|us-ascii)""", re.IGNORECASE)
_TEASER_END = re.compile(
    r"\s(Continue reading|Read more|Read the full (story|article))\W{0,5}$"
    r"|\sThe post .{1,300} appeared first on .{1,100}$",
    re.IGNORECASE,
)


def read_feed(file: Input, options: ReadOptions) -> Iterator[Row]:
    """One row an entry, numbered from 1."""
    feed = _parsed(file)
    entries = [_cells(entry, feed.feed, file.url) for entry in feed.entries]
    notes: list[str | None] = [None] * len(entries)
    if options.follow_links:
        add_page = partial(_add_page, file=file, options=options)
        notes = list(in_threads(add_page, zip(entries), _DOWNLOADS_AT_ONCE))
    for number, (cells, note) in enumerate(zip(entries, notes, strict=True), 1):
        yield Row(number, cells, note=note)


def _parsed(file: Input) -> Any:
    content = file.whole(limits.FEED_BYTES)
    markup = content.replace(b"\0", b"")  # so that UTF-16 can be searched too
    if b"<!ENTITY" in markup[: _root_offset(markup)]:
        raise limits.declares_entities(file.name)
    if not _CLOSING_TAG.search(markup):
        raise KBuilderError(f"{file.name} is not a whole RSS or Atom feed. Fetch it again.")
    headers = {}
    if file.encoding or not _DECLARED.search(markup[:200].decode("latin-1")):
        headers["content-type"] = f"application/xml; charset={file.text_encoding}"
    # A stream, because feedparser would take bytes for the name of a file to open.
    return feedparser.parse(
        io.BytesIO(content),
        response_headers=headers,
        sanitize_html=False,
        resolve_relative_uris=False,
    )


def _root_offset(markup: bytes) -> int:
    found = re.search(rb"<(\w+:)?(item|entry)[\s>]", markup)
    return found.start() if found else len(markup)


def _cells(entry: Any, channel: Any, feed_url: str) -> dict[str, Any]:
    url = entry.get("feedburner_origlink") or entry.get("link", "")
    if url and "://" not in url:
        url = urljoin(feed_url or channel.get("link", ""), url)
    return {
        "id": entry.get("id"),
        "title": _text(entry.get("title_detail")),
        "text": max(map(_text, entry.get("content", [])), key=len, default=""),
        "summary": _text(entry.get("summary_detail")),
        # feedparser's own parsed dates are in UTC, which can be another day.
        "published": entry.get("published") or dict(entry).get("updated"),
        # The site, so that one publisher's several feeds agree. Aggregators name the origin.
        "source": site(entry.get("source", {}).get("href", ""))
        or site(url)
        or channel.get("title"),
        "url": url,
        "language": channel.get("language"),
        "author": entry.get("author"),
        "categories": [tag["term"] for tag in entry.get("tags", []) if tag.get("term")] or None,
    }


def _text(detail: Any) -> str:
    if not detail:
        return ""
    text = html_to_text(detail["value"]) if "html" in detail["type"] else str(detail["value"])
    return text[:-500] + _TEASER_END.sub("", text[-500:])


def _add_page(cells: dict[str, Any], file: Input, options: ReadOptions) -> str | None:
    """Put the linked page's text in the entry, or say why it keeps the feed's own."""
    from kbuilder.sources.download import downloaded
    from kbuilder.sources.pages import page_cells

    if not cells["url"]:
        return None
    secrets = Secrets(file.url)
    try:
        with downloaded(cells["url"], options.timeout, file.url, secrets) as page:
            found = secrets.removed(page_cells(page.whole(limits.RECORD_BYTES), cells["url"]))
    except KBuilderError as error:
        return f"{secrets.removed(str(error))} The feed's own text was used."
    if len(found.get("text") or "") > len(cells["text"] or cells["summary"]):
        cells["text"] = found["text"]
    cells["published"] = cells["published"] or found.get("published")
    return None
