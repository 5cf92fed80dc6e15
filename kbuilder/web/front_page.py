"""The events that pass the filters in the URL: on a timeline, or on a map."""

import re
import sys
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbuilder.errors import NotFoundError, QueryError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import Entity, Sort
from kbuilder.web import parameters
from kbuilder.web.charts import by_date, timeline
from kbuilder.web.choices import SharedNameError, with_choices
from kbuilder.web.maps import draw_map
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import as_csv, page, reading

_PAGE_SIZE = 25
_ENTITIES_SHOWN = 6
_MOST_DOTS = 1_000
_SORTS = {
    "top": "Best matches, or top events",
    "popularity": "Most reported first",
    "date": "Oldest first",
}
_ORDERS: dict[str, Sort] = {"top": "relevance", "popularity": "popularity", "date": "date"}


@reading
def front_page(request: Request, kb: KnowledgeBase) -> Response:
    if parameters.wants_csv(request):
        order = _ORDERS[parameters.choice(request, "sort", [*_SORTS])]
        found = kb.browse(parameters.event_filter(request), order, size=sys.maxsize)
        return as_csv(found["events"], "events")
    return _filtered(request, kb, "events.html", _results)


@reading
def map_page(request: Request, kb: KnowledgeBase) -> Response:
    if parameters.wants_csv(request):
        return as_csv(kb.places(parameters.event_filter(request)), "places")
    return _filtered(request, kb, "map.html", _places)


def _filtered(
    request: Request,
    kb: KnowledgeBase,
    template: str,
    results: Callable[[Request, KnowledgeBase], dict[str, Any]],
) -> Response:
    frame = {"sorts": _SORTS, **overview(kb)}
    if not frame["held"]["last_build"]:
        return page(request, "empty.html", **frame)
    try:
        return page(request, template, problem=None, **frame, **results(request, kb))
    except (HTTPException, NotFoundError, QueryError) as error:
        if isinstance(error, NotFoundError) and isinstance(
            with_choices(request, kb, error), SharedNameError
        ):
            raise
        # The form stays, so that the mistake can be put right.
        problem = error.detail if isinstance(error, HTTPException) else str(error)
        return page(request, template, 400, problem=problem, **frame)


@lru_cache(maxsize=4)  # a public knowledge base stands for one revision
def overview(kb: KnowledgeBase) -> dict[str, Any]:
    held = kb.status()
    types = kb.types(all=True) if held["last_build"] else []
    return {"held": held, "type_names": sorted({kind["name"] for kind in types if kind["own"]})}


def _results(request: Request, kb: KnowledgeBase) -> dict[str, Any]:
    wanted, sort = parameters.event_filter(request), parameters.choice(request, "sort", [*_SORTS])
    number = parameters.page_number(request)
    found = kb.browse(wanted, _ORDERS[sort], number, _PAGE_SIZE)
    events = by_date(found["events"]) if sort == "top" and not wanted.text else found["events"]
    return {
        "chart": timeline(events, (), *wanted.period),
        "paging": Paging.of(request, found["total"], _PAGE_SIZE),
        "is_search": wanted.has_subject,
        "doubtful": found["doubtful"],
        "entity": kb.find_entity(wanted.entity) if wanted.entity else None,
        "entities": _named(kb, wanted.text) if wanted.text else [],
        "periods": [(period, _as_read(period)) for period in found["periods"]],
    }


def _places(request: Request, kb: KnowledgeBase) -> dict[str, Any]:
    places = kb.places(parameters.event_filter(request))
    return {"places": places, "map": draw_map(places[:_MOST_DOTS]) if places else None}


def _named(kb: KnowledgeBase, text: str) -> list[Entity]:
    """The entities with the text in a name, unless it stands there only inside a longer word."""
    text = text.strip('"“” ')
    inside = re.compile(rf"\w{re.escape(text)}|{re.escape(text)}\w", re.IGNORECASE)
    whole = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)", re.IGNORECASE)
    found = (
        one
        for one in (kb.entities(text, limit=10 * _ENTITIES_SHOWN) if text else ())
        if whole.search(names := " | ".join([one["name"], *one["variants"]]))
        or not inside.search(names)
    )
    return list(found)[:_ENTITIES_SHOWN]


def _as_read(period: str) -> str:
    return f"{datetime.strptime(period, '%Y-%m'):%b %Y}" if "-" in period else period
