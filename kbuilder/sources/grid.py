"""Finding the header in rows of cells, and naming the cells below it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from kbuilder.sources.rows import Row, cell_text, plain_name

HEADER_SEARCH = 30  # rows; titles and notes may stand above the header

Cells = Sequence[Any]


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
