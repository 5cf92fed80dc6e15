"""A list that waits on disk."""

import copyreg
import io
import pickle
import weakref
from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import Any, Generic, TypeVar

import polars as pl

from kbuilder.errors import KBuilderError

Item = TypeVar("Item")

_PLAIN_BYTES = 64_000_000  # up to here, time counts for more than space


class Spill(Generic[Item]):
    """Items in a nameless temporary file, which not even a kill leaves behind."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file: io.BufferedRandom | None = None
        self._ends = [0]
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        try:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.raw.close)  # with nothing left to flush
            self._file.seek(self._ends[-1])
            pickler = pickle.Pickler(self._file, pickle.HIGHEST_PROTOCOL)
            pack = partial(_packed, is_large=self._ends[-1] > _PLAIN_BYTES)
            pickler.dispatch_table = {**copyreg.dispatch_table, pl.DataFrame: pack}
            pickler.dump(item)
            self._file.flush()
        except OSError as error:
            raise KBuilderError(
                f"Cannot write to the temporary folder (TMPDIR): {error.strerror}."
            ) from None
        self._ends.append(self._file.tell())

    def cut(self, length: int) -> None:
        """Keep only the first items."""
        del self._ends[length + 1 :]

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> Item:
        if self._file is None or not 0 <= number < len(self):
            raise IndexError(number)
        self._file.seek(self._ends[number])
        item: Item = pickle.load(self._file)
        return item

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))


def _packed(rows: pl.DataFrame, *, is_large: bool) -> tuple[Any, ...]:
    # The oldest layout of texts is the smallest, and the quickest to write.
    packed = rows.write_ipc(
        None,
        compression="lz4" if is_large else "uncompressed",
        compat_level=pl.CompatLevel.oldest(),
    )
    return pl.read_ipc, (packed.getvalue(),)
