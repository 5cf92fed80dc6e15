"""The days on which one report's news may have happened, and how likely each is.

Days are numbers here, as in `Corpus.days`.
"""

import polars as pl

from kbuilder.core.corpus import Corpus, Integers
from kbuilder.events.dating.candidates import Candidates, signed_log
from kbuilder.text.dates.cues import CONVINCING, HEADLINE, Cue
from kbuilder.text.dates.roles import SIGNS

IS_DAY = pl.col("precision") == "day"
IS_MAIN = (pl.col("rank") == 0) & (pl.col("weight") >= CONVINCING)
LOOKS_BACK = (
    r"(?i-u)\b(?:(?:last|this|past|recent|\w+(?:th|nd|rd)) (?:week|month|day|weekend)s?"
    r"|days|weeks|months|continu\w+|ongoing|latest|again|still|amid|since|earlier)\b"
)
_FORMS = ("calendar", "weekday", "near")


def read_cues(corpus: Corpus) -> pl.DataFrame:
    """The fields of every `Cue`, with its `article`, and its `rank` among that one's."""
    lines = corpus.articles.select(
        article=pl.int_range(pl.len()), published=corpus.days, line=pl.col("dates").str.split("\n")
    )
    fields = pl.col("line").str.splitn("\t", len(Cue._fields)).struct.rename_fields(Cue._fields)
    cues = lines.explode("line").filter(pl.col("line") != "").with_columns(fields).unnest("line")
    return cues.with_columns(
        pl.col("first", "last").str.to_date("%Y-%m-%d").cast(pl.Int64),
        pl.col("weight", "sentence_echo", "clause_echo").cast(pl.Float64),
        pl.col("position", "mentions").cast(pl.Int64),
        pl.col("planned") == "1",
        rank=pl.int_range(pl.len()).over("article"),
    )


def article_days(corpus: Corpus) -> Integers:
    """The day on which each article's news happened, by the weights of its cues alone."""
    main = read_cues(corpus).filter(IS_MAIN & IS_DAY & ~pl.col("planned"))
    days = corpus.days.copy()
    days[main["article"].to_numpy()] = main["first"].to_numpy()
    return days


def has_sign(sign: str) -> pl.Expr:
    return pl.col("signs").str.contains(sign, literal=True)


def report_candidates(corpus: Corpus, cues: pl.DataFrame) -> Candidates:
    """A row for each `article` and `day`: those that it has `named`, its own and the one before."""
    weight = pl.col("weight")
    named = cues.filter(IS_DAY & ~pl.col("planned") & (weight > 0))
    articles = corpus.articles.select(
        "title",
        "lead",
        article=pl.int_range(pl.len()),
        published=corpus.days,
        length=corpus.words.text.sum(axis=1),
    )
    unnamed = [articles.select("article", day=pl.col("published") - back) for back in (0, 1)]
    named = named.drop("published").rename({"first": "day"})
    others = cues.group_by("article").agg(
        plan=weight.filter("planned").max(), month=weight.filter(~IS_DAY).max()
    )
    rows = (
        pl.concat([named.select("article", "day"), *unnamed])
        .unique()
        .join(named, on=["article", "day"], how="left")
        .join(articles, on="article")
        .join(others, on="article", how="left")
        .with_columns(
            pl.col("weight", "sentence_echo", "clause_echo").fill_null(0),
            named=pl.col("sentence").is_not_null(),
            age=pl.col("published") - pl.col("day"),
        )
        .sort("article", "day")
    )
    nearest = pl.col("clause").str.to_lowercase().str.extract_all(r"[a-z']+")
    before = pl.col("clause").str.to_lowercase().str.extract(r"([a-z.]+ _)")
    after = pl.col("clause").str.to_lowercase().str.extract(r"(_ [a-z.,']+)")
    return Candidates.of(rows, _features(), pl.concat_list(nearest, before, after))


def _features() -> dict[str, pl.Expr]:
    age, named, weight, lead = map(pl.col, ("age", "named", "weight", "lead"))
    weekday = (pl.col("published") + 3) % 7

    def most(value: pl.Expr) -> pl.Expr:
        return value.max().over("article")

    return {
        "phrase: there is one": named,
        "phrase: weight": weight,
        "phrase: convinces": weight >= CONVINCING,
        "phrase: mentions": pl.col("mentions").log(),
        "phrase: a range": pl.col("last") > pl.col("day"),
        **{f"phrase: {sign}": has_sign(sign) for sign in (*_FORMS, *SIGNS)},
        "place: headline": pl.col("position") == HEADLINE,
        "place: lead": pl.col("position") == 0,
        "place: sentence": pl.col("position").clip(0).log1p(),
        "place: told in the lead": (pl.col("position") == 0) & has_sign("told") & (age > 2),
        "headline: in the sentence": pl.col("sentence_echo"),
        "headline: in the clause": pl.col("clause_echo"),
        "headline: less than a rival": most(pl.col("clause_echo")) - pl.col("clause_echo"),
        **{f"age: {days}": age == days for days in (0, 1)},
        **{f"age: {days}, named": named & (age == days) for days in (0, 1)},
        "age: days": signed_log(age, 14),
        "rivals: count": named.sum().over("article") - named,
        "rivals: lead of the heaviest": most(weight) - weight,
        "rivals: earlier": weight.cum_sum().over("article") - weight,
        "rivals: later": weight.cum_sum(reverse=True).over("article") - weight,
        "rivals: the day before": weight.shift().over("article") * (age.diff() == -1),
        "rivals: a plan": pl.col("plan"),
        "rivals: a month": pl.col("month"),
        "report: length": pl.col("length").clip(10, 200).log(),
        "report: perfect tense": lead.str.contains(r" (has|have) "),
        "report: past tense": lead.str.contains(r" (was|were) "),
        "report: looks back": lead.str.contains(LOOKS_BACK),
        "report: a question": pl.col("title").str.contains(r"\?|^(?:Why|How|What|The) "),
        "report: no headline": pl.col("title") == "",
        "report: on Monday": weekday == 0,
        "report: at the weekend": weekday >= 5,
    }
