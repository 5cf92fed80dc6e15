"""Reading a user's labels: of articles, or a list of true events."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.sources.attention import DATE_COLUMNS
from kbuilder.sources.dates import DateColumn
from kbuilder.sources.rows import cell_text
from kbuilder.sources.tables import TableRow, read_table

_COLUMNS = {
    "id": ("id", "article", "articleid"),
    "event": ("event", "eventid"),
    "story": ("story", "storyid", "superevent"),
    "types": ("types", "type", "eventtype"),
    "wider": ("wider", "widerstory"),
    "narrowest": ("narrowest",),
    "happening": ("happening",),
    "batch": ("batch",),
}
_TRUE_EVENT_COLUMNS = {
    "date": ("start", "startdate", *DATE_COLUMNS),
    "end": ("end", "enddate"),
    "entities": ("entities", "entity", "participants"),
}
_SCHEMA = pl.Schema({**dict.fromkeys(_COLUMNS, pl.String()), "types": pl.List(pl.String)})
_NO = ("false", "no", "0")
# What spreadsheets, pandas and R write for an empty cell. As labels they would make one group.
_EMPTY = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null"})
_BETWEEN_TYPES = re.compile(r"[;,|\n]")


def read_labels(path: str | Path) -> pl.DataFrame:
    """A row for each labelled article: its id, and the other columns, which may be null."""
    labels: dict[str, dict[str, Any]] = {}
    for row in read_table(path, _COLUMNS):
        where = row.place
        article, given = _read_row(row)
        if not given:
            continue
        if not article:
            raise KBuilderError(f"{where} has no id. Give the article's id in a column named id.")
        known = labels.setdefault(article, {"id": article})
        known["types"] = sorted({*known.get("types", ()), *given.pop("types", ())})
        for level, text in given.items():
            if "\n\n" in text:  # how a list reads as text
                raise KBuilderError(f"{where} has more than one {level}. Give each article one.")
            label = _folded(text)
            if known.setdefault(level, label) != label:
                raise KBuilderError(
                    f"{where} gives article {article} the {level} {label!r}, and an earlier line "
                    f"gives it {known[level]!r}. Keep one of them."
                )
    if not labels:
        raise KBuilderError(
            f"{path} has no labels. It needs the column id, and event, story or types."
        )
    table = pl.DataFrame(list(labels.values()), schema=_SCHEMA)
    return table.with_columns(
        types=pl.when(pl.col("types").list.len() > 0).then("types"),
        happening=~pl.col("happening").is_in(_NO),
    )


def _read_row(row: TableRow) -> tuple[str, dict[str, Any]]:
    cells = {role: row.text(role) for role in row.cells}
    article = cells.pop("id", "")
    given: dict[str, Any] = {k: text for k, text in cells.items() if text.casefold() not in _EMPTY}
    # A list that went through a CSV file keeps its brackets and quotes.
    types = (word.strip("[]'\". ") for word in _BETWEEN_TYPES.split(given.pop("types", "")))
    if wanted := {_folded(word.replace("_", " ")) for word in types if word}:
        given["types"] = wanted
    return article, given


def _folded(label: str) -> str:
    """Case and spacing do not tell two apart."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def read_true_events(path: str | Path) -> pl.DataFrame:
    """Frame[group, entity, start_date, end_date]. Entities are a list, or names between ; or |."""
    dates = DateColumn()
    events = []
    for row in read_table(path, _TRUE_EVENT_COLUMNS, ("date", "entities")):
        period = (row.cells["date"], row.cells["end" if row.text("end") else "date"])
        try:
            events.append((row.cells["entities"], *map(dates.read, period)))
        except ValueError as error:
            raise row.refusal(error) from None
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
