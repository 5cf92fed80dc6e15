"""The JSON API. Its records are those that the commands print with `--json`."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import Listing, Sort
from kbuilder.web import parameters
from kbuilder.web.event_page import event_json
from kbuilder.web.responses import as_csv, as_json, page, reading

_DEFAULT_LIMIT = 30
_MAX_LIMIT = 1_000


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
        sort=parameters.choice(request, "sort", get_args(Sort)),
        limit=rows.stop and rows.stop - rows.start,
        offset=rows.start,
    )
    return _listed(request, events)


def _articles(request: Request, kb: KnowledgeBase) -> Response:
    rows = _rows(request)
    return _listed(request, kb.articles(parameters.article_filter(request), rows.stop), rows)


def _places(request: Request, kb: KnowledgeBase) -> Response:
    return _listed(request, kb.places(parameters.event_filter(request)), _rows(request))


def _entities(request: Request, kb: KnowledgeBase) -> Response:
    text, rows = parameters.text(request, "q"), _rows(request)
    return _listed(request, kb.entities(text, kind=parameters.kind(request), limit=rows.stop), rows)


def _entity(request: Request, kb: KnowledgeBase) -> Response:
    period = parameters.period(request)
    return as_json(kb.entity(request.path_params["id"], *period, _limit(request)))


def _relations(request: Request, kb: KnowledgeBase) -> Response:
    entity, other = parameters.text(request, "entity"), parameters.text(request, "other")
    rows = _rows(request)
    # A pair's relations are sorted by time after any cut, so they are paged only afterwards.
    limit = 0 if entity and other else rows.stop or 0
    return _listed(request, kb.relations(entity, other, *parameters.period(request), limit), rows)


def _clusters(request: Request, kb: KnowledgeBase) -> Response:
    entity, rows = parameters.text(request, "entity"), _rows(request)
    return _listed(request, kb.clusters(entity, *parameters.period(request), rows.stop or 0), rows)


def _types(request: Request, kb: KnowledgeBase) -> Response:
    return _listed(request, kb.types(parameters.text(request, "under")))


def _status(request: Request, kb: KnowledgeBase) -> Response:
    facts: dict[str, Any] = {**kb.status(), "revision": kb.version().revision}
    del facts["store"]
    return as_json(facts)


def _index(request: Request) -> Response:
    limits = {"default_limit": _DEFAULT_LIMIT, "max_limit": _MAX_LIMIT}
    return page(request, "api.html", 200, endpoints=_ENDPOINTS, **limits)


def _listed(request: Request, records: Listing[Any], rows: slice | None = None) -> Response:
    if rows:
        records[:] = records[rows]
    if _wants_csv(request):
        return as_csv(records, request.url.path.rpartition("/")[2])
    return as_json(records)


def _wants_csv(request: Request) -> bool:
    return parameters.choice(request, "format", ("json", "csv")) == "csv"


def _limit(request: Request) -> int:
    return parameters.number(request, "limit", _DEFAULT_LIMIT, most=_MAX_LIMIT)


def _rows(request: Request) -> slice:
    offset = parameters.number(request, "offset", 0, least=0)
    is_whole = _wants_csv(request) and "limit" not in request.query_params
    return slice(offset, None if is_whole else offset + _limit(request))


class _Endpoint(NamedTuple):
    path: str
    view: Callable[[Request, KnowledgeBase], Response]
    gives: str
    takes: str = ""

    def route(self) -> Route:
        @reading
        def checked(request: Request, kb: KnowledgeBase) -> Response:
            parameters.require_known(request, self.takes.split())
            return self.view(request, kb)

        return Route(self.path.replace("ID", "{id:path}"), checked)


_LIST = "limit offset format"
_FILTERS = "q since until type entity place all"
_ENDPOINTS = (
    _Endpoint(
        "/api/events",
        _events,
        "Confident events, or with all=1 every event",
        f"{_FILTERS} sort {_LIST}",
    ),
    _Endpoint(
        "/api/events/ID",
        event_json,
        "An event with its chain, sub-events and reports. An old id redirects",
    ),
    _Endpoint(
        "/api/articles",
        _articles,
        "Headlines, the earliest first",
        f"entity other event source id since until {_LIST}",
    ),
    _Endpoint("/api/places", _places, "Where the matching events are", f"{_FILTERS} {_LIST}"),
    _Endpoint("/api/entities", _entities, "Entities, the most mentioned first", f"q kind {_LIST}"),
    _Endpoint(
        "/api/entities/ID",
        _entity,
        "An entity, by id or name, with its profiles, peaks, events and relations",
        "since until limit",
    ),
    _Endpoint(
        "/api/relations",
        _relations,
        "Dynamic relations, the best supported first",
        f"entity other since until {_LIST}",
    ),
    _Endpoint(
        "/api/clusters",
        _clusters,
        "Groups of entities that were in the news together",
        f"entity since until {_LIST}",
    ),
    _Endpoint("/api/types", _types, "The tree of event types, with counts", "under format"),
    _Endpoint("/api/status", _status, "Counts, the last build and the store's revision"),
)
ROUTES = [Route("/api", _index), *(endpoint.route() for endpoint in _ENDPOINTS)]
