"""The shares of true assertions, on a case that is small enough to count by eye."""

from datetime import date

import numpy as np
import polars as pl

from kbuilder.evaluation.assertions import score_assertions
from kbuilder.evaluation.measures import Found


def test_a_worked_example():
    rows = [  # its event, its story, the day, and the event that it was put in
        ("quake", "disaster", 1, 0),
        ("quake", "disaster", 1, 0),
        ("relief", "disaster", 9, 1),
        ("vote", None, 12, 2),
        ("match", None, 20, 3),
        ("strike", None, 20, 3),
        (None, None, 21, 4),
    ]
    labels = pl.DataFrame(rows, ["event", "story", "day", "found"], orient="row").with_columns(
        id=pl.int_range(pl.len()).cast(pl.String),
        published=pl.lit(date(2020, 1, 1)) + pl.duration(days="day"),
        happening=pl.col("event").is_not_null(),
        **dict.fromkeys(("narrowest", "wider", "batch")),
    )
    found = Found(labels["found"].to_numpy(), np.array([5, 5, 5, -1, -1, -1]), [(0, 1), (1, 2)])
    scores = score_assertions(found, np.array([0.95, 0.8, 0.8, 0.6, 0.6, 0.7]), labels)
    assert {name.removeprefix("asserted."): round(x, 2) for name, x in scores.items()} == {
        "real.precision": 0.8,  # one is opinion
        "real.recall": 0.6,  # the match and the strike have no event of their own
        "event.precision": 0.5,
        "event.recall": 1,
        "story.precision": 0,  # a quarter of its reports are strays
        "story.recall": 1,
        "part.precision": 0.67,
        "follows.precision": 0.5,
        "sure.precision": 1,
    }
