"""Staging the relations and clusters that a build found: all, or those of a stretch of days."""

from collections.abc import Collection

import polars as pl

from kbuilder.periods import Period
from kbuilder.pipeline.build.long_relations import PAIR, meeting, with_far_ends
from kbuilder.pipeline.build.relation_rows import RelationRows
from kbuilder.pipeline.build.scope import Stretch
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.replacing import stage_table
from kbuilder.store.schema import CLUSTER, DYNAMIC_RELATION, MEMBER_OF, SUPPORTS


def stage_all_relations(store: Store, changes: Changes, found: RelationRows) -> None:
    for table, rows in found.tables.items():
        stage_table(store, changes, table, rows)


def stage_some_relations(
    store: Store,
    changes: Changes,
    found: RelationRows,
    stretch: Stretch,
    rebuilt: Collection[str],
    among: Collection[str] | None = None,
) -> None:
    """With `among`, it is only what joins two of those entities. `rebuilt` are ids of events."""
    rows = {table: pl.concat([table.frame(), *shelf]) for table, shelf in found.tables.items()}
    old, new = store.read(DYNAMIC_RELATION, where=meeting(stretch.read)), rows[DYNAMIC_RELATION]
    if among is not None:
        joins = pl.all_horizontal(pl.col(PAIR).is_in(list(among)))
        old, new = old.filter(joins), new.filter(joins)
    old, new = _affected(old, new, list(PAIR), stretch.touched)
    changes.replace(DYNAMIC_RELATION, old, with_far_ends(store, old, new, stretch))

    clusters = store.read(CLUSTER, where=meeting(stretch.read))
    members = store.read(MEMBER_OF, where={"cluster": clusters["id"].to_list()})
    touched = _touched_clusters(
        (clusters, members), (rows[CLUSTER], rows[MEMBER_OF]), stretch.touched, among
    )
    is_touched, by_id = (pl.col(name).is_in(touched.implode()) for name in ("cluster", "id"))
    changes.replace(CLUSTER, clusters.filter(by_id), rows[CLUSTER].filter(by_id))
    changes.replace(MEMBER_OF, members.filter(is_touched), rows[MEMBER_OF].filter(is_touched))

    # An untouched cluster loses no link, but gains one to a rebuilt event that it supports.
    old = store.read(SUPPORTS, where={"event": rebuilt})
    new = rows[SUPPORTS].filter(is_touched | pl.col("cluster").is_in(clusters["id"].implode()))
    changes.replace(SUPPORTS, pl.concat([old.filter(is_touched), old.join(new, SUPPORTS.key)]), new)


def _touched_clusters(
    stored: tuple[pl.DataFrame, pl.DataFrame],
    found: tuple[pl.DataFrame, pl.DataFrame],
    period: Period,
    among: Collection[str] | None,
) -> pl.Series:
    """Both sides are rows of CLUSTER and MEMBER_OF."""
    old, new = (
        members.join(clusters, left_on="cluster", right_on="id")
        for clusters, members in (stored, found)
    )
    old, new = _affected(old, new, ["entity"], period)
    if among is not None:
        joining = pl.col("entity").is_in(list(among)).sum().over("cluster") > 1
        return pl.concat([old.filter(joining)["cluster"], new.filter(joining)["cluster"]])
    # By date as well: a retraction may have left a stored cluster with no members.
    return pl.concat([old["cluster"], new["cluster"], stored[0].filter(period.meets())["id"]])


def _affected(
    old: pl.DataFrame, new: pl.DataFrame, subject: list[str], period: Period
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that overlap the period, and the other version of each.

    A story that grew into the period has an old, shorter row outside it, which has to go too.
    """

    def of(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        spans = others.filter(period.meets()).group_by(subject)
        reach = spans.agg(since=pl.col("start_date").min(), until=pl.col("end_date").max())
        meets = (pl.col("start_date") <= pl.col("until")) & (pl.col("end_date") >= pl.col("since"))
        joined = rows.join(reach, on=subject, how="left")
        return joined.filter(period.meets() | meets).select(rows.columns)

    return of(old, new), of(new, old)
