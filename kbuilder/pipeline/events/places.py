"""The events in a place, or in any place inside it."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import polars as pl

from kbuilder.entities.known_names import known_names
from kbuilder.errors import NotFoundError
from kbuilder.pipeline.hiding import hidden_entities, hidden_events, without
from kbuilder.store import Store
from kbuilder.store.schema import ENTITY, FORMER_ENTITY, PARTICIPATED_IN
from kbuilder.text.folding import fold, folded, name_key

_COLUMNS = ("id", "name", "description", "variants", "same_as", "regions", "region_iris")
_GEONAMES = "https://sws.geonames.org/"  # as the IRIs of regions begin
_SUGGESTIONS = 5


def events_in(store: Store, typed: str) -> set[str]:
    """Those whose asserted place is this one, or lies in it."""
    key, events = _found(store, typed)
    return events(key)


def find_place(store: Store, typed: str) -> str:
    """The GeoNames IRI that a name, id or IRI means, or the id of a place that has none.

    It may be a region that no article names. A shared name means the place that has most of the
    events, if one does.
    """
    return _found(store, typed)[0]


def _found(store: Store, typed: str) -> tuple[str, Callable[[str], set[str]]]:
    """With a way to the events in a place, which reads none of them twice."""
    places = _places(store)
    events = cache(lambda key: _events_at(store, _inside(places, key)))
    typed, known = typed.strip(), known_names().get(name_key(typed))
    successors = store.read(FORMER_ENTITY, ["successor"], {"id": [typed]})["successor"]
    wanted = [*map(fold, (typed, *successors)), *([fold(known.name)] if known else [])]
    meant = _spellings(places).filter(folded(pl.col("spelling")).is_in(wanted))
    names = dict(meant["key", "name"].rows())
    if not names:
        raise NotFoundError(f"No place is called {typed}, among those named or around them.")
    if len(names) == 1:
        return str(min(names)), events
    hidden = hidden_events(store)
    counts = {key: len(events(key) - hidden) for key in names}
    ranked = sorted(names, key=lambda key: (-counts[key], key))
    if counts[ranked[0]] * 3 < sum(counts.values()) * 2:
        choices = "; ".join(f"{names[key]} ({key})" for key in ranked[:_SUGGESTIONS])
        raise NotFoundError(f"{typed} may mean {choices}. Give what is in the brackets.")
    return str(ranked[0]), events


def _spellings(places: pl.DataFrame) -> pl.DataFrame:
    """Frame[key, name, spelling] of the regions and then the places, also as in "Paris, Texas"."""
    around = places.explode("regions", "region_iris").drop_nulls("regions")
    regions = around.select(key="region_iris", name="regions").unique().sort("key", "name")
    full_name = pl.concat_str("name", "description", separator=", ", ignore_nulls=True)
    spelled = (
        regions.with_columns(spelling=pl.concat_list("key", "name")),
        around.select(
            "key", "name", spelling=pl.concat_list(pl.format("{}, {}", "name", "regions"))
        ),
        places.select(
            "key", full_name, spelling=pl.concat_list("id", "name", "variants", "same_as")
        ),
    )
    return pl.concat(spelled).explode("spelling")


def _places(store: Store) -> pl.DataFrame:
    rows = without(store.read(ENTITY, _COLUMNS, {"kind": ["place"]}), "id", hidden_entities(store))
    rows = rows.with_columns(pl.col(*_COLUMNS[3:]).fill_null([]))
    gazetted = pl.col("same_as").list.filter(pl.element().str.starts_with(_GEONAMES))
    return rows.with_columns(key=pl.coalesce(gazetted.list.first(), "id"))


def _inside(places: pl.DataFrame, key: str) -> list[str]:
    is_inside = (pl.col("key") == key) | pl.col("region_iris").list.contains(key)
    return places.filter(is_inside)["id"].to_list()


def _events_at(store: Store, entities: Collection[str]) -> set[str]:
    where: dict[str, Any] = {"entity": entities, "asserted": [True], "role": ["place"]}
    return set(store.read(PARTICIPATED_IN, ["event"], where)["event"].to_list())
