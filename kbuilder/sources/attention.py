"""Attention data: dated texts such as queries and posts, or dated counts for named entities."""

import re
from collections import Counter
from datetime import date
from pathlib import Path

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.sources.dates import DateColumn
from kbuilder.sources.tables import read_table

DATE_COLUMNS = ("date", "day", "published", "timestamp", "createdat", "datetime", "time")
_TEXT_COLUMNS = ("text", "query", "post", "tweet", "fulltext", "message", "content", "body")
# "entity" wins over a text column; the others lose, as a post's "name" is its author's.
_ITEM_COLUMNS = ("entity", *_TEXT_COLUMNS, "article", "page", "trend", "topic", "title", "name")
_COUNT_COLUMNS = (
    "count",
    "views",
    "pageviews",
    "frequency",
    "volume",
    "tweetvolume",
    "hits",
    "searches",
    "impressions",
    "clicks",
)
_COLUMNS = {"date": DATE_COLUMNS, "entity": _ITEM_COLUMNS, "count": _COUNT_COLUMNS}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*")
_LARGEST_COUNT = 10**12
_SCHEMA = {"day": pl.Date, "free_text": pl.Boolean, "item": pl.String, "count": pl.Int64}


def read_attention(path: str | Path, options: ReadOptions) -> pl.DataFrame:
    """Frame[day, free_text, item, count], with the counts of an item's day added up.

    A row that cannot be read refuses the file: a profile with holes would show false peaks.
    """
    dates = DateColumn(options.date_order, options.timezone)
    totals: Counter[tuple[tuple[date, date], bool, str]] = Counter()
    for row in read_table(path, _COLUMNS, ("date", "entity"), options.encoding):
        free_text = row.columns["entity"] in _TEXT_COLUMNS
        if not ("count" in row.cells or free_text) and len(row.header) > 2:
            found = ", ".join(row.header)[:200]
            raise row.refusal(f"name the column that has the counts count; the columns are {found}")
        item = " ".join(row.text("entity").split())
        count = row.text("count") if "count" in row.cells else "1"
        try:
            if item and (count or free_text):
                day_first, month_first = dates.read(row.cells["date"])
                totals[(day_first.day, month_first.day), free_text, item] += _count(count or "1")
        except ValueError as error:
            raise row.refusal(error) from None
    if not totals:
        raise KBuilderError(f"{path} has no attention data. Give rows of date, entity and count.")
    reading = dates.decide(str(path))
    rows = [(days[reading], *item, count) for (days, *item), count in totals.items()]
    return pl.DataFrame(rows, _SCHEMA, orient="row").group_by("day", "free_text", "item").sum()


def _count(text: str) -> int:
    # Counts are whole, so 1.234 and 1,234 are the same number.
    digits = re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text.replace(",", ".")
    try:
        number = float(digits)
    except ValueError:
        number = -1.0
    if not (0 <= number <= _LARGEST_COUNT and number.is_integer()):
        raise ValueError(f"the count {text[:40]!r} is not a whole number from 0 to 10^12")
    return int(number)
