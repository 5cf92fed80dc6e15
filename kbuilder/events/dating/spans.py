"""How long events last, and which of them are only planned."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import polars as pl

from kbuilder.events.dating.reports import IS_DAY

# A cue from this weight up tells of a happening, and not of a statement or a state.
FRESH = 0.7
LONGEST_PAUSE_DAYS = 3
# Parts that a silence sets apart from their story extend it only with this share of its reports.
LEAST_SHARE = 0.2
# A silence outlasts the middle half of the story's reports, within these bounds.
SILENT_DAYS = (21, 90)


class _Part(NamedTuple):
    start: int
    end: int
    reports: int


def plans(reports: pl.DataFrame) -> pl.DataFrame:
    """The events that half of their reports announce, and that none has seen happen."""
    planned, is_dated = pl.col("planned"), pl.col("precision") != ""
    latest = pl.col("article", "first", "last", "precision", "sentence").filter(planned & is_dated)
    announced = reports.filter(planned.mean().over("event") >= 0.5).group_by("event").agg(
        latest.last(),  # plans get postponed
        opened=pl.col("published").min(),
        seen=pl.col("published").filter(~planned).max(),
        is_pending=planned.last(),
    )  # fmt: skip
    is_ahead = (pl.col("seen") < pl.col("first")).fill_null(True)
    named = pl.col("first").is_not_null()
    return announced.filter(pl.when(named).then(is_ahead).otherwise("is_pending")).select(
        "event",
        "article",
        "sentence",
        day=pl.coalesce("first", "opened"),
        end=pl.coalesce("last", "opened"),
        precision=pl.col("precision").fill_null("day"),
        planned=True,
    )


def event_ends(starts: pl.DataFrame, reports: pl.DataFrame, cues: pl.DataFrame) -> pl.Series:
    """An event lasts if the text gives a range, or if fresh things happen on the next days."""
    days = reports.join(starts.select("event", "day", "named"), on="event")
    naming = cues.filter(IS_DAY).select("article", day="first", names_it=True).unique()
    is_fresh = IS_DAY & (pl.col("weight") >= FRESH) & ~pl.col("planned")
    is_undated = pl.col("first").is_null() & ~pl.col("named")
    told = pl.when("names_it").then("day").when(is_fresh).then("first")
    by_event = (
        days.join(naming, on=["article", "day"], how="left")
        .with_columns(told=told.when(is_undated).then("published"))
        .group_by("event")
        .agg(pl.col("told").drop_nulls())
    )
    rows = starts.join(by_event, on="event", maintain_order="left")
    runs = [_run(*row) for row in rows.select("day", "told", "named").iter_rows()]
    in_text = pl.min_horizontal(pl.coalesce("last", "day"), "closed")
    return rows.select(pl.max_horizontal(in_text, pl.Series(runs, dtype=pl.Int64))).to_series()


def _run(start: int, told: list[int], is_named: bool) -> int:
    if len(told) < 2:
        return start
    fresh, run = Counter(told), [start]
    for day in sorted(fresh):
        if 0 < day - run[-1] <= LONGEST_PAUSE_DAYS and fresh[day] * 3 >= fresh[start]:
            run.append(day)
    # Undated reports of the next day or two are most often just late.
    evidence = sum(fresh[day] for day in run[1:]) if is_named else len(run) - 2
    return run[-1] if evidence >= 2 else start


def story_spans(members: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """When each story's main parts begin and end: not plans, early strays or late echoes."""
    dated = members.group_by("event", "part").len().join(parts, left_on="part", right_on="event")
    planned = pl.col("planned")
    stories = dated.filter(~planned | planned.all().over("event")).sort("day", "end", "len")
    listed = stories.group_by("event").agg("day", "end", "len")
    spans = [(event, *_span(list(map(_Part, *own)))) for event, *own in listed.iter_rows()]
    return pl.DataFrame(spans, dict.fromkeys(("event", "main", "end"), pl.Int64), orient="row")


def _span(parts: list[_Part]) -> tuple[int, int]:
    spells = list(_spells(parts))
    sizes = [sum(part.reports for part in spell) for spell in spells]
    enough = min(LEAST_SHARE * sum(sizes), max(sizes))
    main = compress(spells, (size >= enough for size in sizes))
    kept = [part for spell in main for part in spell]
    return kept[0].start, max(part.end for part in kept)


def _spells(parts: list[_Part]) -> Iterator[list[_Part]]:
    """The parts in runs with no silence inside. A story that moves fast falls silent sooner."""
    days = [part.start for part in parts for _ in range(part.reports)]
    quarter, (shortest, longest) = len(days) // 4, SILENT_DAYS
    silence = min(max(days[-1 - quarter] - days[quarter], shortest), longest)
    spell: list[_Part] = []
    reached = parts[0].start
    for part in parts:
        if part.start - reached > silence:
            yield spell
            spell = []
        spell.append(part)
        reached = max(reached, part.end)
    yield spell
