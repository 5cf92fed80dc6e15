"""Relations that outlast their peak.

DROP relates two entities only while both peak, so a long war's relation ends once its coverage has
become usual. Here a peak begins a relation, which goes on through every following window in which
the two pass the same test of being named together.
"""

import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.options import Strength
from kbuilder.relations.corroboration import run_numbers, temporal_graph

EDGE = ("first", "second", "window")


def lasting_edges(
    mentions: pl.DataFrame, article_windows: Integers, begun: pl.DataFrame, strength: Strength
) -> pl.DataFrame:
    """As `temporal_graph`, from each of the pairs and windows `begun` for as long as it holds."""
    earliest = (
        begun.unpivot(["first", "second"], index="window", value_name="entity")
        .group_by(pl.col("entity").cast(mentions.schema["entity"]))
        .agg(since=pl.col("window").min())
    )
    seen = mentions.select("entity", window=article_windows[mentions["article"].to_numpy()])
    later = seen.unique().join(earliest, "entity").filter(pl.col("window") >= pl.col("since"))
    pairs = begun.select("first", "second").unique()
    together = temporal_graph(mentions, article_windows, later, strength, pairs)
    marked = together.join(begun.with_columns(begins=True), EDGE, "left", maintain_order="left")
    has_begun = pl.col("begins").is_not_null().cum_max().over("run")
    return marked.with_columns(run=run_numbers()).filter(has_begun).select(together.columns)
