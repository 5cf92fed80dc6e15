"""Co-peaking pairs, corroborated by co-occurrence (DROP, Definitions 3.3, 3.4 and 4.1).

Articles are cut into segments of a fixed size. In one window, let f1 and f2 count the segments
that mention each of two peaking entities, and f12 those that mention both. The strength is

    paper        f12 / (f1 · f2)
    normalised   f12 / √((f1 + 1) · (f2 + 1))

The first shrinks as a story grows. The second is a cosine, discounted where counts are small.
Only peaking entities that share a segment are ever paired, so the work follows the mentions.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.core.workers import distributed, in_turn
from kbuilder.options import Strength

SEGMENT_CHARACTERS = 500
LEAST_STRENGTH = {"normalised": 0.25, "paper": 0.03}
LEAST_ARTICLES = {"normalised": 2, "paper": 1}
_PAIRS_AT_ONCE = 1_000_000
_NO_EDGES = pl.DataFrame(
    schema={
        **dict.fromkeys(("first", "second", "window"), pl.Int64),
        "strength": pl.Float64,
        "articles": pl.List(pl.Int64),
    }
)


def temporal_graph(
    mentions: pl.DataFrame,
    article_windows: Integers,
    peaks: pl.DataFrame,
    strength: Strength,
    among: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The pairwise temporal graph, one row for each pair and window in which it holds.

    `mentions` is that of a Corpus and `peaks` is a frame[entity, window]. The result is a sorted
    frame[first, second, window, strength, articles] with first < second.
    `among`, a frame[first, second], has the only pairs that are wanted.
    """
    appearances = (
        mentions.with_columns(window=article_windows[mentions["article"].to_numpy()])
        .join(peaks, on=("entity", "window"), how="semi")
        .filter(pl.len().over("entity", "window") >= LEAST_ARTICLES[strength])
        .explode("positions")
        .select("window", "article", "entity", segment=pl.col("positions") // SEGMENT_CHARACTERS)
        .filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))  # positions ascend
        .with_columns(f=pl.len().over("entity", "window").cast(pl.Float64))
    )
    batches = (
        appearances.with_columns(pairs=pl.len().over("article", "segment").cast(pl.Int64))
        .group_by("window")
        .agg(pl.col("pairs").sum())
        .sort("window")
        .select("window", batch=pl.col("pairs").cum_sum() // _PAIRS_AT_ONCE)
    )
    parts = appearances.join(batches, on="window").partition_by("batch", include_key=False)
    edges = distributed(_corroborated, ((part, strength, among) for part in parts), in_turn)
    return pl.concat([_NO_EDGES, *edges]).sort("first", "second", "window")


def run_numbers() -> pl.Expr:
    """For sorted edges: one number for each run of consecutive windows of a pair."""
    return pl.struct("first", "second", pl.col("window") - pl.int_range(pl.len())).rle_id()


def merge_periods(edges: pl.DataFrame) -> pl.DataFrame:
    """One row for each run of consecutive windows of a pair, with its mean strength.

    The result is a frame[first, second, first_window, last_window, strength, articles].
    """
    return (
        edges.group_by(run=run_numbers(), maintain_order=True)
        .agg(
            pl.col("first", "second").first(),
            first_window=pl.col("window").min(),
            last_window=pl.col("window").max(),
            strength=pl.col("strength").mean(),
            articles=pl.col("articles").explode(),
        )
        .drop("run")
    )


def _corroborated(
    appearances: pl.DataFrame, strength: Strength, among: pl.DataFrame | None
) -> pl.DataFrame:
    f12, f1, f2 = pl.len(), pl.col("f1").first(), pl.col("f2").first()
    formula = f12 / (f1 * f2) if strength == "paper" else f12 / ((f1 + 1) * (f2 + 1)).sqrt()
    firsts = appearances.lazy().rename({"entity": "first", "f": "f1"})
    seconds = appearances.lazy().select("article", "segment", second="entity", f2="f")
    pairs = firsts.join(seconds, on=("article", "segment"))
    pairs = pairs.filter(pl.col("first") < pl.col("second"))
    if among is not None:
        pairs = pairs.join(among.lazy(), on=("first", "second"), how="semi")
    return (
        pairs.group_by("first", "second", "window")
        .agg(strength=formula, articles="article")
        .filter(pl.col("strength") >= LEAST_STRENGTH[strength])
        .with_columns(pl.col("articles").list.unique().list.sort())
        .filter(pl.col("articles").list.len() >= LEAST_ARTICLES[strength])
        .collect()
    )
