"""Choosing events by text, period, type, entity and confidence."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from kbuilder.pipeline.lookup import find_entity, folded, require_build
from kbuilder.pipeline.types.stored import types_under
from kbuilder.store import Store
from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.events import CONFIDENT, EVENT, HAS_TYPE, PARTICIPATED_IN

_MAIN_INVOLVEMENT = 0.3


@dataclass(frozen=True)
class EventFilter:
    """An event has to meet all that are given."""

    text: str | None = None  # each word is in the event's name, keywords or main participants
    since: date | None = None
    until: date | None = None
    type: str | None = None  # its first type is this one, or a narrower one
    entity: str | None = None
    min_confidence: float = CONFIDENT


def select_events(store: Store, wanted: EventFilter) -> pl.DataFrame:
    """The rows of EVENT that pass and are not hidden, in the order of their ids."""
    require_build(store)
    ids: set[str] | None = None
    if wanted.entity:
        entity = find_entity(store, wanted.entity)["id"]
        ids = set(store.read(PARTICIPATED_IN, ["event"], {"entity": [entity]})["event"])
    if wanted.type:
        typed = _events_led_by(store, types_under(store, wanted.type))
        ids = typed if ids is None else ids & typed
    tests = [~pl.col("hidden"), pl.col("confidence") >= wanted.min_confidence]
    if wanted.since:
        tests.append(pl.col("end_date") >= wanted.since)
    if wanted.until:
        tests.append(pl.col("start_date") <= wanted.until)
    described = folded(pl.concat_list("name", "keywords").list.join(" "))
    if words := (wanted.text or "").split():
        entities = store.read(ENTITY, ["id", "name"]).with_columns(folded(pl.col("name")))
        for word in map(folded, map(pl.lit, words)):
            involving = pl.col("id").is_in(_events_involving(store, entities, word).implode())
            tests.append(described.str.contains(word, literal=True) | involving)
    return store.read(EVENT, where=None if ids is None else {"id": ids}).filter(tests)


def best_first(types: pl.DataFrame) -> pl.DataFrame:
    """Rows of HAS_TYPE with each event's first type ahead of its others."""
    return types.sort("score", "type", descending=[True, False])


def _events_involving(store: Store, entities: pl.DataFrame, word: pl.Expr) -> pl.Series:
    """Events with a main participant whose name has this whole word."""
    named = entities.filter(pl.col("name").str.split(" ").list.contains(word))["id"].to_list()
    roles = store.read(PARTICIPATED_IN, where={"entity": named})
    return roles.filter(pl.col("involvement") >= _MAIN_INVOLVEMENT)["event"]


def _events_led_by(store: Store, types: set[str]) -> set[str]:
    candidates = store.read(HAS_TYPE, ["event"], {"type": types})["event"].to_list()
    leading = best_first(store.read(HAS_TYPE, where={"event": candidates}))
    leading = leading.unique("event", keep="first")
    return set(leading.filter(pl.col("type").is_in(list(types)))["event"])
