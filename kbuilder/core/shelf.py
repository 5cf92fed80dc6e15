"""More rows than should be held in memory."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from kbuilder.core.spill import Spill

RUN_BYTES = 16_000_000


class Shelf:
    """Rows with the same columns, which come back in their order, in runs of bounded size.

    All but the last run wait on disk.
    """

    def __init__(self) -> None:
        self.height = 0
        self._runs: Spill[pl.DataFrame] = Spill()
        self._held: list[pl.DataFrame] = []
        self._held_bytes = 0.0

    def add(self, rows: pl.DataFrame) -> None:
        each = rows.estimated_size() / max(rows.height, 1)
        for piece in rows.iter_slices(1 + int(RUN_BYTES / max(each, 1))):
            if self._held_bytes + each * piece.height > RUN_BYTES and self._held:
                self._runs.append(pl.concat(self._held, rechunk=True))
                self._held, self._held_bytes = [], 0
            self._held.append(piece)
            self._held_bytes += each * piece.height
        self.height += rows.height

    @property
    def is_one_run(self) -> bool:
        return not len(self._runs)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return chain(self._runs, [pl.concat(self._held)] if self._held else ())
