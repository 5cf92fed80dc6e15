"""The id that an entity keeps through every change. Ids are in frames[identity, id]."""

import polars as pl

from kbuilder.core.frames import Tally, among, mapped, rows_with
from kbuilder.entities.entity import first_id

_IDENTITY, _ID = pl.col("identity"), pl.col("id")


def first_ids(identities: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"identity": identities, "id": mapped(identities, first_id, pl.String)})


def untaken(ids: pl.DataFrame, taken: pl.Series) -> pl.DataFrame:
    """An identity's first id may have passed to the entity that it grew into."""
    if (clashing := ids.filter(among(_ID, taken))).is_empty():
        return ids
    next_ids = clashing.with_columns(id=mapped(clashing["id"], first_id, pl.String))
    return pl.concat([ids.filter(~among(_ID, taken)), untaken(next_ids, taken)])


class Succession:
    """An entity lives on in the one that has most of its mentions.

    If its identity is gone, that may be one with an id of its own.
    """

    def __init__(self, stored: pl.DataFrame) -> None:
        self._stored = stored.sort("identity").rechunk()
        self._counts, self._taken = Tally("entity"), Tally("entity", "identity")

    def add(self, old: pl.DataFrame, new: pl.DataFrame) -> None:
        """Some articles' stored mentions, and their new ones, which have an `identity`."""
        own = rows_with(new["identity"], self._stored).rename({"id": "entity"})
        moved = old.join(new.join(own, on="identity"), on=["article", "entity"], how="anti")
        counts = old.select("entity", of=1, moved=0), moved.select("entity", of=0, moved=1)
        self._counts.add(pl.concat(counts).group_by("entity").sum())
        firsts = moved.select("article", "entity", pl.col("positions").list.first())
        taken = firsts.join(new.explode("positions"), on=["article", "positions"])
        self._taken.add(taken.group_by("entity", "identity").len("taken"))

    def ids(
        self, identities: pl.Series, former: pl.DataFrame
    ) -> tuple[pl.DataFrame, dict[str, str]]:
        """Those of all new identities, and the successor of each id that was merged away."""
        known = pl.concat([self._stored, former.join(self._stored, on="identity", how="anti")])
        kept = known.filter(among(_IDENTITY, identities))
        taken, moved = pl.col("taken"), pl.col("moved")
        heirs = (
            self._taken.total()
            .join(self._counts.total(), on="entity")
            .with_columns(is_kept=among(pl.col("entity"), kept["id"]))
            .filter(
                taken > pl.col("of") - moved,
                taken.sum().over("entity") * 2 > moved,
                # What a user splits off is the new one, however large.
                ~(_IDENTITY.str.starts_with("edit:") & pl.col("is_kept")),
            )
            .sort("taken", "entity", "identity", descending=[True, False, False])
            .unique("entity", keep="first", maintain_order=True)
        )
        is_involved = among(_IDENTITY, heirs["identity"]) | among(_ID, heirs["entity"])
        ids = dict(kept.filter(is_involved).rows())
        bearers, successors = {id_: identity for identity, id_ in ids.items()}, {}
        for entity, identity, is_kept in heirs["entity", "identity", "is_kept"].rows():
            if identity not in ids:
                ids[identity] = entity
                ids.pop(bearers.get(entity, ""), None)
            elif not is_kept:
                successors[entity] = ids[identity]
        carried = pl.DataFrame(list(ids.items()), kept.schema, orient="row")
        carried = pl.concat([kept.filter(~is_involved), carried])
        new = first_ids(identities.filter(~identities.is_in(carried["identity"].implode())))
        return pl.concat([carried, untaken(new, known["id"])]), successors
