"""Feeds as rows, with the older pages that are new since the last poll, and the linked pages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from kbuilder.core.workers import in_threads
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.sources import limits
from kbuilder.sources.download import Downloader
from kbuilder.sources.feed_entries import Cells, Entry, FeedPage, read_feed_page
from kbuilder.sources.opening import Input
from kbuilder.sources.polling import Poll, short_hash
from kbuilder.sources.rows import Row
from kbuilder.sources.secrets import Secrets, shown_url

_DOWNLOADS_AT_ONCE = 4
_REMEMBERED = 50  # entries


def read_feed(file: Input, options: ReadOptions) -> Iterator[Row]:
    """One row an entry, numbered from 1."""
    downloader = Downloader("", options.timeout, Secrets(""))
    return _rows(read_feed_page(file).entries, count(1), options, downloader)


def poll_feed(
    file: Input, options: ReadOptions, downloader: Downloader, poll: Poll
) -> Iterator[Row]:
    """A downloaded feed, back to where the last poll began. A later page's fault loses no row."""
    page, url, numbers = read_feed_page(file), file.found_at, count(1)
    if poll.next:
        poll.next.newest = _hashes(page)[:_REMEMBERED]
    unmet, visited = set(poll.last.newest), {file.url, url}
    for pages in count(1):
        unmet.difference_update(_hashes(page))
        # Not at the first that is known, which may be pinned to the top.
        is_caught_up = 2 * len(unmet) < len(poll.last.newest)
        older = "" if is_caught_up else downloader.link(page.older, url)
        note = None
        if older and pages == limits.FEED_PAGES:
            note = f"{file.name}: stopped after {pages} pages. The next is {shown_url(older)}."
        for row in _rows(page.entries, numbers, options, downloader):
            yield replace(row, note=row.note or note)
            note = note if row.note else None
        if not older or older in visited or pages == limits.FEED_PAGES:
            return
        try:
            with downloader.get(older) as later:
                page = read_feed_page(replace(later, encoding=options.encoding))
        except KBuilderError as error:
            poll.failure = downloader.secrets.removed(f"{error} The newer pages were read.")
            return
        visited |= {older, url := later.found_at}


def _hashes(page: FeedPage) -> list[str]:
    names = ([entry.cells.get(key) for key in ("id", "url", "title")] for entry in page.entries)
    return [short_hash(str(name), 4) for name in names]


def _rows(
    entries: list[Entry], numbers: Iterator[int], options: ReadOptions, downloader: Downloader
) -> Iterator[Row]:
    notes: list[str | None] = [None] * len(entries)
    if options.follow_links:
        add_page = partial(_add_page, downloader=downloader)
        notes = list(in_threads(add_page, [(e.cells,) for e in entries], _DOWNLOADS_AT_ONCE))
    for entry, note in zip(entries, notes, strict=True):
        yield Row(next(numbers), entry.cells, entry.problem, note, unmended=entry.unmended)


def _add_page(cells: Cells, downloader: Downloader) -> str | None:
    """Put the linked page's text in the entry, or say why it keeps the feed's own."""
    from kbuilder.sources.pages import page_cells, page_content

    if not cells.get("url"):
        return None
    own = downloader.for_a_link()
    try:
        with own.get(own.link(cells["url"], "") or cells["url"]) as page:
            found = own.secrets.removed(page_cells(page_content(page), cells["url"]))
    except KBuilderError as error:
        return f"{own.secrets.removed(str(error))} The feed's own text was used."
    own_text = (cells.get(key) for key in ("text", "content_text", "content_html", "summary"))
    if len(found.get("text") or "") > len(str(next(filter(None, own_text), ""))):
        cells["text"] = found["text"]
    if not (cells.get("published") or cells.get("date_published")):
        cells["published"] = found.get("published")
    return None
