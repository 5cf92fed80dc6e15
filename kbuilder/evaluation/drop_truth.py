"""A table of true events: each row has a date, or a start and an end, and its entities."""

from pathlib import Path

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.sources.attention import DATE_COLUMNS, column_named
from kbuilder.sources.dates import DateColumn
from kbuilder.sources.rows import cell_text
from kbuilder.sources.tables import read_table

_START = ("start", "startdate", *DATE_COLUMNS)
_END = ("end", "enddate")
_ENTITIES = ("entities", "entity", "participants")


def read_true_events(path: str | Path) -> pl.DataFrame:
    """Frame[group, entity, start_date, end_date]. Entities are a list, or names between ; or |."""
    dates = DateColumn()
    events = []
    for row in read_table(path, _START + _END + _ENTITIES):
        start, end, listed = (column_named(row.cells, names) for names in (_START, _END, _ENTITIES))
        try:
            if row.problem or not (start and listed):
                raise ValueError(row.problem or "it needs the columns date and entities")
            last = end if end and cell_text(row.cells[end]) else start
            events.append((row.cells[listed], *(dates.read(row.cells[at]) for at in (start, last))))
        except ValueError as error:
            raise KBuilderError(f"{path}, line {row.line}: {str(error).rstrip('.')}.") from None
    try:
        reading = dates.decide(str(path))
    except KBuilderError:
        raise KBuilderError(f"{path} has ambiguous dates. Write them as 2010-01-12.") from None
    rows = [
        (group, name, first[reading].day, last[reading].day)
        for group, (names, first, last) in enumerate(events)
        for name in _names(names)
    ]
    if not rows:
        raise KBuilderError(f"{path} lists no entities. Give rows with a date and entities.")
    return pl.DataFrame(rows, ["group", "entity", "start_date", "end_date"], orient="row")


def _names(cell: object) -> list[str]:
    names = cell if isinstance(cell, list) else cell_text(cell).replace("|", ";").split(";")
    return [name for name in map(cell_text, names) if name]
