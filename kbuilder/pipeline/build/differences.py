"""What a build changed: events that are new, grown, merged, split or gone."""

from collections.abc import Mapping

import polars as pl

from kbuilder.pipeline.build.ids import Anchors, stage_ids
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.lookup import require_build
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import BUILD, CHANGE, EVENT, REPORTS

KINDS = ("new", "grown", "shrunk", "changed", "merged", "split", "gone")
_RETRACTED = "(retracted)"


def compare(old: EventGraph, new: EventGraph, others: Mapping[str, str | None]) -> pl.DataFrame:
    """Rows of CHANGE, and whether each is `hidden`. Scores that merely moved are not a change.

    `others` has the successor of each id that ends, and the origin of each that splits off.
    """
    told = ("name", "start_date", "end_date", "hidden")
    both = new[EVENT].join(old[EVENT], on="id", how="full", coalesce=True, suffix="_before")
    before, after, other = pl.col("reports_before"), pl.col("reports"), pl.col("other")
    change = (
        pl.when(before.is_null())
        .then(pl.when(other.is_null()).then(pl.lit("new")).otherwise(pl.lit("split")))
        .when(after.is_null())
        .then(pl.when(other.is_null()).then(pl.lit("gone")).otherwise(pl.lit("merged")))
        .when(after != before)
        .then(pl.when(after > before).then(pl.lit("grown")).otherwise(pl.lit("shrunk")))
        .when(pl.any_horizontal(pl.col(name) != pl.col(f"{name}_before") for name in told))
        .then(pl.lit("changed"))
    )
    rows = both.with_columns(
        other=pl.Series([others.get(event) for event in both["id"]], dtype=pl.String)
    ).with_columns(
        change=change,
        **{name: pl.coalesce(name, f"{name}_before") for name in ("name", "hidden")},
    )
    return in_order(CHANGE.conform(rows).with_columns(rows["hidden"]).drop_nulls("change"))


def shown(differences: pl.DataFrame) -> pl.DataFrame:
    return CHANGE.conform(differences.filter(~pl.col("hidden")))


def unnamed(differences: pl.DataFrame) -> pl.DataFrame:
    """After a retraction, the name of an event that has ended may be a retracted headline."""
    has_ended = pl.col("reports").is_null()
    return differences.with_columns(
        name=pl.when(has_ended).then(pl.lit(_RETRACTED)).otherwise("name")
    )


def stage_differences(store: Store, changes: Changes, differences: pl.DataFrame) -> None:
    """Keep them for `diff`."""
    if store.count(BUILD):  # a first build's are all its events, and need no second copy
        changes.replace(CHANGE, store.read(CHANGE), shown(differences))


def stage_ending_all(store: Store, changes: Changes) -> None:
    """Stage the end of every event, for when the last article is retracted."""
    old = EventGraph.read(store)
    none = old.only(())
    stage_ids(store, changes, old, none, Anchors.read(store, old, set(old[REPORTS]["article"])))
    stage_differences(store, changes, unnamed(compare(old, none, {})))
    changes.delete(EVENT, old[EVENT])


def last_differences(store: Store) -> pl.DataFrame:
    """An edit that moves no report leaves those of the build before it."""
    require_build(store)
    if store.count(CHANGE) or store.read(BUILD, ["articles"])["articles"].gt(0).sum() > 1:
        return in_order(store.read(CHANGE))
    events = store.read(EVENT, ("id", "name", "reports", "hidden"))
    events = events.with_columns(change=pl.lit("new"), reports_before=None, other=None)
    return in_order(shown(events))


def in_order(differences: pl.DataFrame) -> pl.DataFrame:
    size = pl.coalesce("reports", "reports_before")
    return differences.sort(pl.col("change").cast(pl.Enum(KINDS)), -size, "id")
