"""Any table as rows of named cells."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from kbuilder.errors import KBuilderError
from kbuilder.options import Format
from kbuilder.sources.delimited import read_delimited
from kbuilder.sources.formats import detect_format
from kbuilder.sources.json_records import read_json_document, read_json_lines
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import Row, cell_text, plain_name


class TableRow(NamedTuple):
    place: str  # the file and the line, for messages
    cells: dict[str, Any]  # by role, for the roles that it has a column for
    columns: dict[str, str]  # by role: the column's plain name
    header: tuple[str, ...]

    def text(self, role: str) -> str:
        return cell_text(self.cells.get(role))

    def refusal(self, reason: object) -> KBuilderError:
        return KBuilderError(f"{self.place}: {str(reason).rstrip('.')}. Mend it and try again.")


def read_table(
    path: str | Path,
    columns: Mapping[str, Sequence[str]],
    required: Collection[str] = (),
    encoding: str | None = None,
) -> Iterator[TableRow]:
    """The rows of a CSV, TSV, xlsx, Parquet, JSON or JSON Lines file, compressed or not.

    `columns` has the plain names that each role's column may have, the preferred one first. A row
    that cannot be read, or lacks a `required` column, refuses the file.
    """
    file = Input(Path(path), str(path), encoding)

    @cache
    def find(header: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        written = {plain_name(column): column for column in reversed(header)}
        found = {
            role: name for role, names in columns.items() for name in names[::-1] if name in written
        }
        return found, {role: written[name] for role, name in found.items()}

    for row in table_rows(file, detect_format(file), set(chain(*columns.values()))):
        plain, written = find(header := tuple(row.cells))
        cells = {role: row.cells[column] for role, column in written.items()}
        found = TableRow(f"{path}, line {row.line}", cells, plain, header)
        if row.problem:
            raise found.refusal(row.problem)
        if missing := [role for role in required if role not in cells]:
            raise found.refusal(
                f"no column is called {missing[0]}; it has {', '.join(header)[:200]}"
            )
        yield found


def table_rows(
    file: Input, format: Format, expected: Collection[str], sheet: str | None = None
) -> Iterator[Row]:
    file.check_expansion()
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
        case "wordpress":
            from kbuilder.sources.wordpress import read_wordpress

            return read_wordpress(file)
        case "parquet":
            from kbuilder.sources.parquet import read_parquet

            return read_parquet(file)
    raise KBuilderError(f"{file.name} is not a table. Give a CSV, xlsx, Parquet or JSON file.")
