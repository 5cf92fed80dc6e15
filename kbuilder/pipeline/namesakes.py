"""The entities that share a name, and what tells them apart."""

import polars as pl

from kbuilder.pipeline.entities import list_entities
from kbuilder.records import CONFIDENT, Listing, Named, Namesake
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, Where
from kbuilder.store.schema import EVENT, PARTICIPATED_IN
from kbuilder.text.folding import fold


def list_namesakes(store: Store, name: str) -> Listing[Namesake]:
    """The most mentioned first."""
    typed = fold(name.strip())
    named = (
        entity
        for entity in (list_entities(store, typed) if typed else ())
        if typed in map(fold, (entity["name"], *entity["variants"]))
    )
    return Listing(
        Namesake, ({**one, "main_event": _main_event(store, one["id"])} for one in named)
    )


def _main_event(store: Store, entity: str) -> Named | None:
    roles = store.read(PARTICIPATED_IN, ("event", "involvement"), {"entity": [entity]})
    shown: Where = {"id": set(roles["event"]), "hidden": [False], "confidence": AtLeast(CONFIDENT)}
    events = store.read(EVENT, ("id", "name", "popularity"), shown)
    ranked = events.join(roles, left_on="id", right_on="event").sort(
        -pl.col("popularity") * pl.col("involvement"), "name", "id"
    )
    return next(iter(Listing.of(Named, ranked.head(1))), None)
