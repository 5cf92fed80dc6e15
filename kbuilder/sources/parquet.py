"""Parquet files, streamed through Polars."""

from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import Row

_BATCH_ROWS = 32  # few, since a small file can repeat one huge value in every row
# Numbers of fields in parquet.thrift
_ROW_GROUPS, _COLUMNS, _COLUMN_METADATA, _UNCOMPRESSED_SIZE = 4, 1, 3, 6


def read_parquet(file: Input) -> Iterator[Row]:
    with file.seekable() as stream:
        packed = stream.seek(0, 2)
        try:
            limits.check_expansion(file.name, packed, _unpacked_size(stream))
            stream.seek(0)
            line, unpacked = 0, 0
            for batch in pl.scan_parquet(stream).collect_batches(chunk_size=_BATCH_ROWS):
                unpacked += int(batch.estimated_size())
                limits.check_expansion(file.name, packed, unpacked)
                for cells in batch.iter_rows(named=True):
                    line += 1
                    yield Row(line, cells)
        except (
            pl.exceptions.PolarsError,
            pl.exceptions.PanicException,
            ValueError,
            OverflowError,
        ) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise KBuilderError(f"{file.name} is not readable as Parquet: {reason}.") from None


def _unpacked_size(stream: IO[bytes]) -> int:
    """As the footer states it. Polars does not tell, and would unpack a whole page first."""
    try:
        stream.seek(-8, 2)
        length = int.from_bytes(stream.read(4), "little")
        stream.seek(-8 - length, 2)
        groups = _thrift(BytesIO(stream.read(length)), _STRUCT)[_ROW_GROUPS]
        columns = (column for group in groups for column in group[_COLUMNS])
        return sum(column[_COLUMN_METADATA][_UNCOMPRESSED_SIZE] for column in columns)
    except (OSError, LookupError, TypeError, RecursionError):
        raise ValueError("its footer is damaged or cut short") from None


# Types in Thrift's compact protocol
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def _thrift(data: BytesIO, kind: int) -> Any:
    """The next value. A struct is a dict by field number."""
    if kind in (_I16, _I32, _I64):
        zigzag = _varint(data)
        return zigzag >> 1 ^ -(zigzag & 1)
    if kind in (_LIST, _SET):
        size, item = divmod(data.read(1)[0], 16)
        return [_thrift(data, item) for _ in range(_varint(data) if size == 15 else size)]
    if kind == _STRUCT:
        fields, number = {}, 0
        while header := data.read(1)[0]:
            step, item = divmod(header, 16)
            number = number + step if step else _thrift(data, _I16)
            fields[number] = item == _TRUE if item in (_TRUE, _FALSE) else _thrift(data, item)
        return fields
    size = _varint(data) if kind == _BINARY else {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}[kind]
    if len(value := data.read(size)) < size:
        raise IndexError
    return value


def _varint(data: BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        value |= ((byte := data.read(1)[0]) & 127) << shift
        if byte < 128:
            return value
    raise IndexError
