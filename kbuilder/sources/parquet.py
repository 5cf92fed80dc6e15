"""Parquet files, streamed through pyarrow."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import Row

_BATCH_ROWS = 32  # few, since a small file can repeat one huge value in every row
_CHUNK_BYTES = 1 << 20


def read_parquet(file: Input) -> Iterator[Row]:
    with file.seekable() as stream:
        packed = stream.seek(0, 2)
        try:
            table = pq.ParquetFile(stream, buffer_size=_CHUNK_BYTES, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            limits.check_expansion(file.name, packed, sum(g.total_byte_size for g in groups))
            line, unpacked = 0, 0
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                unpacked += batch.nbytes
                limits.check_expansion(file.name, packed, unpacked)
                for cells in _in_microseconds(batch).to_pylist():
                    line += 1
                    yield Row(line, cells)
        except (pa.ArrowException, ValueError, OverflowError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise KBuilderError(f"{file.name} is not readable as Parquet: {reason}.") from None


def _in_microseconds(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Python's datetime cannot hold the nanoseconds that pandas writes."""
    for number, field in enumerate(batch.schema):
        if pa.types.is_timestamp(field.type) and field.type.unit == "ns":
            column = batch.column(number).cast(pa.timestamp("us", field.type.tz), safe=False)
            batch = batch.set_column(number, field.name, column)
    return batch
