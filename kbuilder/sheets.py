"""Any listing as CSV that a spreadsheet opens."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

from kbuilder.export.spreadsheets import write_sheet
from kbuilder.records import Listing
from kbuilder.terms import why_found


def as_sheet(records: Listing[Any]) -> bytes:
    """A record inside another is its name, and of candidates only the asserted ones are there."""
    rows = ([_cell(name, record[name]) for name in records.columns] for record in records)
    write_sheet(file := BytesIO(), records.columns, rows)
    return file.getvalue()


def _cell(column: str, value: Any) -> object:
    if column == "match":
        return why_found(value)
    if isinstance(value, list):
        stated = (one for one in value if not isinstance(one, Mapping) or one.get("asserted", True))
        return " | ".join(str(_cell("", one)) for one in stated)
    return value["name"] if isinstance(value, Mapping) else value
