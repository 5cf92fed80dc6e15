"""Drafts on disk, so that every source is read and checked before the store is touched."""

import json
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from kbuilder.core.disk_list import DiskList
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.progress import Advance
from kbuilder.records import Rejection
from kbuilder.sources.articles import Columns, Draft
from kbuilder.sources.dates import DateColumn, Published
from kbuilder.sources.finding import Source
from kbuilder.sources.rows import Row

_EXAMPLES = 10
_ROWS_A_STEP = 32
_LONG_TEXT = 100_000  # characters
_ROWS_TO_FIND_COLUMNS = 1_000
_REJECTED_BEFORE_ANY_ARTICLE = 100_000


@dataclass
class Rejections:
    """Counts rejected rows, keeps the first few, and writes them all to `file` as JSON Lines."""

    file: IO[str] | None = None
    count: int = 0
    examples: list[Rejection] = field(default_factory=list)

    def add(self, name: str, row: Row, reason: str) -> Rejection:
        rejection = Rejection(f"{name}, {row.part}" if row.part else name, row.line, reason)
        self.count += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(rejection)
        if self.file:
            cells = {str(column): value for column, value in row.cells.items()}
            self.file.write(json.dumps({**rejection._asdict(), "row": cells}, default=str) + "\n")
        return rejection


class Spool:
    """The drafts of the sources that were read to their end."""

    def __init__(self, options: ReadOptions, rejections: Rejections) -> None:
        self._drafts: DiskList[Draft] = DiskList()
        self._options, self._rejections = options, rejections
        self.notes: list[str] = []
        self.characters = 0  # of all the texts that were read
        self._ends: list[int] = []  # of each source's rows
        self._readings: list[int] = []  # of each source's dates

    def add(self, source: Source, advance: Advance) -> None:
        """Keep all of a source's good rows, or none if it is refused."""
        start = len(self)
        try:
            self._read(source, advance)
        except KBuilderError:
            self._drafts.cut(start)
            raise

    def source_of(self, number: int) -> int:
        return bisect(self._ends, number)

    def __len__(self) -> int:
        return len(self._drafts)

    def __getitem__(self, number: int) -> tuple[Draft, Published]:
        """While its source is still being read, a row's date is taken to be day first."""
        draft, source = self._drafts[number], self.source_of(number)
        reading = self._readings[source] if source < len(self._readings) else 0
        if literal := draft.unmended:
            draft = draft._replace(unmended=literal._replace(dates=(literal.dates[reading],) * 2))
        return draft, draft.dates[reading]

    def __iter__(self) -> Iterator[tuple[Draft, Published]]:
        return map(self.__getitem__, range(len(self)))

    def _read(self, source: Source, advance: Advance) -> None:
        dates = DateColumn(self._options.date_order, self._options.timezone)
        columns = Columns(self._options.columns, dates)
        size, rejected, passed_over = 0, 0, 0
        first: Rejection | None = None
        for row in source.rows():
            if row.note:
                self.notes.append(row.note)
            try:
                if row.problem:
                    raise ValueError(row.problem)
                draft = columns.draft(row)
            except ValueError as error:
                rejection = self._rejections.add(source.name, row, str(error))
                first, rejected = first or rejection, rejected + 1
                if not size and rejected == _ROWS_TO_FIND_COLUMNS:
                    columns.require_fields(source.name)
                if not size and rejected == _REJECTED_BEFORE_ANY_ARTICLE:
                    break
            else:
                if draft is None:
                    passed_over += 1
                    continue
                self._drafts.append(draft)
                self.characters += len(draft.text)
                if len(draft.text) > _LONG_TEXT:
                    self._drafts.end_page()
                if (size := size + 1) % _ROWS_A_STEP == 0:
                    advance(_ROWS_A_STEP)
        advance(size % _ROWS_A_STEP)
        columns.require_fields(source.name)
        if first and not size:
            raise KBuilderError(f"{first}, and no other row is an article. See docs/inputs.md.")
        if passed_over:
            self.notes.append(
                f"{source.name}: passed over {passed_over:,} that are not published posts."
            )
        if source.poll and source.poll.unchanged:
            self.notes.append(f"{source.name} has not changed.")
        elif not size:
            self.notes.append(f"{source.name} holds no articles.")
        self._readings.append(dates.decide(source.name))
        self._ends.append(len(self))
