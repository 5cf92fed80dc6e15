"""CSV, TSV and their kin. A row with broken quotes costs that row alone."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile, islice

from kbuilder.sources import limits
from kbuilder.sources.opening import Input, undecoded
from kbuilder.sources.rows import HEADER_SEARCH, Cells, Row, find_header, header_score, named_rows

_DELIMITERS = ",\t;|"
_HEADER_CHARACTERS = 20_000
_DATE = re.compile(
    r'"?\s*(\d{1,4}[-/.]\d\d?[-/.]\d|\d{8}|(\w+,? )?(\w{3,9}\.? \d\d?,?|\d\d?[ -]\w{3,9})[ -]\d\d)'
)

Line = tuple[int, str]


def read_delimited(file: Input, expected: Collection[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.RECORD_BYTES))
    lines = dropwhile(lambda line: not line[1].strip(), file.lines())
    top = list(islice(lines, HEADER_SEARCH))
    if not top:
        return
    starts = [line[:_HEADER_CHARACTERS] for _, line in top]
    delimiter, at, header = _layout(starts, expected)
    spaced = any(cell.startswith(" ") for cell in header[1:])
    header = next(csv.reader([top[at][1]], delimiter=delimiter, skipinitialspace=spaced))
    body = _Records(chain(top[at + 1 :], lines), file.name, delimiter, spaced, len(header))
    for row in named_rows(header, body):
        if joined := body.joined.pop(row.line, None):
            row = replace(row, unmended=dict(zip(row.cells, joined, strict=False)))
        yield row


def _layout(lines: list[str], expected: Collection[str]) -> tuple[str, int, list[str]]:
    """The delimiter that gives the best header, that header's place, and its cells."""
    layouts = []
    for delimiter in _DELIMITERS:
        rows = [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
        at = find_header(rows, expected)
        layouts.append((delimiter, at, rows[at]))
    return max(layouts, key=lambda layout: (header_score(layout[2], expected), len(layout[2])))


class _Records:
    """Numbered rows of cells. After a fault, reading goes on at the row's second line."""

    def __init__(
        self, lines: Iterable[Line], name: str, delimiter: str, spaced: bool, width: int
    ) -> None:
        self._lines, self._name, self._width = iter(lines), name, width
        self._delimiter, self._spaced = delimiter, spaced
        self._taken: list[Line] = []
        self._again: deque[Line] = deque()
        self._size = 0
        self.joined: dict[int, list[str] | None] = {}  # by line: the cells, had its quotes counted

    def __iter__(self) -> Iterator[tuple[int, Cells] | Row]:
        while True:
            self._taken, self._size = [], 0
            reader = csv.reader(
                iter(self._next_line, None),
                delimiter=self._delimiter,
                skipinitialspace=self._spaced,
                strict=True,
            )
            try:
                cells = next(reader, None)
                if len(self._taken) > 1 and self._are_rows():
                    self.joined[self._taken[0][0]] = cells
                    raise csv.Error
            except csv.Error:
                self._again.extendleft(reversed(self._taken[1:]))
                del self._taken[1:]
                yield self._without_quoting()
                continue
            if cells is None:
                return
            if cells:
                yield self._checked(cells)

    def _next_line(self) -> str | None:
        line = self._again.popleft() if self._again else next(self._lines, None)
        if line is None:
            return None
        self._taken.append(line)
        self._size += len(line[1])
        if self._size > limits.RECORD_BYTES:
            raise limits.record_too_large(self._name, self._taken[0][0])
        return line[1]

    def _are_rows(self) -> bool:
        """Whether two stray quotation marks made one cell of lines that each have their date."""
        dated = set(range(self._width))
        for _, line in self._taken:
            if line.strip():
                cells = line.split(self._delimiter)
                dated &= {at for at, cell in enumerate(cells) if _DATE.match(cell)}
                if not dated or (self._delimiter == "\t" and len(cells) != self._width):
                    return False
        return self._taken[0][1].count(self._delimiter) + 1 >= self._width

    def _checked(self, cells: list[str]) -> tuple[int, Cells] | Row:
        problem = undecoded("".join(cells))
        if any(cell.strip() for cell in cells[self._width :]):
            problem = (
                f"it has {len(cells)} cells and the header has {self._width}; "
                "a cell that holds the delimiter needs quotes"
            )
        return self._broken(problem) if problem else (self._taken[0][0], cells)

    def _without_quoting(self) -> tuple[int, Cells] | Row:
        """Many writers never quote, so a headline may simply begin with a quotation."""
        cells = self._taken[0][1].rstrip("\n").split(self._delimiter)
        is_closed = all(cell.count('"') % 2 == 0 for cell in cells)
        # Tabs are not in prose, so the cells are sure unless the next line goes on with the last.
        stands_alone = self._delimiter == "\t" and self._next_is_a_row()
        if len(cells) == self._width and (is_closed or stands_alone):
            return self._checked(cells)
        return self._broken("a quotation mark is not closed, or not doubled inside a quoted cell")

    def _next_is_a_row(self) -> bool:
        return not self._again or self._again[0][1].count(self._delimiter) + 1 == self._width

    def _broken(self, problem: str) -> Row:
        return Row(self._taken[0][0], {"raw": "".join(text for _, text in self._taken)}, problem)
