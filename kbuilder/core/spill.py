"""A list that waits on disk."""

import io
import pickle
import weakref
from collections.abc import Iterable, Iterator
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
            _Packer(self._file).dump(item)
            self._file.flush()
        except OSError as error:
            raise KBuilderError(
                f"Cannot write to the temporary folder (TMPDIR): {error.strerror}."
            ) from None
        self._ends.append(self._file.tell())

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


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BufferedRandom) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._is_large = file.tell() > _PLAIN_BYTES

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, pl.DataFrame):
            return NotImplemented
        # The oldest layout of texts is the smallest, and the quickest to write.
        packed = value.write_ipc(
            None,
            compression="lz4" if self._is_large else "uncompressed",
            compat_level=pl.CompatLevel.oldest(),
        )
        return pl.read_ipc, (packed.getvalue(),)
