"""The days on which a story may have begun: those of its parts, and those that its reports name.

The core event stands out in three ways: reports swell after it, later ones recall its day, and
its own are worded as news of an onset, not as a preview or a sequel.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.fitted import Scorer
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.events.dating.candidates import Candidates, likeliest, log_odds, signed_log
from kbuilder.events.dating.reports import IS_DAY, has_sign
from kbuilder.events.dating.spans import story_spans
from kbuilder.events.dating.wording import KINDS, STAGES, kinds, retold, wording

# Where no day has this score, the estimate is the start of the story's main parts.
PLAUSIBLE = 0.15
# A day that a report names is worth more, as only that can be asserted.
UNNAMED = 0.5
# The kinds of feature that tell how far to trust the best day, beside its score
_OF_TRUST = ("story", "older", "time: from")


def story_members(hierarchy: Hierarchy) -> pl.DataFrame:
    """Each `article` of each `event` that has parts, and the `part` that it reports."""
    events, articles = (one.astype(np.int64) for one in hierarchy.members.tocoo().coords)
    parts = hierarchy.event_of[articles].astype(np.int64)
    members = pl.DataFrame({"event": events, "article": articles, "part": parts})
    return members.filter(hierarchy.is_whole[events]).sort("event", "article")


def story_candidates(
    corpus: Corpus,
    members: pl.DataFrame,
    cues: pl.DataFrame,
    parts: pl.DataFrame,
    scorers: Mapping[str, Scorer],
) -> Candidates:
    """A row for each story, as `event`, and `day`. `parts` has the likeliest day of each part."""
    articles = members["article"].to_numpy()
    worded = wording(corpus, np.unique(articles))
    stages = worded.rows.select("article", **{one: worded.chances(scorers[one]) for one in STAGES})
    spans = story_spans(members, parts.select("event", "day", end="day", planned=False))
    parts = parts.select(
        "day", "named", "sentence", chance="day chance", part="event", cited="article"
    )
    reports = (
        members.join(stages, on="article", maintain_order="left")
        .join(parts, on="part", maintain_order="left")
        .with_columns(
            published=corpus.days[articles],
            retold=retold(corpus, articles, members["event"].to_numpy()),
            **kinds(corpus, articles),
        )
    )
    mentions = members.join(_either_way(cues), on="article", maintain_order="left_right")
    published = pl.col("published")
    stories = reports.group_by("event").agg(
        pl.col(STAGES).filter(published == published.min()).mean().name.prefix("first_"),
        pl.col(*STAGES, *KINDS).mean().name.prefix("mean_"),
        reports=pl.len(),
        parts=pl.col("part").n_unique(),
        opened=published.min(),
        closed=published.max(),
        earliest=pl.col("day").min(),
    )
    rows = (
        _of_parts(reports)
        .join(_of_mentions(mentions), on=["event", "day"], how="full", coalesce=True)
        .join(stories, on="event")
        .join(spans.select("event", "main"), on="event")
        .with_columns(
            pl.col("size", "naming", "recalling", "announcing", "part_chance").fill_null(0),
            named=pl.col("naming").is_not_null() | pl.col("part_sentence").is_not_null(),
            sentence=pl.coalesce("part_sentence", "sentence"),
            article=pl.when(pl.col("part_sentence").is_null()).then("article").otherwise("cited"),
        )
        .sort("event", "day")
    )
    rows = rows.join(_around(rows, reports, mentions), on=["event", "day"], maintain_order="left")
    return Candidates.of(rows, _features())


def story_starts(days: Candidates, scorer: Scorer) -> Candidates:
    """The best row of each story, for the scorers that tell whether its day and month are right."""
    score, day = pl.col("score"), pl.col("day").cast(pl.Date)
    kept = {name: own for name, own in days.features.items() if name.startswith(_OF_TRUST)}
    rows = days.rows.with_columns(**kept, score=days.chances(scorer)).with_columns(
        rivals=score.sum().over("event") - score, earlier=score.cum_sum().over("event") - score
    )
    rows = rows.filter((pl.col("day") == pl.col("main")) | (score >= PLAUSIBLE))
    features = {
        "score: its own": log_odds(score),
        "score: of its rivals": pl.col("rivals").round(4).log1p(),
        "score: of earlier days": pl.col("earlier").round(4).log1p(),
        "calendar: day of the month": day.dt.day().log(),
        **{name: pl.col(name) for name in kept},
    }
    worth = score * pl.when("named").then(1).otherwise(UNNAMED)
    return Candidates.of(likeliest(rows, worth), features)


def _either_way(cues: pl.DataFrame) -> pl.DataFrame:
    """With no verb in the past tense, "Wednesday's vote" may as well be the coming one."""
    is_open = has_sign("weekday") & ~has_sign("past") & ~has_sign("told")
    age = pl.col("published") - pl.col("first")
    coming = cues.filter(is_open & age.is_between(3, 6))
    return pl.concat([cues, coming.with_columns(pl.col("first", "last") + 7, weight=0.0)])


def _of_parts(reports: pl.DataFrame) -> pl.DataFrame:
    surest = reports.sort(~pl.col("named"), -pl.col("chance"), "article")
    return surest.group_by("event", "day", maintain_order=True).agg(
        pl.col("cited").first(),
        pl.col("onset", "retold", *KINDS).mean(),
        part_sentence=pl.col("sentence").first(),
        part_chance=pl.col("chance").max(),
        size=pl.len(),
    )


def _of_mentions(mentions: pl.DataFrame) -> pl.DataFrame:
    age = pl.col("published") - pl.col("first")
    heaviest = mentions.filter(IS_DAY).sort(-pl.col("weight"), "article", "rank")
    return heaviest.group_by("event", day="first", maintain_order=True).agg(
        pl.col("article", "sentence").first(),
        pl.col("weight", "sentence_echo").max(),
        pl.col("position").min(),
        naming=pl.len(),
        naming_parts=pl.col("part").n_unique(),
        recalling=(age > 2).sum(),
        announcing=(age < 0).sum(),
        attribute=has_sign("attribute").sum(),
        bound=has_sign("bound").sum(),
        began=pl.col("clause").str.contains(r"beg[aiu]n|start|erupt|broke out|open").sum(),
        vote=pl.col("clause").str.contains(r"elect|poll|vot[ei]|referend|ballot").sum(),
    )


def _around(rows: pl.DataFrame, reports: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """What lies before and after each day."""
    days = rows.select("event", "day")

    def total(items: pl.DataFrame, time: str, value: pl.Expr, until: int) -> pl.Series:
        """The sum over a story's items up to so many days after each day."""
        sums = items.sort("event", time, "article").select(
            "event", at=time, sum=value.cum_sum().over("event").round(4)
        )
        limits = days.with_columns(at=pl.col("day") + until)
        reached = limits.join_asof(sums, on="at", by="event", check_sortedness=False)
        return reached["sum"].fill_null(0)

    one = pl.col("article").is_not_null().cast(pl.Float64)
    past = mentions.filter(pl.col("last") < pl.col("published") - 2)
    return days.with_columns(
        **{f"by {n}": total(reports, "published", one, n) for n in (-8, -1, 2, 7)},
        **{f"{stage} before": total(reports, "day", pl.col(stage), -2) for stage in STAGES},
        **{f"{stage} by": total(reports, "day", pl.col(stage), 1) for stage in STAGES},
        before=total(reports, "day", one, -2),
        eve=total(reports, "day", one, -1),
        by=total(reports, "day", one, 1),
        older=total(past, "last", one, -2),
        much_older=total(past, "last", one, -366),
    )


def _features() -> dict[str, pl.Expr]:
    c = pl.col
    day, reports = c("day"), c("reports")

    def count(value: pl.Expr) -> pl.Expr:
        return value.fill_null(0).clip(0, 30).log1p()

    def behind(value: pl.Expr) -> pl.Expr:
        return count(value).max().over("event") - count(value)

    burst = c("by 2") - c("by -1")
    part_day = pl.when(c("size") > 0).then(day)
    previous = part_day.shift().forward_fill().over("event")
    following = part_day.shift(-1).backward_fill().over("event")
    features = {
        "story: reports": count(reports),
        "story: parts": count(c("parts")),
        "story: length": signed_log(c("closed") - c("opened"), 200),
        "time: from the first report": signed_log(day - c("opened"), 200),
        "time: to the last report": signed_log(c("closed") - day, 200),
        "time: of the first part": day == c("earliest"),
        "time: near the first part": (day - c("earliest")).abs() <= 1,
        "time: of the first main part": day == c("main"),
        "time: before the main parts": signed_log((c("main") - day).clip(0), 60),
        "time: before any part": day < c("earliest") - 1,
        "time: since a part": signed_log(day - previous, 60),
        "time: until a part": signed_log(following - day, 60),
        "part: there is one": c("size") > 0,
        "part: retold": c("retold"),
        "part: retold less than a rival": c("retold").max().over("event") - c("retold"),
        "part: share": c("size") / reports,
        "part: sure of its day": c("part_chance"),
        "part: names its day": c("part_sentence").is_not_null(),
        "reports: before": count(c("before")),
        "reports: share before": c("before") / reports,
        "reports: of the day before": count(c("eve") - c("before")),
        "reports: in the week before": count(c("by -1") - c("by -8")),
        "reports: in three days": count(burst),
        "reports: share in three days": burst / reports,
        "reports: share in a week": (c("by 7") - c("by -1")) / reports,
        "reports: fewer than at the peak": behind(burst),
        "named: at all": c("named"),
        "named: by reports": count(c("naming")),
        "named: by parts": count(c("naming_parts")),
        "named: share of parts": c("naming_parts") / c("parts"),
        "named: less than a rival": behind(c("naming_parts")),
        "named: weight": c("weight"),
        "named: with the headline's words": c("sentence_echo"),
        "named: sentence": c("position").clip(0).log1p(),
        "named: later": count(c("recalling")),
        "named: later, less than a rival": behind(c("recalling")),
        "named: ahead": count(c("announcing")),
        "named: ahead, less than a rival": behind(c("announcing")),
        "named: as an attribute": count(c("attribute")),
        "named: as a bound": count(c("bound")),
        "named: as a beginning": count(c("began")),
        "named: as a vote": count(c("vote")),
        "named: as a vote, less than a rival": behind(c("vote")),
        "older: times": count(c("older") - c("much_older")),
        "older: times by report": ((c("older") - c("much_older")) / reports).clip(0, 2),
        "older: years": (c("much_older") / reports).clip(0, 2),
        "older: most recalled": count(c("recalling").shift().cum_max().over("event")),
    }
    for stage in STAGES:
        before, by, mean = c(f"{stage} before"), c(f"{stage} by"), c(f"mean_{stage}")
        features |= {
            f"{stage}: the story": mean,
            f"{stage}: the first reports": c(f"first_{stage}"),
            f"{stage}: before": (before + 0.01) / (c("before") + 0.03),
            f"{stage}: around": (by - before) / (c("by") - c("before") + 0.01),
            f"{stage}: after": (mean * reports - by + 0.01) / (reports - c("by") + 0.03),
        }
    for kind in KINDS:
        features |= {f"part: {kind}": c(kind), f"story: {kind}": c(f"mean_{kind}")}
    features["onset: less than a rival"] = c("onset").max().over("event") - c("onset").fill_null(0)
    features["onset: reports before"] = count(c("onset before"))
    return features
