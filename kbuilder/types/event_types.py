"""An event's types, from the candidates of all its reports.

EVIN intersects the reports' types, which leaves a large event with none. Here fitted models, one
set for events and one for stories, weigh what the reports say and answer three questions of a type:

    is         Is it true of the event? That is its `probability`.
    is called  Would an editor name it first? The best of the probable types is asserted, so a
               broader one is when the narrow ones are in doubt.
    concerns   Is the event, or its story, of that type? With EVIN's score, that ranks candidates.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import expit

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.fitted import Features, Scorer
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.types.article_types import ArticleTypes
from kbuilder.types.candidates import Candidates, Kinds, find_candidates
from kbuilder.types.categories import type_name
from kbuilder.types.event_features import event_features, mean_over_reports
from kbuilder.types.models import shipped_models
from kbuilder.types.terms import read_views
from kbuilder.types.wordnet import ROOT

LEVELS = {"event": False, "story": True}  # whether it has parts
QUESTIONS = ("is", "is called", "concerns")
# From this probability up. Cross-validation put precision just over 0.8 there.
ASSERTED = {"event": 0.63, "story": 0.68}
TRAINED = 0.5  # a user's category is asserted from this mean score up
EVIN_SHARE = 0.4  # of a candidate's score
APT_SHARE = 1 / 2  # an asserted type scores at least this share of its aptness as a name
MOST_TYPES, WORTH_LISTING = 3, 0.1


def type_events(article_types: ArticleTypes, corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """The columns of HAS_TYPE and `name`, best first. An event that none fits has the root."""
    models, kinds = shipped_models(), Kinds(article_types.categories)
    vectors = models.vocabulary.vectors(read_views(corpus, article_types))
    candidates = find_candidates(article_types, vectors, models.tables, kinds)
    judged = judge_articles(candidates, models.scorers["article"])
    del vectors
    rows, features = event_features(judged, corpus, hierarchy, kinds)
    rows = judge_events(rows, features, models.scorers, kinds)
    rows = _listed(_with_trained(rows, article_types, hierarchy, kinds))
    rows = _with_sentences(rows, article_types, corpus, kinds)
    rows = rows.with_columns(type=pl.Series(kinds.ids).gather(rows["type"]))
    events = pl.DataFrame({"event": np.arange(len(hierarchy), dtype=np.int64)})
    rows = events.join(rows, on="event", how="left", maintain_order="left_right")
    types = rows["type"].fill_null(ROOT)
    return rows.select(
        "event",
        type=types,
        name=types.replace_strict({id: type_name(id) for id in types.unique()}),
        score=pl.col("score").fill_null(1.0),
        asserted=pl.col("asserted").fill_null(False),
        probability="probability",
        article="article",
        sentence="sentence",
    )


def judge_articles(blocks: Iterable[Candidates], scorer: Scorer) -> pl.DataFrame:
    """Frame[article, type, chance] with the signs that events weigh once more."""
    return pl.concat(
        block.rows.with_columns(
            chance=expit(scorer(block.features, block.uses)),
            **{
                name: block.features[f"{name}: of the type"]
                for name in ("own", "story", "category", "mention", "cue in the title")
            },
        )
        for block in blocks
    )


def judge_events(
    rows: pl.DataFrame, features: Features, scorers: Mapping[str, Scorer], kinds: Kinds
) -> pl.DataFrame:
    """With `probability`, `is_probable`, `aptness` as a name, and `score`."""
    judged = []
    for level, has_parts in LEVELS.items():
        is_own = rows["has_parts"] == has_parts
        own = rows.filter(is_own)
        inputs = {name: one[is_own.to_numpy()] for name, one in features.items()}
        uses = type_uses(own, kinds)
        true, apt, concerns = (expit(scorers[f"{level} {q}"](inputs, uses)) for q in QUESTIONS)
        score = EVIN_SHARE * inputs["category: mean"] + (1 - EVIN_SHARE) * concerns
        own = own.with_columns(probability=true, aptness=apt, score=score)
        own = own.with_columns(pl.col(pl.Float64).round(3))
        judged.append(own.with_columns(is_probable=pl.col("probability") >= ASSERTED[level]))
    return pl.concat(judged)


def type_uses(rows: pl.DataFrame, kinds: Kinds) -> pl.DataFrame:
    """As for `word_sums`: each type has a weight of its own."""
    ids = pl.Series(kinds.ids).gather(rows["type"])
    return pl.DataFrame({"row": np.arange(rows.height), "word": ids})


def _with_trained(
    rows: pl.DataFrame, found: ArticleTypes, hierarchy: Hierarchy, kinds: Kinds
) -> pl.DataFrame:
    """The fitted models know nothing of a user's category, so EVIN's score speaks for it."""
    is_trained = np.array([category.examples > 0 for category in found.categories])
    scores: Matrix = kinds.by_type(csr_array(found.scores.multiply(is_trained)))
    means = mean_over_reports(scores, hierarchy).tocoo()
    trained = pl.DataFrame({"event": means.row, "type": means.col, "trained": means.data})
    trained = trained.cast({"event": pl.Int64, "type": pl.Int64, "trained": pl.Float64})
    own = pl.col("trained").round(3).fill_null(0)
    wins = own >= TRAINED
    above_the_others = (1 + pl.max_horizontal(own, pl.col("score").max().over("event"))) / 2
    return rows.join(trained, on=["event", "type"], how="left").with_columns(
        is_probable=pl.col("is_probable") | wins,
        probability=pl.max_horizontal("probability", own),
        aptness=pl.when(wins).then(1 + own).otherwise("aptness"),
        score=pl.when(wins).then(above_the_others).otherwise(pl.max_horizontal("score", own)),
    )


def _listed(rows: pl.DataFrame) -> pl.DataFrame:
    """The asserted type and the best others, by score."""

    def by(*columns: str) -> list[pl.Expr]:
        return [pl.col("event"), *(-pl.col(name).cast(pl.Float64) for name in columns), kind]

    kind = pl.col("type")
    at_least = (APT_SHARE * pl.col("aptness")).clip(WORTH_LISTING, 1).round(3)
    return (
        rows.sort(by("is_probable", "aptness"))
        .with_columns(asserted=pl.col("is_probable") & pl.col("event").is_first_distinct())
        .filter(pl.col("asserted") | (pl.col("score") >= WORTH_LISTING))
        .sort(by("asserted", "score"))
        .filter(pl.int_range(pl.len()).over("event") < MOST_TYPES)
        .with_columns(score=pl.max_horizontal("score", pl.when("asserted").then(at_least)))
        .sort(by("score"))
    )


def _with_sentences(
    rows: pl.DataFrame, found: ArticleTypes, corpus: Corpus, kinds: Kinds
) -> pl.DataFrame:
    """An asserted type cites a headline, or the lead if only that has a phrase of the type."""
    said = found.phrases.with_columns(type=kinds.of_category[found.phrases["category"]])
    said = said.group_by("type", article="row").agg(pl.col("in_title").any())
    title, lead = (pl.lit(corpus.articles[name]).gather("article") for name in ("title", "lead"))
    suffices = pl.col("in_title").fill_null(True) & (title.fill_null("") != "")
    return (
        rows.with_columns(article=pl.when("asserted").then("article"))
        .join(said, on=["article", "type"], how="left", maintain_order="left")
        .with_columns(sentence=pl.when(suffices).then(title).otherwise(lead))
    )
