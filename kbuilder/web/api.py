"""The JSON API. Its records are those that the commands print with `--json`."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kbuilder.pipeline.entities import list_entities
from kbuilder.pipeline.events.listing import describe
from kbuilder.pipeline.events.selection import Order, in_order, select_events
from kbuilder.pipeline.maintenance import status
from kbuilder.pipeline.relations import list_clusters, list_relations
from kbuilder.pipeline.timelines import describe_entity
from kbuilder.pipeline.types import type_tree
from kbuilder.store import Store
from kbuilder.web import parameters
from kbuilder.web.entity_pages import KIND_CHOICES
from kbuilder.web.event_page import event_json
from kbuilder.web.responses import as_json, page, with_store

_DEFAULT_LIMIT = 30
_MAX_LIMIT = 1_000
_ORDERS: tuple[Order, ...] = ("popularity", "date")


@with_store
def _events(request: Request, store: Store) -> Response:
    events = select_events(store, parameters.event_filter(request))
    ordered = in_order(events, parameters.choice(request, "sort", _ORDERS))
    return as_json(describe(store, ordered[_rows(request)]))


@with_store
def _entities(request: Request, store: Store) -> Response:
    text, kind = parameters.text(request, "q"), parameters.choice(request, "kind", KIND_CHOICES)
    rows = _rows(request)
    return as_json(list_entities(store, text, kind, limit=rows.stop)[rows])


@with_store
def _entity(request: Request, store: Store) -> Response:
    settings, name = request.app.state.settings, request.path_params["id"]
    since, until = parameters.period(request)
    return as_json(describe_entity(store, settings, name, since, until, _limit(request)))


@with_store
def _relations(request: Request, store: Store) -> Response:
    entity, other = parameters.text(request, "entity"), parameters.text(request, "other")
    rows = _rows(request)
    # A pair's relations are sorted by time after any cut, so they are paged only afterwards.
    limit = 0 if entity and other else rows.stop
    return as_json(list_relations(store, entity, other, *parameters.period(request), limit)[rows])


@with_store
def _clusters(request: Request, store: Store) -> Response:
    entity, rows = parameters.text(request, "entity"), _rows(request)
    return as_json(list_clusters(store, entity, *parameters.period(request), rows.stop)[rows])


@with_store
def _types(request: Request, store: Store) -> Response:
    return as_json(type_tree(store, parameters.text(request, "under")))


@with_store
def _status(request: Request, store: Store) -> Response:
    facts: dict[str, Any] = status(store) | {"revision": store.revision()}
    del facts["store"]
    return as_json(facts)


def _index(request: Request) -> Response:
    return page(request, "api.html", default_limit=_DEFAULT_LIMIT, max_limit=_MAX_LIMIT)


def _limit(request: Request) -> int:
    return parameters.number(request, "limit", _DEFAULT_LIMIT, most=_MAX_LIMIT)


def _rows(request: Request) -> slice:
    offset = parameters.number(request, "offset", 0, least=0)
    return slice(offset, offset + _limit(request))


ROUTES = [
    Route("/api", _index),
    Route("/api/events", _events),
    Route("/api/events/{id}", event_json),
    Route("/api/entities", _entities),
    Route("/api/entities/{id:path}", _entity),
    Route("/api/relations", _relations),
    Route("/api/clusters", _clusters),
    Route("/api/types", _types),
    Route("/api/status", _status),
]
