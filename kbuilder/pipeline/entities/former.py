"""The ids of entities that were merged into others."""

from collections.abc import Collection, Mapping

import polars as pl

from kbuilder.entities.ids import first_id
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.entities import FORMER_ENTITY


def former_ids(store: Store, identities: Collection[str]) -> dict[str, str]:
    """The id that each of these identities had before it was merged, if it was."""
    ids = dict(store.read(FORMER_ENTITY, ["first_id", "id"]).rows())
    hashes = {identity: first_id(identity) for identity in identities} if ids else {}
    return {identity: ids[hashed] for identity, hashed in hashes.items() if hashed in ids}


def stage_former_ids(
    store: Store,
    changes: Changes,
    old_ids: Mapping[str, str],
    new_ids: Mapping[str, str],
    successors: Mapping[str, str],
) -> None:
    """Make each merged id lead to the survivor. Both the old ids and the new are by identity."""
    stored, current = store.read(FORMER_ENTITY), list(new_ids.values())
    ended = FORMER_ENTITY.frame(
        {"id": id_, "successor": id_, "first_id": first_id(identity)}
        for identity, id_ in old_ids.items()
        if id_ in successors
    )
    rows = pl.concat([stored, ended]).with_columns(pl.col("successor").replace(successors))
    leading = rows.filter(pl.col("successor").is_in(current), ~pl.col("id").is_in(current))
    changes.replace(FORMER_ENTITY, stored, leading)
