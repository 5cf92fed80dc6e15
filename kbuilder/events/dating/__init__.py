"""When events happened, as opposed to when they were reported.

Fitted scorers judge the days of each report, then of each event, then of each story. The likeliest
day is the estimate. If a report names it, it is asserted, as exactly as it is likely to be right.
"""

from collections.abc import Mapping

import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.fitted import Scorer, shipped
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.events.dating.happenings import event_candidates, event_starts, own_reports
from kbuilder.events.dating.reports import article_days, read_cues, report_candidates
from kbuilder.events.dating.spans import event_ends, plans, story_spans
from kbuilder.events.dating.stories import story_candidates, story_members, story_starts

__all__ = ["article_days", "date_events"]

# The chance from which a start is asserted, by precision
SURE_OF_AN_EVENT = {"day": 0.82, "month": 0.9}
SURE_OF_A_STORY = {"day": 0.85, "month": 0.96}


def date_events(
    corpus: Corpus, hierarchy: Hierarchy, scorers: Mapping[str, Scorer] | None = None
) -> pl.DataFrame:
    """A row for each event, with the date columns of the Event table. Articles are rows."""
    scorers, cues = scorers or shipped("days"), read_cues(corpus)
    days, reports = report_candidates(corpus, cues), own_reports(corpus, hierarchy, cues)
    candidates = event_candidates(reports, days.rows, days.chances(scorers["report"]))
    starts = event_starts(candidates, hierarchy, scorers)
    dated = _asserted(starts.with_columns(end=event_ends(starts, reports, cues)), SURE_OF_AN_EVENT)
    dated = _replaced(dated, _months(starts, reports), plans(reports))
    if hierarchy.is_whole.any():
        members = story_members(hierarchy)
        candidates = story_candidates(corpus, members, cues, starts, scorers)
        begun = story_starts(candidates, scorers["story"]).judged(scorers, "a story")
        dated = _replaced(dated, _stories(begun, members, dated))
    published, members_of = corpus.articles["published"], hierarchy.members
    is_named = pl.col("sentence").is_not_null()
    return dated.sort("event").select(
        start_date=pl.col("day").cast(pl.Date),
        end_date=pl.max_horizontal("day", "end").cast(pl.Date),
        date_basis=pl.when(is_named).then(pl.lit("text")).otherwise(pl.lit("publication")),
        date_precision="precision",
        date_sentence="sentence",
        planned=pl.col("planned"),
        date_article=pl.when(is_named).then("article"),
        date_probability="probability",
        date_asserted=pl.col("asserted").fill_null(False),
        first_report=published.gather(members_of.indices[members_of.indptr[:-1]]),
        last_report=published.gather(members_of.indices[members_of.indptr[1:] - 1]),
    )


def _asserted(starts: pl.DataFrame, sure: Mapping[str, float]) -> pl.DataFrame:
    """Each start at the finest precision that is sure enough, or else unasserted, as a day."""
    may_be = pl.col("named") & (pl.col("day") <= pl.col("closed"))
    holds = {name: may_be & (pl.col(f"{name} chance") >= least) for name, least in sure.items()}
    precisions = (pl.when(own).then(pl.lit(name)) for name, own in holds.items())
    chances = (pl.when(own).then(f"{name} chance") for name, own in holds.items())
    return starts.select(
        *("event", "day", "end", "article", "sentence"),
        precision=pl.coalesce(*precisions, pl.lit("day")),
        probability=pl.coalesce(*chances, "day chance"),
        asserted=pl.any_horizontal(holds.values()),
        planned=pl.col("day") > pl.col("closed"),
    )


def _months(starts: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """The events for which no day is named, but whose first report gives a month."""
    first = reports.unique("event", keep="first").filter(precision="month", planned=False)
    return first.join(starts.filter(~pl.col("named")), on="event", how="semi").select(
        *("event", "article", "sentence", "precision", "planned"),
        day="first",
        end=pl.min_horizontal("last", "published"),
    )


def _stories(starts: pl.DataFrame, members: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """A story whose parts are all plans is dated as the first of them."""
    ends = story_spans(members, parts).select("event", "end")
    begun = _asserted(starts.join(ends, on="event"), SURE_OF_A_STORY)
    dated = members.select("event", "part").join(parts, left_on="part", right_on="event")
    planned = dated.filter(pl.col("planned").all().over("event")).drop("part")
    first = planned.with_columns(pl.col("end").max().over("event")).sort("day", "article")
    return _replaced(begun, first.unique("event", keep="first"))


def _replaced(*dated: pl.DataFrame) -> pl.DataFrame:
    """The last row that is given for each event."""
    return pl.concat(dated, how="diagonal").unique("event", keep="last")
