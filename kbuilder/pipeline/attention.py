"""Attention data: adding it to a store, and reading it back as profiles."""

import polars as pl

from kbuilder.relations.appearances import mentioned_entities, named_entities
from kbuilder.relations.profiles import Profiles, attention_profiles
from kbuilder.relations.windows import Windows, day_numbers
from kbuilder.store import Store
from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.relations import ATTENTION


def load_attention(store: Store, windows: Windows, entity_ids: pl.Series) -> dict[str, Profiles]:
    """The profiles of each series, in which an entity is its position in `entity_ids`."""
    stored = store.read(ATTENTION)
    if stored.is_empty():
        return {}
    # All entities, because whether a name is ambiguous must not hang on which are asked for.
    entities = store.read(ENTITY, ("id", "name", "variants"))
    numbers = pl.DataFrame({"id": entity_ids}).with_row_index("entity")
    profiles = {}
    for (series, free_text), days in stored.group_by("series", "free_text", maintain_order=True):
        rows = days.select("day", item="items", count="counts").explode("item", "count")
        match = mentioned_entities if free_text else named_entities
        found = match(rows["item"].unique(), entities).join(numbers, on="id")
        rows = rows.join(found, on="item")
        profiles[f"{series} texts" if free_text else series] = attention_profiles(
            windows,
            day_numbers(days["day"]),
            rows["entity"].to_numpy(),
            day_numbers(rows["day"]),
            rows["count"].to_numpy(),
        )
    return profiles
