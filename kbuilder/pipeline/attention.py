"""Attention data: adding it to a store, and reading it back as profiles."""

import re
from pathlib import Path

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.pipeline.history import require_full_build
from kbuilder.records import AttentionSeries, Listing
from kbuilder.relations.appearances import mentioned_entities, named_entities
from kbuilder.relations.profiles import Profiles, Windows, day_numbers, make_profiles
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ATTENTION, ENTITY


def ingest_attention(store: Store, path: str | Path, options: ReadOptions) -> int:
    """Add a file to its series and return how many daily counts it holds.

    A count replaces the series' earlier one for that item and day.
    """
    from kbuilder.sources.attention import read_attention  # builds need none of the readers

    series = series_name(Path(path))
    rows = read_attention(path, options)
    rows = rows.with_columns(id=pl.format("{}/{}/{}", pl.lit(series), "free_text", "day"))
    with store.writing():
        old = store.read(ATTENTION, where={"id": rows["id"].unique().to_list()})
        earlier = old.rename({"items": "item", "counts": "count"}).explode("item", "count")
        new = (
            pl.concat([earlier.select(rows.columns), rows])
            .unique(["id", "item"], keep="last")
            .sort("id", "item")
            .group_by("id", "day", "free_text")
            .agg(items="item", counts="count")
            .with_columns(series=pl.lit(series))
        )
        changes = Changes()
        changes.replace(ATTENTION, old, new)
        if changes:
            require_full_build(changes, "attention data was added")
            store.commit(changes)
    return rows.height


def series_name(path: Path) -> str:
    """The words of a file's name, so that dated files continue one another.

    >>> series_name(Path("logs/Page-views_2022-03.csv.gz"))
    'page views'
    """
    return " ".join(re.findall(r"[^\W\d_]+", path.name.partition(".")[0].lower())) or "attention"


def load_attention(
    store: Store, windows: Windows, entity_ids: pl.Series, entities: pl.DataFrame | None = None
) -> dict[str, Profiles]:
    """The profiles of each series, in which an entity is its position in `entity_ids`.

    `entities` replaces the stored ones, for a build that has linked the articles afresh.
    """
    stored = store.read(ATTENTION)
    if stored.is_empty():
        return {}
    # All entities, because whether a name is ambiguous must not hang on which are asked for.
    if entities is None:
        entities = store.read(ENTITY, ("id", "name", "variants"))
    numbers = pl.DataFrame({"id": entity_ids}).with_row_index("entity")
    profiles = {}
    for (series, free_text), days in stored.group_by("series", "free_text", maintain_order=True):
        rows = days.select("day", item="items", count="counts").explode("item", "count")
        match = mentioned_entities if free_text else named_entities
        found = match(rows["item"].unique(), entities).join(numbers, on="id")
        profiles[f"{series} texts" if free_text else series] = make_profiles(
            windows,
            day_numbers(days["day"]),
            days["counts"].list.sum().to_numpy(),
            rows.join(found, on="item"),
        )
    return profiles


def list_attention(store: Store) -> Listing[AttentionSeries]:
    """Each series with its period, and how many days and daily counts it has."""
    series = (
        store.read(ATTENTION, ("series", "day", "counts"))
        .group_by("series")
        .agg(
            start_date=pl.col("day").min(),
            end_date=pl.col("day").max(),
            days=pl.col("day").n_unique(),
            counts=pl.col("counts").list.len().sum(),
        )
        .sort("series")
    )
    return Listing.of(AttentionSeries, series)


def forget_attention(store: Store, series: str) -> None:
    """Remove a series, given its name or that of one of its files."""
    where = {"series": [series_name(Path(series))]}
    if store.read(ATTENTION, ("id",), where).is_empty():
        raise KBuilderError(f"No series is called {series}. `kbuilder attention` lists them.")
    with store.writing():
        changes = Changes()
        changes.delete(ATTENTION, store.read(ATTENTION, ("id",), where))
        require_full_build(changes, "attention data was removed")
        store.commit(changes)
