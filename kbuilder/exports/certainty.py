"""Which of an event's dates an export may state as facts."""

import polars as pl


def date_certainty(events: pl.DataFrame, nesting: pl.DataFrame) -> pl.DataFrame:
    """For rows of EVENT: `id`, `start_stated`, `end_stated` and `date_certain`.

    A date is stated if a report gives it and it is no mere plan. A whole's date basis is that of
    its first part, so its end is stated only if a part with a stated day ends with it.
    """
    stated = ((pl.col("date_basis") == "text") & ~pl.col("planned")).fill_null(False)
    to_the_day = stated & pl.col("date_precision").eq_missing("day")
    is_whole = pl.col("id").is_in(nesting["whole"].implode())
    parents = dict(nesting.select("part", "whole").rows())
    ends = dict(events.select("id", "end_date").rows())

    closed: set[str] = set()
    for part in events.filter(to_the_day, ~is_whole)["id"]:
        while (whole := parents.get(part)) and whole not in closed and ends[whole] == ends[part]:
            closed.add(whole)
            part = whole
    one_day = pl.col("start_date") == pl.col("end_date")
    end_stated = pl.col("id").is_in(list(closed)) | (stated & (~is_whole | one_day))
    return events.select(
        "id", start_stated=stated, end_stated=end_stated, date_certain=to_the_day & end_stated
    )
