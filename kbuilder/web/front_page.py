"""The front page: the events that pass the filters in its URL, on a timeline."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbuilder.errors import NotFoundError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.web import parameters
from kbuilder.web.charts import by_date, timeline
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import page, with_snapshot

_PAGE_SIZE = 25
_ENTITIES_SHOWN = 6
_SORTS = {"top": "Top events, by date", "popularity": "Most reported first", "date": "Oldest first"}


@with_snapshot
def front_page(request: Request, kb: KnowledgeBase) -> Response:
    frame = {"sorts": _SORTS, **overview(kb)}
    if not frame["held"]["last_build"]:
        return page(request, "empty.html", **frame)
    try:
        return page(request, "events.html", problem=None, **frame, **_results(request, kb))
    except (HTTPException, NotFoundError) as error:
        # The form stays, so that the mistake can be put right.
        problem = error.detail if isinstance(error, HTTPException) else str(error)
        return page(request, "events.html", 400, problem=problem, **frame)


@lru_cache(maxsize=1)
def overview(kb: KnowledgeBase) -> dict[str, Any]:
    held = kb.status()
    types = kb.types(all=True) if held["last_build"] else []
    return {"held": held, "type_names": sorted({kind["name"] for kind in types if kind["own"]})}


def _results(request: Request, kb: KnowledgeBase) -> dict[str, Any]:
    wanted, sort = parameters.event_filter(request), parameters.choice(request, "sort", [*_SORTS])
    number = parameters.page_number(request)
    found = kb.browse(wanted, "date" if sort == "date" else "popularity", number, _PAGE_SIZE)
    events = by_date(found["events"]) if sort == "top" else found["events"]
    return {
        "chart": timeline(events, (), *wanted.period),
        "paging": Paging.of(request, found["total"], _PAGE_SIZE),
        "is_search": wanted.has_subject,
        "doubtful": found["doubtful"],
        "entity": kb.find_entity(wanted.entity) if wanted.entity else None,
        "entities": kb.entities(wanted.text, limit=_ENTITIES_SHOWN) if wanted.text else [],
        "periods": [(period, _as_read(period)) for period in found["periods"]],
    }


def _as_read(period: str) -> str:
    return f"{datetime.strptime(period, '%Y-%m'):%b %Y}" if "-" in period else period
