"""The list of entities, and an entity's page."""

from dataclasses import replace
from typing import get_args

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from kbuilder import EventFilter
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.periods import Period
from kbuilder.records import EntitySummary, Event, Kind, Listing, Relation, RelationPage
from kbuilder.web import parameters
from kbuilder.web.charts import Network, by_date, network, profiles, timeline
from kbuilder.web.front_page import overview
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import as_csv, page, reading
from kbuilder.web.wording import address

_LISTED = 120
_EVENTS = 10
_PEAKS = 8
_RELATIONS = 12


@reading
def entities_page(request: Request, kb: KnowledgeBase) -> Response:
    text, kind = parameters.text(request, "q"), parameters.kind(request)
    if parameters.wants_csv(request):
        return as_csv(kb.entities(text, kind=kind), "entities")
    found = kb.entities(text, kind=kind, limit=_LISTED + 1)
    return page(
        request,
        "entities.html",
        entities=found[:_LISTED],
        is_cut=found[_LISTED:],
        kinds=get_args(Kind),
    )


@reading
def entity_page(request: Request, kb: KnowledgeBase) -> Response:
    id = kb.find_entity(request.path_params["id"])["id"]
    if id != request.path_params["id"]:
        return RedirectResponse(f"{address('entity', id)}?{request.url.query}".rstrip("?"), 302)
    period = parameters.period(request)
    # The profile always covers all time, so that another period can be picked from it.
    entity = kb.timeline(id)
    highest = sorted(entity["peaks"], key=lambda peak: -peak["articles"])[:_PEAKS]
    is_built = bool(overview(kb)["held"]["last_build"])
    events, total, doubtful = _main_events(kb, id, period) if is_built else ([], 0, 0)
    ties: RelationPage = {"relations": Listing(Relation), "total": 0, "closest": []}
    if is_built:
        ties = kb.browse_relations(id, *period, parameters.page_number(request), _RELATIONS)
    return page(
        request,
        "entity.html",
        entity=entity,
        profiles=profiles(entity, *period),
        peaks=sorted(highest, key=lambda peak: peak["start_date"]),
        chart=timeline(events, (), *period),
        total=total,
        doubtful=doubtful,
        graph=_graph(kb, entity, ties["closest"], period) if ties["total"] else None,
        relations=ties["relations"],
        paging=Paging.of(request, ties["total"], _RELATIONS),
    )


def _main_events(kb: KnowledgeBase, id: str, period: Period) -> tuple[list[Event], int, int]:
    """Its leading events by date, their total, and how many doubtful ones that leaves out."""
    wanted = EventFilter(None, *period, entity=id)
    found = kb.browse(wanted, "involvement", size=_EVENTS)
    if not found["total"]:
        found = kb.browse(replace(wanted, min_confidence=0), "involvement", size=_EVENTS)
    return by_date(found["events"]), found["total"], found["doubtful"]


def _graph(
    kb: KnowledgeBase,
    entity: EntitySummary,
    others: list[tuple[EntitySummary, float]],
    period: Period,
) -> Network:
    among = kb.relations(None, None, *period, among=[other["id"] for other, _ in others])
    return network(entity, others, [(one["first"]["id"], one["second"]["id"]) for one in among])
