"""The JSON API. Its records are those that the commands print with `--json`."""

from typing import Any, get_args

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import Order
from kbuilder.web import parameters
from kbuilder.web.event_page import event_json
from kbuilder.web.responses import as_json, page, with_snapshot

_DEFAULT_LIMIT = 30
_MAX_LIMIT = 1_000


@with_snapshot
def _events(request: Request, kb: KnowledgeBase) -> Response:
    rows, (since, until) = _rows(request), parameters.period(request)
    events = kb.events(
        parameters.text(request, "q"),
        since=since,
        until=until,
        type=parameters.text(request, "type"),
        entity=parameters.text(request, "entity"),
        place=parameters.text(request, "place"),
        all=parameters.flag(request, "all"),
        sort=parameters.choice(request, "sort", get_args(Order)),
        limit=rows.stop - rows.start,
        offset=rows.start,
    )
    return as_json(events)


@with_snapshot
def _entities(request: Request, kb: KnowledgeBase) -> Response:
    text, rows = parameters.text(request, "q"), _rows(request)
    return as_json(kb.entities(text, kind=parameters.kind(request), limit=rows.stop)[rows])


@with_snapshot
def _entity(request: Request, kb: KnowledgeBase) -> Response:
    period = parameters.period(request)
    return as_json(kb.entity(request.path_params["id"], *period, _limit(request)))


@with_snapshot
def _relations(request: Request, kb: KnowledgeBase) -> Response:
    entity, other = parameters.text(request, "entity"), parameters.text(request, "other")
    rows = _rows(request)
    # A pair's relations are sorted by time after any cut, so they are paged only afterwards.
    limit = 0 if entity and other else rows.stop
    return as_json(kb.relations(entity, other, *parameters.period(request), limit)[rows])


@with_snapshot
def _clusters(request: Request, kb: KnowledgeBase) -> Response:
    entity, rows = parameters.text(request, "entity"), _rows(request)
    return as_json(kb.clusters(entity, *parameters.period(request), rows.stop)[rows])


@with_snapshot
def _types(request: Request, kb: KnowledgeBase) -> Response:
    return as_json(kb.types(parameters.text(request, "under")))


@with_snapshot
def _status(request: Request, kb: KnowledgeBase) -> Response:
    facts: dict[str, Any] = {**kb.status(), "revision": kb.version().revision}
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
