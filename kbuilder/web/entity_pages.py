"""The list of entities, and an entity's page."""

from contextlib import suppress
from datetime import date

import polars as pl
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kbuilder.entities.entity import KINDS
from kbuilder.pipeline.entities import list_entities
from kbuilder.pipeline.events.listing import Event, describe
from kbuilder.pipeline.events.selection import EventFilter, in_order, select_events
from kbuilder.pipeline.lookup import NotFoundError, find_entity
from kbuilder.pipeline.relations import Record, list_relations, overlapping
from kbuilder.pipeline.timelines import describe_entity
from kbuilder.store import Store
from kbuilder.store.schema import BUILD, DYNAMIC_RELATION, PARTICIPATED_IN
from kbuilder.web import parameters
from kbuilder.web.charts import Network, closest, network, profiles, timeline
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import page, with_store
from kbuilder.web.wording import address

KIND_CHOICES = ("", *KINDS)

_LISTED = 120
_EVENTS = 10
_PEAKS = 8
_RELATIONS = 12


@with_store
def entities_page(request: Request, store: Store) -> Response:
    text, kind = parameters.text(request, "q"), parameters.choice(request, "kind", KIND_CHOICES)
    found = list_entities(store, text, kind, limit=_LISTED + 1)
    return page(
        request, "entities.html", entities=found[:_LISTED], is_cut=found[_LISTED:], kinds=KINDS
    )


@with_store
def entity_page(request: Request, store: Store) -> Response:
    id = find_entity(store, request.path_params["id"])["id"]
    if id != request.path_params["id"]:
        return RedirectResponse(f"{address('entity', id)}?{request.url.query}".rstrip("?"), 302)
    since, until = parameters.period(request)
    # The profile always covers all time, so that another period can be picked from it.
    entity = describe_entity(store, request.app.state.settings, id, limit=1)
    highest = sorted(entity["peaks"], key=lambda peak: -peak["articles"])[:_PEAKS]
    is_built = store.count(BUILD) > 0
    events, total = _main_events(store, id, since, until) if is_built else ([], 0)
    relations = list_relations(store, id, None, since, until) if is_built else []
    paging = Paging.of(request, len(relations), _RELATIONS)
    return page(
        request,
        "entity.html",
        entity=entity,
        profiles=profiles(entity, since, until),
        peaks=sorted(highest, key=lambda peak: peak["start_date"]),
        chart=timeline(events, (), since, until),
        total=total,
        handle=_handle(store, entity) if total > _EVENTS else id,
        graph=_graph(store, entity, relations, since, until) if relations else None,
        relations=relations[paging.rows],
        paging=paging,
    )


def _handle(store: Store, entity: Record) -> str:
    """What stands for it in a filter: its name, unless that could mean another."""
    with suppress(NotFoundError):
        if find_entity(store, entity["name"])["id"] == entity["id"]:
            return str(entity["name"])
    return str(entity["id"])


def _main_events(
    store: Store, id: str, since: date | None, until: date | None
) -> tuple[list[Event], int]:
    """Its leading events by date, and how many it has: the confident ones, or else the rest."""
    events = select_events(store, EventFilter(None, since, until, entity=id))
    if events.is_empty():
        events = select_events(store, EventFilter(None, since, until, entity=id, min_confidence=0))
    roles = store.read(PARTICIPATED_IN, ("event", "involvement"), {"entity": [id]})
    ranked = events.join(roles, left_on="id", right_on="event").sort(
        -pl.col("popularity") * pl.col("involvement"), "name", "id"
    )
    return describe(store, in_order(ranked.head(_EVENTS), "date")), events.height


def _graph(
    store: Store, entity: Record, relations: list[Record], since: date | None, until: date | None
) -> Network:
    others = closest(relations)
    ids = [other["id"] for other, _ in others]
    among = store.read(DYNAMIC_RELATION, where={"first": ids, "second": ids})
    return network(
        entity, others, among.filter(overlapping(since, until))["first", "second"].rows()
    )
