"""WARC archives such as CC-NEWS, through warcio. Only HTML responses are read."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kbuilder.core.workers import distributed, in_processes, pieces
from kbuilder.errors import KBuilderError, needing_extra
from kbuilder.sources import limits
from kbuilder.sources.opening import Input
from kbuilder.sources.pages import page_row
from kbuilder.sources.rows import Row

with needing_extra("web", "Reading WARC archives"):
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

_ROUND_PAGES = 500
_ROUND_BYTES = 100 * limits.MEGABYTE
_TASK_PAGES = 25

Page = tuple[int, bytes, str]


def read_warc(file: Input) -> Iterator[Row]:
    """Rows are numbered as the archive's records. The day of the crawl is never used as a date."""
    pages: list[Page] = []
    size = 0
    for page in _pages(file):
        pages.append(page)
        size += len(page[1])
        if len(pages) == _ROUND_PAGES or size > _ROUND_BYTES:
            yield from _extracted(pages)
            pages, size = [], 0
    yield from _extracted(pages)


def _extracted(pages: Sequence[Page]) -> Iterator[Row]:
    return chain.from_iterable(distributed(_rows, pieces(pages, _TASK_PAGES), in_processes))


def _rows(pages: Sequence[Page]) -> list[Row]:
    return [page_row(*page) for page in pages]


def _pages(file: Input) -> Iterator[Page]:
    with file.binary() as stream:
        try:
            for number, record in enumerate(WARCIterator(stream), 1):
                if _is_page(record):
                    content = record.content_stream().read(limits.RECORD_BYTES + 1)
                    if len(content) > limits.RECORD_BYTES:
                        raise limits.record_too_large(file.name, number)
                    yield number, content, record.rec_headers.get("WARC-Target-URI", "")
        except ArchiveLoadFailed:
            raise KBuilderError(f"{file.name} is a damaged WARC archive. Fetch it again.") from None


def _is_page(record: Any) -> bool:
    if record.rec_type == "resource":
        return "html" in (record.content_type or "")
    headers = record.http_headers
    return bool(
        record.rec_type == "response"
        and headers
        and headers.get_statuscode() == "200"
        and "html" in headers.get("Content-Type", "html").lower()
    )
