"""Any table as rows of named cells. Entity lists and attention counts are read through here too."""

from collections.abc import Collection, Iterator
from pathlib import Path

from kbuilder.errors import KBuilderError
from kbuilder.options import Format
from kbuilder.sources.delimited import read_delimited
from kbuilder.sources.formats import detect_format
from kbuilder.sources.json_records import read_json_document, read_json_lines
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import Row, plain_name


def read_table(
    path: str | Path, expected: Collection[str] = (), encoding: str | None = None
) -> Iterator[Row]:
    """The rows of a CSV, TSV, xlsx, Parquet, JSON or JSON Lines file, compressed or not.

    The header is the row with the most `expected` column names.
    """
    file = Input(Path(path), str(path), encoding)
    return table_rows(file, detect_format(file), {plain_name(name) for name in expected})


def table_rows(
    file: Input, format: Format, expected: Collection[str], sheet: str | None = None
) -> Iterator[Row]:
    match format:
        case "csv":
            return read_delimited(file, expected)
        case "jsonl":
            return read_json_lines(file)
        case "json":
            return read_json_document(file)
        case "xlsx":
            from kbuilder.sources.workbook import read_workbook

            return read_workbook(file, expected, sheet)
        case "parquet":
            from kbuilder.sources.parquet import read_parquet

            return read_parquet(file)
    raise KBuilderError(f"{file.name} is not a table. Give a CSV, xlsx, Parquet or JSON file.")
