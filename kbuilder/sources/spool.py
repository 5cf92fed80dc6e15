"""Drafts on disk, so that every source is read and checked before the store is touched."""

import json
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.progress import Advance
from kbuilder.records import Rejection
from kbuilder.sources.articles import Columns, Draft
from kbuilder.sources.dates import DateColumn, Published
from kbuilder.sources.finding import Source
from kbuilder.sources.rows import Row

_EXAMPLES = 10
_TOGETHER = 32  # drafts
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

    def __init__(self, file: IO[bytes], options: ReadOptions, rejections: Rejections) -> None:
        self._file, self._options, self._rejections = file, options, rejections
        self.sizes: list[int] = []
        self.notes: list[str] = []
        self._readings: list[int] = []

    def add(self, source: Source, advance: Advance) -> None:
        """Keep all of a source's good rows, or none if it is refused."""
        start = self._file.tell()
        try:
            self._read(source, advance)
        except KBuilderError:
            self._file.seek(start)
            raise

    def __iter__(self) -> Iterator[tuple[Draft, Published]]:
        self._file.seek(0)
        for size, reading in zip(self.sizes, self._readings, strict=True):
            for draft in self._loaded(size):
                if literal := draft.unmended:
                    draft = draft._replace(
                        unmended=literal._replace(dates=(literal.dates[reading],) * 2)
                    )
                yield draft, draft.dates[reading]

    def _loaded(self, size: int) -> Iterator[Draft]:
        while size:
            # Safe to load: this process wrote it, to a nameless file.
            drafts: list[Draft] = pickle.load(self._file)
            size -= len(drafts)
            yield from drafts

    def _write(self, waiting: list[Draft], advance: Advance) -> None:
        pickle.dump(waiting, self._file, pickle.HIGHEST_PROTOCOL)
        advance(len(waiting))
        waiting.clear()

    def _read(self, source: Source, advance: Advance) -> None:
        dates = DateColumn(self._options.date_order, self._options.timezone)
        columns = Columns(self._options.columns, dates)
        size, rejected, passed_over = 0, 0, 0
        waiting: list[Draft] = []  # short ones are pickled together, which takes half the time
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
                waiting.append(draft)
                size += 1
                if len(waiting) == _TOGETHER or len(draft.text) > _LONG_TEXT:
                    self._write(waiting, advance)
        if waiting:
            self._write(waiting, advance)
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
        self.sizes.append(size)
