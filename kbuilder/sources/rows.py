"""What every reader yields: rows of named cells."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c]")
_NOT_A_LETTER = re.compile(r"[\W_]+")

HEADER_SEARCH = 30  # rows; titles and notes may stand above the header

Cells = Sequence[Any]


@dataclass(frozen=True, slots=True)
class Row:
    """A record of a source. One with a `problem` could not be read, and says why."""

    line: int  # from 1; the record's number in formats without lines
    cells: Mapping[str, Any] = field(default_factory=dict)
    problem: str | None = None
    note: str | None = None  # a warning about a row that is still used
    part: str = ""  # the sheet, where lines alone do not tell rows apart
    unmended: Mapping[str, Any] | None = None  # the cells, if the reader changed their words


def plain_name(column: object) -> str:
    """A column's name without case, spaces or punctuation.

    >>> plain_name("Publish Date") == plain_name("publish_date") == "publishdate"
    True
    """
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", str(column))).casefold()


def cell_text(value: object) -> str:
    """A cell as text that both stores accept, the same however its file was saved."""
    if type(value) is str and value.isascii() and value.isprintable():
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | tuple):
        return "\n\n".join(filter(None, map(cell_text, value)))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    if not text.replace("\n", "").isprintable():  # one fast scan spares most texts three slow ones
        text = _LONE_SURROGATE.sub("\ufffd", _UNPRINTABLE.sub("", _LINE_END.sub("\n", text)))
    return unicodedata.normalize("NFC", text).strip()


def header_score(cells: Cells, expected: Collection[str]) -> int:
    """How many of the expected plain names a row has."""
    return len({plain_name(c) for c in cells if len(str(c)) < 100}.intersection(expected))


def find_header(rows: Sequence[Cells], expected: Collection[str]) -> int:
    """The first row with the most expected names, or the first full one if no row has two."""
    scores = [header_score(cells, expected) for cells in rows]
    widths = [sum(map(bool, map(cell_text, cells))) for cells in rows]
    if max(scores) > 1:
        return scores.index(max(scores))
    wide = [row for row, width in enumerate(widths) if 2 * width > max(widths)]
    return next((row for row in wide if scores[row]), wide[0] if wide else 0)


def named_rows(header: Cells, rows: Iterable[tuple[int, Cells] | Row]) -> Iterator[Row]:
    """Rows under a header, without blank ones and repeats of the header."""
    written = [cell_text(cell) for cell in header]
    names: dict[str, None] = {}
    for number, name in enumerate(written, 1):
        name = name or f"column {number}"
        names[f"{name} {number}" if name in names else name] = None
    for row in rows:
        if isinstance(row, Row):
            yield row
            continue
        line, cells = row
        if any(map(cell_text, cells)) and list(cells) != list(header):
            yield Row(line, dict(zip_longest(names, cells[: len(names)])))
