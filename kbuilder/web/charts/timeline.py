"""Events on a time axis, one a row, with curves from each to those that follow it."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from kbuilder.pipeline.events.listing import Event
from kbuilder.web.charts.axis import Axis, Tick


class Row(NamedTuple):
    event: Event
    start: float
    end: float
    certain: bool  # a report gives the day, and it is no mere plan
    after: list[str]  # the names of the events that it follows, for those who cannot see curves


class Timeline(NamedTuple):
    rows: list[Row]
    ticks: list[Tick]
    curves: list[str]  # SVG paths, in which row n lies between y = n and y = n + 1


def timeline(
    events: Sequence[Event],
    links: Iterable[tuple[str, str]] = (),
    since: date | None = None,
    until: date | None = None,
) -> Timeline | None:
    """The axis covers the events, as far as they lie between `since` and `until`."""
    if not events:
        return None
    axis = Axis(
        max(min(event["start"] for event in events), since or date.min),
        min(max(event["end"] for event in events), until or date.max),
    )
    rows = [
        Row(event, axis.x(event["start"]), axis.x(event["end"]), _is_certain(event), [])
        for event in events
    ]
    place = {event["id"]: number for number, event in enumerate(events)}
    curves = []
    for earlier, later in links:
        if earlier in place and later in place:
            upper, lower = place[earlier], place[later]
            left, right = rows[upper].start, rows[lower].start
            curves.append(f"M{left} {upper + 0.5}Q{left} {lower + 0.5} {right} {lower + 0.5}")
            rows[lower].after.append(events[upper]["name"])
    return Timeline(rows, axis.ticks(), curves)


def _is_certain(event: Event) -> bool:
    is_a_stated_day = event["date_basis"] == "text" and event["date_precision"] == "day"
    return is_a_stated_day and not event["planned"]
