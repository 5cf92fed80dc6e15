"""An event's address: a page, RDF or JSON, as the client prefers."""

from typing import Any

import polars as pl
from pyoxigraph import serialize
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kbuilder.core.graphs import reconnect
from kbuilder.export.syntaxes import safe_prefixes
from kbuilder.pipeline.events.listing import Event, event_details
from kbuilder.pipeline.events.reasons import with_reasons
from kbuilder.pipeline.export import event_triples
from kbuilder.pipeline.lookup import find_event
from kbuilder.store import Store
from kbuilder.web import parameters
from kbuilder.web.charts import Timeline, timeline
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import as_json, page, with_store
from kbuilder.web.sparql_jobs import GRAPH_TYPES
from kbuilder.web.wording import address

_FORMATS = {
    "html": "text/html",
    "json": "application/json",
    **dict(zip(("turtle", "ntriples", "jsonld", "rdfxml"), GRAPH_TYPES, strict=True)),
}
_MAIN_PARTS = 15
_PAGE_SIZE = 20


@with_store
def event_page(request: Request, store: Store) -> Response:
    named = parameters.choice(request, "format", ["", *_FORMATS])
    media_type = _FORMATS.get(named) or parameters.accepted(request, [*_FORMATS.values()])
    if not media_type:
        raise HTTPException(406, f"An event comes as {', '.join(_FORMATS.values())}.")
    return _answer(request, store, media_type)


@with_store
def event_json(request: Request, store: Store) -> Response:
    return _answer(request, store, "application/json", "/api")


def _answer(request: Request, store: Store, media_type: str, root: str = "") -> Response:
    id = find_event(store, request.path_params["id"])["id"]
    if id != request.path_params["id"]:
        # Not permanent: undoing a merge brings the old id back.
        path = root + address("events" if root else "event", id)
        return RedirectResponse(f"{path}?{request.url.query}".rstrip("?"), 302)
    if media_type in GRAPH_TYPES:
        triples = event_triples(store, request.app.state.settings, id)
        prefixes = safe_prefixes(request.app.state.sparql.prefixes)
        body = serialize(triples, format=GRAPH_TYPES[media_type], prefixes=prefixes)
        return Response(body, media_type=media_type)
    event = event_details(store, id)
    if media_type == "application/json":
        return as_json(event | {"articles": with_reasons(store, event, event["articles"])})
    return page(request, "event.html", **_page_values(request, store, event))


def _page_values(request: Request, store: Store, event: Event) -> dict[str, Any]:
    paging = Paging.of(request, len(event["articles"]), _PAGE_SIZE)
    neighbours = [*event["earlier"], event, *event["later"]]
    every_part = parameters.choice(request, "parts", ("main", "all")) == "all"
    return {
        "event": event,
        "chain": timeline(neighbours, event["chain"]) if len(neighbours) > 1 else None,
        "parts": _parts_chart(event, None if every_part else _MAIN_PARTS),
        "articles": with_reasons(store, event, event["articles"][paging.rows]),
        "paging": paging,
    }


def _parts_chart(event: Event, limit: int | None) -> Timeline | None:
    """The most popular parts by date, with the chain bridging those left out."""
    ranked = sorted(event["parts"], key=lambda part: -part["popularity"])
    main = {part["id"] for part in ranked[:limit]}
    schema = {"earlier": pl.String, "later": pl.String}
    links = reconnect(pl.DataFrame(event["chain"], schema, orient="row"), main)
    return timeline([part for part in event["parts"] if part["id"] in main], links.rows())
