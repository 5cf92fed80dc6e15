"""Finding one stored thing from what a user typed."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import polars as pl

from kbuilder.errors import KBuilderError, NotFoundError
from kbuilder.pipeline.hiding import hidden_entities, without
from kbuilder.store import Store
from kbuilder.store.protocol import Where
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    ENTITY,
    EVENT,
    FORMER_ENTITY,
    FORMER_EVENT,
    MENTIONS,
)
from kbuilder.store.table import TEXT, Table
from kbuilder.text.folding import fold, folded

_SUGGESTIONS = 5
_LOOKUP_COST = 8  # rows that are scanned in the time of one that is looked up


def require_articles(store: Store) -> None:
    if not store.count(ARTICLE):
        raise KBuilderError(f"{store.location} has no articles. Run `kbuilder build FILE` first.")


def require_build(store: Store) -> None:
    if not store.count(BUILD):
        require_articles(store)
        raise KBuilderError(f"{store.location} has no events yet. Run `kbuilder build`.")


def containing(
    store: Store, table: Table, columns: Sequence[str], text: str, where: Where | None = None
) -> pl.DataFrame:
    """`id` and `columns` of the nodes with `text` in one of them, ignoring case and accents."""
    text = fold(text)
    rows = store.read(table, ["id", *columns], store.narrowed(table, columns, text, where or {}))

    def has_text(column: str) -> pl.Expr:
        lines = pl.col(column) if table.columns[column] == TEXT else pl.col(column).list.join("\n")
        return folded(lines).str.contains(text, literal=True)

    return rows.filter(pl.any_horizontal(map(has_text, columns)))


def if_few(store: Store, nodes: Table, column: str, ids: pl.Series) -> Where:
    """A filter for the ids of these nodes, or none if they are so many that a scan is faster."""
    return {column: ids.to_list()} if _LOOKUP_COST * len(ids) < store.count(nodes) else {}


def find_event(store: Store, event_id: str) -> dict[str, Any]:
    """The event that has this id, or that took over from the one that had it."""
    former = store.read(FORMER_EVENT, where={"id": [event_id]})["successor"].to_list()
    if former == [None]:
        raise NotFoundError(f"Event {event_id} is gone: all its reports were retracted.")
    events = store.read(EVENT, where={"id": former or [event_id]})
    if events.is_empty():
        require_build(store)
        raise NotFoundError(
            f"No event has the id {event_id}. Find one with `kbuilder events TEXT`."
        )
    return events.row(0, named=True)


def dissolved_into(store: Store, event_id: str) -> list[str]:
    """If the id's event has dissolved: the main public events that took its reports."""
    former = store.read(FORMER_EVENT, where={"id": [event_id]})
    ids = former["dissolved_into"].explode().drop_nulls().to_list()
    shown = set(store.read(EVENT, ["id"], {"id": ids, "hidden": [False]})["id"])
    return [one for one in ids if one in shown]


def find_entity(store: Store, name_or_id: str) -> dict[str, Any]:
    """The entity with this id, name or variant, whatever the case and accents.

    A shared name means the entity that has most of its mentions, if one does, and "Paris, Texas"
    the one in that region. The id of a merged entity means the one that it became part of.
    """
    hidden = hidden_entities(store)
    found = store.read(ENTITY, where={"id": [name_or_id]})
    if found.is_empty():
        former = store.read(FORMER_ENTITY, where={"id": [name_or_id]})
        found = store.read(ENTITY, where={"id": former["successor"].to_list()})
    if without(found, "id", hidden).height:
        return found.row(0, named=True)
    typed = name_or_id.strip()
    similar = without(containing(store, ENTITY, ("name", "variants"), typed), "id", hidden)
    spellings = similar.select("id", spelling=pl.concat_list("name", "variants"))
    same = spellings.explode("spelling").filter(folded(pl.col("spelling")) == fold(typed))
    found = store.read(ENTITY, where={"id": set(same["id"])})
    if found.is_empty() and "," in typed:
        found = without(_inside(store, *map(str.strip, typed.rsplit(",", 1))), "id", hidden)
    if found.is_empty():
        require_articles(store)
        names = similar["name"].unique(maintain_order=True).to_list()
        near = names or get_close_matches(
            typed, without(store.read(ENTITY, ["id", "name"]), "id", hidden)["name"]
        )
        hint = f" Did you mean {', '.join(near[:_SUGGESTIONS])}?" if near else ""
        raise NotFoundError(f"No entity is called {name_or_id}.{hint}")
    is_place, is_linked = pl.col("kind") == "place", pl.col("same_as").list.len() > 0
    # What the linker left open is no rival of the place that it did link.
    found = found.filter(~is_place | is_linked | ~(is_place & is_linked).any())
    if found.height > 1:
        uses = store.tally(MENTIONS, "entity", {"entity": found["id"].to_list()})
        found = found.join(uses, left_on="id", right_on="entity")
        found = found.sort("count", "id", descending=[True, False])
        if found["count"][0] * 3 < found["count"].sum() * 2:
            which = pl.concat_str("description", "id", separator="; ", ignore_nulls=True)
            choices = found.head(_SUGGESTIONS).select(pl.format("{} ({})", "name", which))
            raise NotFoundError(
                f"{name_or_id} may mean {', '.join(choices.to_series())}. Give the id."
            )
    return found.select(list(ENTITY.columns)).row(0, named=True)


def _inside(store: Store, name: str, region: str) -> pl.DataFrame:
    named = containing(store, ENTITY, ("name", "variants"), name)["id"].to_list()

    def among(names: pl.Expr, wanted: str) -> pl.Expr:
        return names.list.eval(folded(pl.element()) == fold(wanted)).list.any()

    return store.read(ENTITY, where={"id": named}).filter(
        among(pl.concat_list("name", "variants"), name), among(pl.col("regions"), region)
    )
