"""More rows than should be held in memory."""

import io
import weakref
from collections.abc import Iterator
from itertools import pairwise
from tempfile import TemporaryFile

import polars as pl

from kbuilder.errors import KBuilderError

RUN_BYTES = 16_000_000


class Shelf:
    """Rows with the same columns, which come back in their order, in runs of bounded size.

    All but the last run are in a nameless temporary file, which not even a kill leaves behind.
    """

    def __init__(self) -> None:
        self.height = 0
        self._file: io.BufferedRandom | None = None
        self._ends = [0]
        self._held: list[pl.DataFrame] = []
        self._held_bytes = 0.0

    def add(self, rows: pl.DataFrame) -> None:
        each = rows.estimated_size() / max(rows.height, 1)
        for piece in rows.iter_slices(1 + int(RUN_BYTES / max(each, 1))):
            if self._held_bytes + each * piece.height > RUN_BYTES and self._held:
                self._write()
            self._held.append(piece)
            self._held_bytes += each * piece.height
        self.height += rows.height

    @property
    def is_one_run(self) -> bool:
        return self._file is None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        ends, held = self._ends.copy(), self._held.copy()
        if file := self._file:
            for start, end in pairwise(ends):
                file.seek(start)
                yield pl.read_ipc(io.BytesIO(file.read(end - start)))
        if held:
            yield pl.concat(held)

    def _write(self) -> None:
        packed = pl.concat(self._held, rechunk=True).write_ipc(None, compression="lz4")
        try:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.raw.close)  # with nothing left to flush
            self._file.seek(self._ends[-1])
            self._file.write(packed.getbuffer())
            self._file.flush()
        except OSError as error:
            raise KBuilderError(
                f"Cannot write to the temporary folder (TMPDIR): {error.strerror}."
            ) from None
        self._ends.append(self._file.tell())
        self._held, self._held_bytes = [], 0
