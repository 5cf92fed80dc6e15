"""The days on which an event may have begun, from what its own reports make of each."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Reals
from kbuilder.core.fitted import Scorer
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.events.dating.candidates import Candidates, likeliest, log_odds, signed_log
from kbuilder.events.dating.reports import IS_MAIN

# One report in this many may be a stray that predates its event, by up to so many days.
STRAYS = 10
STRAY_DAYS = 30
PROMPT_DAYS = 2
LONG_AGO_DAYS = 90


def own_reports(corpus: Corpus, hierarchy: Hierarchy, cues: pl.DataFrame) -> pl.DataFrame:
    """Each `article` that may date its `event`, with the fields of its main cue if it has one."""
    # A copy that appears a week later still says "on Tuesday", and means its original's Tuesday.
    is_copy = hierarchy.original != np.arange(len(corpus))
    is_copy &= hierarchy.event_of[hierarchy.original] == hierarchy.event_of
    reports = pl.DataFrame(
        {
            "article": np.arange(len(corpus)),
            "event": hierarchy.event_of.astype(np.int64),
            "published": corpus.days,
        }
    ).filter(~is_copy)
    main = cues.filter(IS_MAIN).select(
        "article", "first", "last", "precision", "planned", "weight", "sentence"
    )
    reports = reports.join(main, on="article", how="left", maintain_order="left")
    is_plan = pl.col("planned").fill_null(False)
    return reports.with_columns(
        planned=is_plan,
        is_preview=is_plan & ~is_plan.all().over("event"),
    )


def event_candidates(reports: pl.DataFrame, days: pl.DataFrame, chances: Reals) -> Candidates:
    """A row for each `event` and `day`. `days` are the rows of `report_candidates`.

    An event cannot begin after it is first reported, so a late report can confirm a day but not
    move it.
    """
    published, chance, named = pl.col("published"), pl.col("chance"), pl.col("named")
    opened, past_strays = published.min(), published.get(pl.len() // STRAYS)
    events = reports.filter(~pl.col("is_preview")).group_by("event").agg(
        opened=opened,
        closed=published.max(),
        onset=pl.when(past_strays - opened > STRAY_DAYS).then(opened).otherwise(past_strays),
        reports=pl.len(),
        prompt=(published == opened).sum(),
    )  # fmt: skip
    is_prompt, is_soon = published == pl.col("opened"), published <= pl.col("opened") + PROMPT_DAYS
    votes = (
        days.select("article", "day", "named", "sentence", "last", "weight", chance=chances)
        .join(reports.select("article", "event", "published", "is_preview"), on="article")
        .filter(~pl.col("is_preview"))
        .join(events, on="event")
        .sort("event", "day", ~named, -chance, "article")
    )
    rows = votes.group_by("event", "day", maintain_order=True).agg(
        pl.col("article", "named", "sentence", "last", *events.columns[1:]).first(),
        best=chance.max(),
        total=chance.sum(),
        at_first=(chance * is_prompt).sum(),
        soon=(chance * is_soon * named).sum(),
        naming=named.sum(),
        is_published=(published == pl.col("day")).any(),
        naming_first=(named & is_prompt).sum(),
        weight=pl.col("weight").max(),
    )
    rows = rows.with_columns(pl.col("total", "soon", "at_first").round(4)).with_columns(
        later=pl.col("soon").cum_sum(reverse=True).over("event") - pl.col("soon"),
    )
    # A preview that is not seen as one must not hide the day that the next day's reports name.
    is_in_time = pl.col("day") <= pl.col("onset") + (pl.col("naming") > 1)
    return Candidates.of(rows.filter(is_in_time & (named | pl.col("is_published"))), _features())


def _features() -> dict[str, pl.Expr]:
    first, mean = pl.col("at_first") / pl.col("prompt"), pl.col("total") / pl.col("reports")
    age, soon = pl.col("opened") - pl.col("day"), pl.col("soon")

    return {
        "reports: the first": log_odds(first),
        "reports: the surest": log_odds(pl.col("best")),
        "reports: all": log_odds(mean),
        "reports: count": pl.col("reports").clip(1, 30).log(),
        "named: at all": pl.col("named"),
        "named: weight": pl.col("weight"),
        "named: by how many": pl.col("naming").clip(0, 20).log1p(),
        "named: by the first": pl.col("naming_first") / pl.col("prompt"),
        "named: soon": soon.clip(0, 20).log1p(),
        "age: days": signed_log(age, 14),
        "age: none": age == 0,
        "age: after the first report": age < 0,
        "calendar: the month's first days": pl.col("day").cast(pl.Date).dt.day().clip(1, 4),
        "rivals: in the first": first.sum().over("event") - first,
        "rivals: in all": mean.sum().over("event") - mean,
        "rivals: earlier": (soon.cum_sum().over("event") - soon).clip(0, 20).log1p(),
        "rivals: later": pl.col("later").clip(0, 20).log1p(),
    }


def event_starts(
    days: Candidates, hierarchy: Hierarchy, scorers: Mapping[str, Scorer]
) -> pl.DataFrame:
    """The likeliest row of each event, with the chance that its day and month are right."""
    rows = days.judged(scorers, "an event").with_columns(
        story=hierarchy.parent[days.rows["event"].to_numpy()],
    )
    # In a story, a late part that names a day which another part covers, or one long ago,
    # only recalls it.
    chance, age = pl.col("day chance"), pl.col("opened") - pl.col("day")
    prompt = likeliest(rows, chance).filter(age <= PROMPT_DAYS)
    covered = prompt.select("story", "day", covered=True).unique()
    recalls = ((age > PROMPT_DAYS) & pl.col("covered").is_not_null()) | (age > LONG_AGO_DAYS)
    rows = rows.join(covered, on=["story", "day"], how="left")
    return likeliest(rows.filter((pl.col("story") == NO_PARENT) | ~recalls), chance)
