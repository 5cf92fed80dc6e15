"""DROP's measures (sections 5, 6.3 and 6.4): the entities of events, and peaks.

Das Sarma, Jain and Yu, "Dynamic Relationship and Event Discovery", WSDM 2011.
"""

import polars as pl

SLACK_DAYS = 1
PEAK_SLACK_WINDOWS = 3


def score_entities(
    truth: pl.DataFrame, found: pl.DataFrame, overlap: float = 0
) -> dict[str, float]:
    """Score groups of entities; both are frames[group, entity, start_date, end_date].

    Only entities that the truth lists count, and only groups with two or more of them. A found
    group D matches a true one G if it comes within a day and holds at least one of G's entities,
    and the share `overlap` of them. Precision is |D ∩ G| / |D| and recall is |D ∩ G| / |G|,
    averaged over G's matches and then over every G that has one.
    """
    found = _sized(found.join(truth, on="entity", how="semi"))
    truth = _sized(truth)
    shared, size = pl.col("shared"), pl.col("size")
    matches = (
        _close(truth, found, SLACK_DAYS)
        .group_by("group", "size", "group_found", "size_found")
        .agg(shared=pl.len())
        .filter(shared / size >= overlap)
        .group_by("group")
        .agg(precision=(shared / pl.col("size_found")).mean(), recall=(shared / size).mean())
    )
    sizes = found.unique("group")["size"]
    return {
        "count": len(sizes),
        "mean_size": _mean(sizes),
        "largest": max(sizes, default=0),
        "matched": matches.height / max(truth["group"].n_unique(), 1),
        "precision": _mean(matches["precision"]),
        "recall": _mean(matches["recall"]),
    }


def score_peaks(truth: pl.DataFrame, found: pl.DataFrame, slack_days: int) -> dict[str, float]:
    """Score peaks; both are frames[entity, start_date, end_date].

    Precision is the share of the found peaks of listed entities that come near a true one, and
    recall is the share of the true peaks that come near a found one.
    """
    truth = truth.select("entity", "start_date", "end_date").unique().with_row_index("peak")
    found = found.join(truth, on="entity", how="semi").with_row_index("peak")
    close = _close(truth, found, slack_days)
    return {
        "precision": close["peak_found"].n_unique() / max(found.height, 1),
        "recall": close["peak"].n_unique() / max(truth.height, 1),
    }


def _sized(members: pl.DataFrame) -> pl.DataFrame:
    members = members.unique(["group", "entity"]).with_columns(size=pl.len().over("group"))
    return members.filter(pl.col("size") > 1)


def _close(truth: pl.DataFrame, found: pl.DataFrame, days: int) -> pl.DataFrame:
    """Pairs of rows with one entity whose periods are at most `days` apart."""
    slack = pl.duration(days=days)
    return (
        truth.lazy()
        .join(found.lazy(), on="entity", suffix="_found")
        .filter(
            pl.col("start_date_found") <= pl.col("end_date") + slack,
            pl.col("end_date_found") >= pl.col("start_date") - slack,
        )
        .collect()
    )


def _mean(values: pl.Series) -> float:
    return float(values.sum()) / max(len(values), 1)
