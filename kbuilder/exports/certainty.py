"""Which of an event's dates an export may state as facts."""

import polars as pl


def with_certainty(events: pl.DataFrame, wholes: pl.Series) -> pl.DataFrame:
    """Rows of EVENT with `start_stated`, `end_stated` and `date_certain`.

    A date is stated if a report gives it and it is no mere plan. A whole lasts until a late
    part, such as a telethon after an earthquake, and no report gives that as its end.
    """
    stated = ((pl.col("date_basis") == "text") & ~pl.col("planned")).fill_null(False)
    is_story = pl.col("id").is_in(wholes.implode()) & (pl.col("start_date") < pl.col("end_date"))
    return events.with_columns(
        start_stated=stated,
        end_stated=stated & ~is_story,
        date_certain=stated & ~is_story & pl.col("date_precision").eq_missing("day"),
    )
