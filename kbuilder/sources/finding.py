"""From what the user names to sources of rows: files, folders, archives, URLs and iterables."""

import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, cast

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.sources.archives.factiva import read_factiva
from kbuilder.sources.archives.nexis import read_nexis
from kbuilder.sources.articles import expected_names
from kbuilder.sources.formats import detect_format, is_archive, is_export
from kbuilder.sources.limits import check_expansion
from kbuilder.sources.opening import Input, copied
from kbuilder.sources.polling import Poll, poll_of
from kbuilder.sources.rows import Row
from kbuilder.sources.secrets import Secrets, shown_url
from kbuilder.sources.tables import table_rows

Record = Mapping[str, Any]


class PandasFrame(Protocol):
    @property
    def columns(self) -> Any: ...
    def itertuples(self, index: bool = ..., name: None = ...) -> Iterable[tuple[Any, ...]]: ...


Frame = pl.DataFrame | pl.LazyFrame | PandasFrame
_One = str | os.PathLike[str] | Frame
Sources = _One | Iterable[_One | Record | Iterable[Record]]

_NEWS_FILE = re.compile(
    r"\.(csv|tsv|tab|jsonl?|ndjson|xls[xm]?|parquet|rss|atom|rdf|xml|x?html?|warc|zip|wxr|txt|docx)"
    r"(\.(gz|bz2|xz|zst))?$",
    re.IGNORECASE,
)
_SELDOM_NEWS = re.compile(r"\.(txt|docx)(\.\w{2,3})?$", re.IGNORECASE)
_WEB = re.compile(r"https?://", re.IGNORECASE)
_NEO4J = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://")


@dataclass(frozen=True)
class Source:
    name: str  # safe to print
    rows: Callable[[], Iterator[Row]]
    # A feed, or a file that was found and not named: its failure does not stop the others.
    dispensable: bool = False
    path: Path | None = None
    poll: Poll | None = None


def find_sources(named: Sources, options: ReadOptions) -> Iterator[Source]:
    """Nothing is read yet, but a path that does not exist is refused."""
    is_one = isinstance(named, str | os.PathLike | Mapping) or _is_frame(named)
    items: Iterator[Any] = iter([named] if is_one else cast(Iterable[Any], named))
    for item in items:
        if isinstance(item, str | os.PathLike):
            yield from _named(os.fspath(item), options)
        elif _is_frame(item):
            yield Source("frame", partial(_numbered, _records_of(item)))
        elif isinstance(item, Mapping):  # then all that follow are records too
            yield Source("records", partial(_numbered, [item], items))
            return
        else:
            yield Source("records", partial(_numbered, item))


def file_rows(file: Input, options: ReadOptions) -> Iterator[Row]:
    match format := options.format or detect_format(file):
        case "feed":
            from kbuilder.sources.feeds import read_feed

            return read_feed(file, options)
        case "html":
            from kbuilder.sources.pages import read_saved_page

            return read_saved_page(file)
        case "warc":
            from kbuilder.sources.warc import read_warc

            return read_warc(file)
        case "nexis":
            return read_nexis(file)
        case "factiva":
            return read_factiva(file)
        case "mediawiki":
            from kbuilder.sources.mediawiki import read_wikinews

            file.check_expansion()
            return read_wikinews(file)
    return table_rows(file, format, expected_names(options.columns), options.sheet)


def _named(name: str, options: ReadOptions) -> Iterator[Source]:
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    shown = shown_url(name)
    if name == "-":
        yield Source("standard input", partial(_piped, None, "standard input", options))
    elif _WEB.match(name):
        secrets, poll = Secrets(name), poll_of(name, options)
        rows = partial(_downloaded, name, options, secrets, poll)
        yield Source(shown, partial(secrets.kept_from, rows), dispensable=True, poll=poll)
    elif _NEO4J.match(name):
        from kbuilder.sources.neo4j_query import read_query

        rows = partial(read_query, name, options.cypher)
        yield Source(shown, partial(Secrets(name).kept_from, rows))
    elif "://" in name:
        raise KBuilderError(f"Cannot read {shown}: only http, https, bolt and neo4j URLs work.")
    elif not name or not os.path.exists(path):  # noqa: PTH110, as Path.exists can raise
        # It may be a URL that lacks its scheme.
        raise KBuilderError(
            f"{shown if '@' in name or '?' in name else name} does not exist. Check the path."
        )
    elif path.is_dir():
        yield from _folder(path, options)
    elif path.is_file():
        yield from _file(path, options, dispensable=False)
    else:
        yield Source(name, partial(_piped, path, name, options))


def _folder(folder: Path, options: ReadOptions) -> Iterator[Source]:
    paths = [path for path in folder.rglob("*") if _is_news(path.relative_to(folder), options)]
    if options.rejected:
        paths = [path for path in paths if path.resolve() != Path(options.rejected).resolve()]
    files = [Input(path, str(path), options.encoding) for path in sorted(paths) if path.is_file()]
    if not (paths := [file.path for file in files if _holds_news(file, options)]):
        raise KBuilderError(f"{folder} holds no table, feed, page or archive that kbuilder reads.")
    for path in paths:
        yield from _file(path, options, dispensable=True)


def _is_news(path: Path, options: ReadOptions) -> bool:
    # Hidden files, Office's lock files, and what macOS and browsers save beside the real file.
    litter = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    litter |= any(part.endswith("_files") for part in path.parts[:-1]) and "htm" in path.suffix
    return not litter and bool(options.format or _NEWS_FILE.search(path.name))


def _holds_news(file: Input, options: ReadOptions) -> bool:
    return bool(options.format) or not _SELDOM_NEWS.search(file.name) or is_export(file)


def _file(path: Path, options: ReadOptions, dispensable: bool) -> Iterator[Source]:
    files = [Input(path, str(path), options.encoding)]
    if is_archive(path):
        with zipfile.ZipFile(path) as archive:
            sizes = {m.filename: m.file_size for m in archive.infolist() if not m.is_dir()}
        check_expansion(str(path), path.stat().st_size, sum(sizes.values()))
        members = sorted(name for name in sizes if _is_news(Path(name), options))
        files = [Input(path, f"{path}/{name}", options.encoding, name) for name in members]
        files = [file for file in files if _holds_news(file, options)]
        if not files and not dispensable:
            raise KBuilderError(f"{path} holds no table, feed or page that kbuilder reads.")
    for file in files:
        rows = partial(file_rows, file, options)
        yield Source(file.name, rows, dispensable or len(files) > 1, path)


def _piped(pipe: Path | None, name: str, options: ReadOptions) -> Iterator[Row]:
    with (
        pipe.open("rb") if pipe else nullcontext(sys.stdin.buffer) as stream,
        copied(stream, Input(Path(), name, options.encoding)) as file,
    ):
        yield from file_rows(file, options)


def _downloaded(url: str, options: ReadOptions, secrets: Secrets, poll: Poll) -> Iterator[Row]:
    from kbuilder.sources.download import Downloader, NotModifiedError
    from kbuilder.sources.feeds import poll_feed

    downloader = Downloader(url, options.timeout, secrets)
    try:
        download = downloader.get(url, poll)
    except NotModifiedError:
        poll.unchanged = True
        return
    with download as answer:
        file = replace(answer, encoding=options.encoding)
        format = options.format or detect_format(file)
        # A feed that has died often answers with its site's front page, which is no article.
        if format == "html" and not options.format:
            raise KBuilderError(
                f"{file.name} is a web page, not a feed. "
                "To store it as an article, pass --format html."
            )
        if format == "feed":
            yield from poll_feed(file, options, downloader, poll)
        else:
            yield from file_rows(file, options)


def _is_frame(value: object) -> bool:
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or hasattr(value, "itertuples")


def _records_of(frame: Any) -> Iterator[Record]:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        for batch in frame.lazy().collect_batches():
            try:
                yield from batch.iter_rows(named=True)
            except (ValueError, OverflowError) as error:  # such as a date after the year 9999
                raise KBuilderError(f"The frame has a value out of range: {error}.") from None
        return
    # A named index, such as the dates of a time series, is a column like the others.
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None)  # pandas has several missing values
    for values in cells.itertuples(index=False, name=None):
        yield dict(zip(map(str, frame.columns), values, strict=True))


def _numbered(*records: Iterable[Any]) -> Iterator[Row]:
    for number, record in enumerate(chain(*records), 1):
        if isinstance(record, Mapping):
            yield Row(number, record)
        else:
            yield Row(number, {"raw": repr(record)}, "it is not a dict")
