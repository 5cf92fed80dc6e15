"""Where an event happened, and who did it or had it done to them.

One model for each role scores an entity in one article. A second weighs those scores over an
event's reports. A story's places and actors are those that hold for most of its events.
"""

from collections.abc import Mapping
from itertools import starmap

import numpy as np
import polars as pl
from scipy.special import expit, logit

from kbuilder.core.corpus import Corpus
from kbuilder.core.fitted import Features, Scorer, shipped
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.workers import pieces
from kbuilder.entities.entity import OTHER, PLACE
from kbuilder.events.mention_features import MentionReader, Mentions
from kbuilder.text.lead import sentence_at

ROLES = ("place", "actor")
ASSERTED = {"place": 0.7, "actor": 0.6, "subject": 0.5}  # from this probability up
MOST_PARTS = 2 / 3
_WORTH_WEIGHING = 0.05
_ARTICLES_AT_ONCE = 2_500


def find_roles(corpus: Corpus, hierarchy: Hierarchy, openings: pl.DataFrame) -> pl.DataFrame:
    """Frame[event, entity, role, probability, asserted], with the article and position to cite."""
    scorers, reader = shipped("roles"), MentionReader(corpus, openings)
    runs = pieces(range(len(corpus)), _ARTICLES_AT_ONCE)
    scored = pl.concat(score_mentions(reader.read(run), scorers) for (run,) in runs)
    rows, features = event_features(corpus, hierarchy, scored)
    chances = {role: expit(scorers[f"{role} of an event"](features)) for role in ROLES}
    own = rows.with_columns(**chances)
    every = pl.concat([own, _of_stories(own, hierarchy)], how="diagonal")
    kind = pl.lit(corpus.entities["kind"]).gather("entity")
    place, actor = pl.col("place"), pl.col("actor")
    role = (
        pl.when((kind == OTHER) & (pl.max_horizontal(ROLES) < ASSERTED["actor"]))
        .then(pl.lit("subject"))
        .when(place > actor)
        .then(pl.lit("place"))
        .otherwise(pl.lit("actor"))
    )
    probability = pl.coalesce(pl.when(role == one).then(one) for one in ASSERTED).round(3)
    asserted = probability >= role.replace_strict(ASSERTED)
    cited = (pl.when(asserted).then(name) for name in ("article", "position"))
    return every.select(
        "event", "entity", *cited, role=role, probability=probability, asserted=asserted
    )


def usual_role(kind: pl.Expr) -> pl.Expr:
    """Of an entity for which no report suggests one."""
    return kind.replace_strict({PLACE: "place", OTHER: "subject"}, default="actor")


def score_mentions(mentions: Mentions, scorers: Mapping[str, Scorer]) -> pl.DataFrame:
    chances = {role: expit(scorers[role](mentions.features, mentions.uses)) for role in ROLES}
    in_headline = mentions.features["where: in the headline"]
    scored = mentions.rows.with_columns(**chances, subject=in_headline.astype(np.float64))
    return scored.filter(pl.max_horizontal(*ASSERTED) > _WORTH_WEIGHING)


def event_features(
    corpus: Corpus, hierarchy: Hierarchy, scored: pl.DataFrame
) -> tuple[pl.DataFrame, Features]:
    """For each event without parts and each entity of its reports, copies aside."""
    reports = pl.DataFrame(
        {"event": hierarchy.event_of, "day": corpus.days, "original": hierarchy.original}
    )
    reports = reports.with_columns(article=pl.int_range(pl.len())).filter(
        (pl.col("original") == pl.col("article"))
        | (pl.col("event").gather("original") != pl.col("event"))
    )
    reports = reports.with_columns(
        reports=pl.len().over("event"), is_early=pl.col("day") == pl.col("day").min().over("event")
    ).with_columns(early=pl.col("is_early").sum().over("event"))
    # In whole thousandths, which add up to the same in any order
    chances = (pl.col(*ASSERTED) * 1000).round().cast(pl.Int64)
    rows = scored.with_columns(chances).join(reports, on="article").sort("article", "entity")
    best = pl.max_horizontal(ROLES).arg_max()
    rows = (
        rows.group_by("event", "entity")
        .agg(
            pl.col("article", "position").get(best),
            pl.col("reports").first(),
            naming=pl.len() / pl.col("reports").first(),
            subject=pl.col("subject").sum() / pl.col("reports").first() / 1000,
            **{f"{r}: mean": pl.col(r).sum() / pl.col("reports").first() for r in ROLES},
            **{f"{r}: highest": pl.col(r).max() for r in ROLES},
            **{
                f"{r}: at first": (pl.col(r) * pl.col("is_early")).sum() / pl.col("early").first()
                for r in ROLES
            },
        )
        .sort("event", "entity")
    )
    rows = rows.with_columns(
        **{f"{r}: of the best": pl.col(f"{r}: mean").max().over("event") for r in ROLES},
        **{f"{r}: of all": pl.col(f"{r}: mean").round().sum().over("event") / 10 for r in ROLES},
    )
    features = {
        name: logit(np.clip(rows[name].to_numpy() / 1000, 0.005, 0.995))
        for name in rows.columns
        if ":" in name
    }
    features |= {
        "size: reports": np.log(rows["reports"].to_numpy()),
        "size: naming": rows["naming"].to_numpy(),
    }
    return rows["event", "entity", "article", "position", "subject"], features


def with_sentences(participants: pl.DataFrame, openings: pl.DataFrame) -> pl.DataFrame:
    """With the `sentence` at each position, in its place."""
    on, position = ["article", "position"], pl.col("position")
    wanted = participants[on].drop_nulls().unique().sort(on)
    wanted = wanted.with_columns(openings["text"].gather(wanted["article"]))
    # With no stop since the last position, it is the same sentence.
    since = pl.col("text").str.slice(position.shift(), (position.diff()).clip(0))
    is_first = wanted.select(
        pl.col("article").is_first_distinct() | since.str.contains("[.!?。\n]")
    ).to_series()
    firsts = wanted.filter(is_first)["text", "position"].iter_rows()
    sentences = pl.Series(starmap(sentence_at, firsts), dtype=pl.String)
    found = wanted.select(*on, sentence=sentences.gather(is_first.cum_sum() - 1))
    return participants.join(found, on, "left", maintain_order="left").drop("position")


def _of_stories(own: pl.DataFrame, hierarchy: Hierarchy) -> pl.DataFrame:
    """Each role's mean probability over those MOST_PARTS of a story where it is highest."""
    events = np.unique(hierarchy.event_of)
    pairs = [pl.DataFrame({"event": events, "story": hierarchy.parent[events]})]
    while (above := pairs[-1].filter(pl.col("story") != NO_PARENT)).height:
        pairs.append(above.with_columns(story=hierarchy.parent[above["story"].to_numpy()]))
    inside = pl.concat(pairs).filter(pl.col("story") != NO_PARENT)
    inside = inside.with_columns(
        counted=(MOST_PARTS * pl.len().over("story")).ceil().cast(pl.Int64)
    )
    rows = own.join(inside, on="event").sort("article", "entity")
    counted = pl.col("counted").first()
    return (
        rows.group_by("story", "entity")
        .agg(
            pl.col("article", "position").get(pl.max_horizontal(ROLES).round(3).arg_max()),
            *(
                pl.col(role).round(3).sort(descending=True).head(counted).sum() / counted
                for role in ASSERTED
            ),
        )
        .rename({"story": "event"})
        .filter(~pl.col("event").is_in(events))
    )
