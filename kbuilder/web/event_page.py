"""An event's address: a page, RDF or JSON, as the client prefers."""

from collections import defaultdict
from io import BytesIO
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kbuilder.errors import NotFoundError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.rdf_queries import write_triples
from kbuilder.records import EventDetails, NestedEvent
from kbuilder.web import parameters
from kbuilder.web.charts import timeline
from kbuilder.web.coverage import coverage
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import as_csv, as_json, page, reading
from kbuilder.web.sparql_jobs import GRAPH_TYPES
from kbuilder.web.wording import address

_FORMATS = {
    "html": "text/html",
    "json": "application/json",
    **dict(zip(("turtle", "ntriples", "jsonld", "rdfxml"), GRAPH_TYPES, strict=True)),
}
_MAIN_PARTS = 15
_PAGE_SIZE = 20


@reading
def event_page(request: Request, kb: KnowledgeBase) -> Response:
    named = parameters.choice(request, "format", ["", *_FORMATS, "csv"])
    if named == "csv":
        return _answer(request, kb, "text/csv")
    media_type = _FORMATS.get(named) or parameters.accepted(request, [*_FORMATS.values()])
    if not media_type:
        raise HTTPException(406, f"An event comes as {', '.join(_FORMATS.values())}.")
    return _answer(request, kb, media_type)


def event_json(request: Request, kb: KnowledgeBase) -> Response:
    return _answer(request, kb, "application/json", "/api")


def _answer(request: Request, kb: KnowledgeBase, media_type: str, root: str = "") -> Response:
    if kb.is_withdrawn(request.path_params["id"]):
        if media_type == "text/html":
            return page(request, "withdrawn.html", 404)
        raise NotFoundError("This event has been withdrawn.")
    try:
        event = kb.event(request.path_params["id"])
    except NotFoundError:  # whose advice is for the command line
        raise NotFoundError(f"No event has the id {request.path_params['id']}.") from None
    if event["dissolved_into"] and media_type == "text/html":
        return page(request, "dissolved.html", successors=event["dissolved_into"])
    if (id := event["id"]) != request.path_params["id"]:
        # Not permanent: undoing a merge brings the old id back.
        path = root + address("events" if root else "event", id)
        return RedirectResponse(f"{path}?{request.url.query}".rstrip("?"), 302)
    if media_type in GRAPH_TYPES:
        write_triples(kb.triples(id), GRAPH_TYPES[media_type], body := BytesIO(), kb.prefixes)
        return Response(body.getvalue(), media_type=media_type)
    if media_type == "text/csv":
        return as_csv(event["parts"], "sub-events")
    if media_type == "application/json":
        return as_json({**event, "articles": kb.reasons(event, event["articles"])})
    return page(request, "event.html", **_page_values(request, kb, event))


def _page_values(request: Request, kb: KnowledgeBase, event: EventDetails) -> dict[str, Any]:
    paging = Paging.of(request, len(event["articles"]), _PAGE_SIZE)
    neighbours = [*event["earlier"], event, *event["later"]]
    every_part = parameters.choice(request, "parts", ("main", "all")) == "all"
    story = kb.story(event["id"], None if every_part else _MAIN_PARTS) if event["parts"] else None
    outline = {one["id"]: one for one in kb.outline(event["id"])}
    children: dict[str | None, list[NestedEvent]] = defaultdict(list)
    for one in outline.values():
        children[one["parent"]].append(one)
    wholes = [outline[event["id"]]]
    while (parent := wholes[0]["parent"]) and outline[parent] not in wholes:
        wholes.insert(0, outline[parent])
    return {
        "event": event,
        "wholes": wholes[:-1],
        "children": dict(children),
        "coverage": coverage(event["articles"]),
        "reports": {article["id"]: article for article in event["articles"]},
        "chain": timeline(neighbours, event["chain"]) if len(neighbours) > 1 else None,
        "parts": story and timeline(story["parts"], story["chain"]),
        "articles": kb.reasons(event, event["articles"][paging.rows]),
        "paging": paging,
    }
