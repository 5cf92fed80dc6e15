"""The front page: the events that pass the filters in its URL, on a timeline."""

from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

import polars as pl
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbuilder.pipeline.entities import list_entities
from kbuilder.pipeline.events.listing import describe
from kbuilder.pipeline.events.selection import EventFilter, in_order, select_events
from kbuilder.pipeline.lookup import NotFoundError, find_entity
from kbuilder.pipeline.maintenance import status
from kbuilder.store import Store
from kbuilder.store.memory import Snapshot
from kbuilder.store.schema import BUILD, EVENT_TYPE, HAS_TYPE, SUB_EVENT_OF
from kbuilder.web import parameters
from kbuilder.web.charts import timeline
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import page, with_store

_PAGE_SIZE = 25
_ENTITIES_SHOWN = 6
_MOST_PERIODS = 24
_SORTS = {"top": "Top events, by date", "popularity": "Most reported first", "date": "Oldest first"}


@with_store
def front_page(request: Request, store: Snapshot) -> Response:
    if not store.count(BUILD):
        return page(request, "empty.html", held=status(store))
    frame = {"sorts": _SORTS, **_overview(store)}
    try:
        return page(request, "events.html", problem=None, **frame, **_results(request, store))
    except (HTTPException, NotFoundError) as error:
        # The form stays, so that the mistake can be put right.
        problem = error.detail if isinstance(error, HTTPException) else str(error)
        return page(request, "events.html", 400, problem=problem, **frame)


@lru_cache(maxsize=1)
def _overview(store: Snapshot) -> dict[str, Any]:
    used = store.read(EVENT_TYPE, ["name"], {"id": set(store.read(HAS_TYPE, ["type"])["type"])})
    return {"held": status(store), "type_names": sorted(set(used["name"]))}


def _results(request: Request, store: Store) -> dict[str, Any]:
    wanted, sort = parameters.event_filter(request), parameters.choice(request, "sort", [*_SORTS])
    entity = find_entity(store, wanted.entity) if wanted.entity else None
    wanted = replace(wanted, entity=entity["id"] if entity else None)
    every = select_events(store, replace(wanted, min_confidence=0))
    matches = events = every.filter(pl.col("confidence") >= wanted.min_confidence)
    is_search = bool(wanted.text or wanted.type or wanted.entity)
    if not is_search:
        nested = store.read(SUB_EVENT_OF, where={"whole": events["id"].to_list()})
        events = events.join(nested, left_on="id", right_on="part", how="anti")
    paging = Paging.of(request, events.height, _PAGE_SIZE)
    shown = in_order(events, "date" if sort == "date" else "popularity")[paging.rows]
    shown = in_order(shown, "date") if sort == "top" else shown
    return {
        "chart": timeline(describe(store, shown), (), wanted.since, wanted.until),
        "paging": paging,
        "is_search": is_search,
        "doubtful": every.height - matches.height,
        "entity": entity,
        "entities": list_entities(store, wanted.text, limit=_ENTITIES_SHOWN) if wanted.text else [],
        "periods": _periods(matches, wanted),
    }


def _periods(events: pl.DataFrame, wanted: EventFilter) -> list[tuple[str, str]]:
    """Narrower periods in which events start, each as a URL has it and as people read it."""
    starts = events["start_date"]
    starts = starts.filter(starts >= (wanted.since or date.min))
    for unit, length, label in (("1y", 4, "%Y"), ("1mo", 7, "%b %Y")):
        counts = dict(starts.dt.truncate(unit).value_counts().rows())
        if len(counts) > 1:
            fullest = sorted(counts, key=lambda day: (-counts[day], day))[:_MOST_PERIODS]
            return [(str(day)[:length], day.strftime(label)) for day in sorted(fullest)]
    return []
