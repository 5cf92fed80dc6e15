"""Excel workbooks, streamed through openpyxl."""

import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import chain, dropwhile, islice
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import HEADER_SEARCH, Cells, Row, find_header, header_score, named_rows

_SHEET_ROWS = 1_048_576  # Excel's own limit


def read_workbook(file: Input, expected: Collection[str], sheet: str | None) -> Iterator[Row]:
    """The rows of the named sheet, or of every visible sheet whose header is known."""
    with file.seekable() as stream:
        try:
            _check_sizes(stream, file.name)
            with warnings.catch_warnings(action="ignore"):  # about styles, which play no part
                book = openpyxl.load_workbook(
                    stream, read_only=True, data_only=True, keep_links=False
                )
            with closing(book):
                yield from _book_rows(book, file.name, expected, sheet)
        except KBuilderError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
            reason = str(error.__cause__ or error).partition("\n")[0][:100]
            raise KBuilderError(
                f"{file.name} is not a readable workbook ({reason}). Save it as .xlsx or CSV."
            ) from None


def _check_sizes(stream: IO[bytes], name: str) -> None:
    # zipfile never returns more than a member's declared size.
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    limits.check_expansion(
        name, sum(m.compress_size for m in members), sum(m.file_size for m in members)
    )


def _book_rows(book: Any, name: str, expected: Collection[str], only: str | None) -> Iterator[Row]:
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if only is not None:
        sheets = [sheet for sheet in book.worksheets if sheet.title.lower() == only.lower()]
        if not sheets:
            raise KBuilderError(
                f"{name} has no sheet {only!r}. Its sheets are: {', '.join(book.sheetnames)}."
            )
    tables = []
    for sheet in sheets:
        rows = dropwhile(lambda row: not any(row[1]), _sheet_rows(sheet))
        if top := list(islice(rows, HEADER_SEARCH)):
            at = find_header([cells for _, cells in top], expected)
            tables.append((sheet.title, top[at][1], chain(top[at + 1 :], rows)))
    known = [table for table in tables if header_score(table[1], expected) > 1]
    best = sorted(tables, key=lambda table: -header_score(table[1], expected))[:1]
    for title, header, body in known or best:
        for row in named_rows(header, body):
            yield Row(row.line, row.cells, part=f"sheet {title}" if len(known) > 1 else "")


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, Cells]]:
    sheet.reset_dimensions()  # some writers declare a range of one cell, others the whole grid
    for number, cells in enumerate(islice(sheet.iter_rows(values_only=True), _SHEET_ROWS), 1):
        yield number, [unescape(cell) if isinstance(cell, str) else cell for cell in cells]
