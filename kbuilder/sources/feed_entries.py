"""One document of an RSS, Atom or JSON feed: its entries, and the link to the older ones."""

import io
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.json_records import loaded
from kbuilder.sources.opening import Input, undecoded
from kbuilder.sources.urls import site
from kbuilder.text.markup import article_text, html_to_text
from kbuilder.text.outlets import without_outlet

Cells = dict[str, Any]

_CLOSING_TAG = re.compile(r"</(\w+:)?(rss|feed|RDF)\s*>")
_FIRST_ENTRY = re.compile(r"<(\w+:)?(item|entry)[\s>]")
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_MARK = "\U0010fffd"  # of private use; it takes an undecoded byte's place through the parser
# feedparser would take a picture's title and caption for those of the entry.
_ABOUT_MEDIA = re.compile(r"(?<=[</])media:(?=(description|title)[\s/>])")
_TEASER_END = re.compile(
    r"\s(Continue reading|Read more|Read the full (story|article))\W{0,5}$"
    r"|\sThe post .{1,300} appeared first on .{1,100}$",
    re.IGNORECASE,
)
_OLDER = ("prev-archive", "next")  # RFC 5005's archived and paged feeds


class Entry(NamedTuple):
    cells: Cells
    unmended: Cells | None = None
    problem: str | None = None


class FeedPage(NamedTuple):
    entries: list[Entry]
    older: str  # a link, which may be relative; empty on the last page


def read_feed_page(file: Input) -> FeedPage:
    content = file.whole_text(limits.FEED_BYTES).lstrip()
    problem = undecoded(content)
    marked = _UNDECODED.sub(_MARK, content) if problem else content
    page = (_json_page if content.startswith("{") else _xml_page)(marked, file)
    if problem:
        is_marked = ascii(_MARK)[1:-1]
        page.entries[:] = [
            entry._replace(problem=problem) if is_marked in ascii(entry.cells) else entry
            for entry in page.entries
        ]
    return page


def _json_page(content: str, file: Input) -> FeedPage:
    try:
        feed = loaded(content, file.name)
    except ValueError:
        feed = {}
    if not isinstance(feed.get("items"), list):
        raise KBuilderError(f"{file.name} is not a whole JSON Feed. Fetch it again.")
    home, title, older = (_string(feed, key) for key in ("home_page_url", "title", "next_url"))
    entries = []
    for item in feed["items"]:
        if not isinstance(item, dict):
            entries.append(Entry({"raw": item}, problem="it is not a JSON object"))
            continue
        url = _absolute(_string(item, "url"), file.url or home)
        cells = {"language": feed.get("language"), **item, "url": url}
        cells["date_published"] = item.get("date_published") or item.get("date_modified")
        entries.append(Entry(cells | {"source": site(url) or site(home) or title}, item))
    return FeedPage(entries, older)


def _string(record: Cells, key: str) -> str:
    return value if isinstance(value := record.get(key), str) else ""


def _xml_page(content: str, file: Input) -> FeedPage:
    first = _FIRST_ENTRY.search(content)
    if "<!ENTITY" in content[: first.start() if first else None]:
        raise limits.declares_entities(file.name)
    if not _CLOSING_TAG.search(content):
        raise KBuilderError(f"{file.name} is not a whole RSS or Atom feed. Fetch it again.")
    # A stream, because feedparser would take bytes for the name of a file to open.
    feed = feedparser.parse(
        io.BytesIO(_ABOUT_MEDIA.sub("media:own_", content).encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    links = {link.get("rel"): link.get("href") for link in feed.feed.get("links", ())}
    entries = [_entry(entry, feed.feed, file.url) for entry in feed.entries]
    return FeedPage(entries, next(filter(None, map(links.get, _OLDER)), ""))


def _entry(entry: Any, channel: Any, feed_url: str) -> Entry:
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    url, origin = _absolute(link, feed_url or channel.get("link", "")), entry.get("source", {})
    cells = {
        "id": entry.get("id"),
        **_wording(entry, article_text),
        # feedparser's own parsed dates are in UTC, which can be another day.
        "published": entry.get("published") or dict(entry).get("updated"),
        # The site, so that one publisher's several feeds agree. Aggregators name the origin.
        "source": site(origin.get("href", "")) or site(url) or channel.get("title"),
        "url": url,
        "language": channel.get("language"),
        "author": entry.get("author"),
        "categories": [tag["term"] for tag in entry.get("tags", []) if tag.get("term")] or None,
    }
    unmended = cells | _wording(entry, html_to_text)
    caption = (
        article_text(text) if isinstance(text := entry.get("media_own_description"), str) else ""
    )
    unmended["text"] = unmended["text"] or caption
    if _is_recording(entry):  # its description is all that a video has
        cells["summary"] = cells["summary"] or caption
    outlet, written = origin.get("title"), cells["title"]
    if outlet and (title := without_outlet(written, outlet)) != written:
        # In place of a summary, aggregators repeat the headline and list other outlets' ones.
        opening = " ".join(cells["summary"].split())[: len(written)]
        is_repeat = opening.startswith(title) and outlet in opening
        cells |= {"title": title, "summary": "" if is_repeat else cells["summary"]}
    return Entry(cells, None if unmended == cells else unmended)


def _is_recording(entry: Any) -> bool:
    kinds = (f"{m.get('medium')} {m.get('type')}" for m in entry.get("media_content", ()))
    return any(re.search("video|audio|flash", kind) for kind in kinds)


def _wording(entry: Any, as_text: Callable[[str], str]) -> dict[str, str]:
    def text_of(detail: Any) -> str:
        text = str(detail["value"]) if detail else ""
        text = as_text(text) if text and "html" in detail["type"] else text
        return text[:-500] + _TEASER_END.sub("", text[-500:])

    return {
        "title": text_of(entry.get("title_detail")),
        "text": max(map(text_of, entry.get("content", [])), key=len, default=""),
        "summary": text_of(entry.get("summary_detail")),
    }


def _absolute(link: str, base: str) -> str:
    try:
        return urljoin(base, link) if link and "://" not in link else link
    except ValueError:
        return ""
