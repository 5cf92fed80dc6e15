"""Where the marks of each chart go. The templates turn them into SVG.

Positions are percentages, so a chart fits any width. An entity's relations form a ring with a left
and a right arc and one node to a line, so labels never collide, however narrow the screen.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from math import sqrt
from typing import NamedTuple

import networkx as nx

from kbuilder.records import EntitySummary, EntityTimeline, Event, Peak, Window
from kbuilder.web.wording import label_lines

_MARGIN = 0.07
_LEAST_MARGIN_DAYS = 2
_MOST_TICKS = 6
_LABEL_ROOM = 5  # per cent, at either end
_DAY_STEPS = (1, 2, 4, 7, 14)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12000, 24000)
_MONTH_DAYS = 30.44

_GAP = 0.15  # of a bar's width
_LEAST_WIDTH = 0.25

_LINE_HEIGHT = 40  # and that of the longest label
_TEXT_HEIGHT = 15
_NEAREST, _FARTHEST = 22, 33  # from the middle, in per cent of the width
_THINNEST, _THICKEST = 1, 7


class Tick(NamedTuple):
    x: float
    label: str


class Axis:
    def __init__(self, first: date, last: date) -> None:
        margin = max(round((last - first).days * _MARGIN), _LEAST_MARGIN_DAYS)
        self._first = max(first.toordinal() - margin, 1)
        self._last = min(last.toordinal() + margin, date.max.toordinal())

    def x(self, day: date, share: float = 0.5) -> float:
        """The position of the moment when this share of the day has passed, kept on the axis."""
        position = (day.toordinal() + share - self._first) / (self._last + 1 - self._first)
        return round(100 * min(max(position, 0), 1), 3)

    def ticks(self) -> list[Tick]:
        room = (self._last - self._first) / _MOST_TICKS
        if step := next((days for days in _DAY_STEPS if days >= room), None):
            numbers = (n for n in range(self._first, self._last + 1) if (n - 1) % step == 0)
            ticks = [Tick(self.x(d), f"{d.day} {d:%b}") for d in map(date.fromordinal, numbers)]
        else:
            step = next(months for months in _MONTH_STEPS if months * _MONTH_DAYS >= room)
            ticks = [
                Tick(self.x(day, 0), f"{day:%b} {day.year}" if step < 12 else str(day.year))
                for day in self._month_starts(step)
            ]
        return [tick for tick in ticks if _LABEL_ROOM <= tick.x <= 100 - _LABEL_ROOM]

    def _month_starts(self, step: int) -> list[date]:
        first, last = (date.fromordinal(day).year for day in (self._first, self._last))
        months = range(-(-first * 12 // step) * step, (last + 1) * 12, step)
        return [date(month // 12, month % 12 + 1, 1) for month in months]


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


def by_date(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event["start"])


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
        Row(event, axis.x(event["start"]), axis.x(event["end"]), event["date_certain"], [])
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


class PeakMark(NamedTuple):
    peak: Peak
    x: float
    y: float


class Profile(NamedTuple):
    """Both coordinates run from 0 to 100, y downwards."""

    source: str
    highest: int
    bars: str  # an SVG path
    peaks: list[PeakMark]
    ticks: list[Tick]
    chosen: tuple[float, float] | None  # where the chosen period lies


def profiles(entity: EntityTimeline, since: date | None, until: date | None) -> list[Profile]:
    """A chart for each series in which the entity appears, all on one axis."""
    series = [one for one in entity["profiles"] if any(w["count"] for w in one["windows"])]
    if not series:
        return []
    axis = Axis(
        min(one["windows"][0]["start_date"] for one in series),
        max(one["windows"][-1]["end_date"] for one in series),
    )
    chosen = axis.x(since or date.min, 0), axis.x(until or date.max, 1)
    charts = []
    for one in series:
        windows = [window for window in one["windows"] if window["count"]]
        highest = max(window["count"] for window in windows)
        charts.append(
            Profile(
                one["source"],
                highest,
                "".join(_bar(axis, window, highest) for window in windows),
                [_peak(axis, peak, windows, highest) for peak in entity["peaks"]],
                axis.ticks(),
                chosen if since or until else None,
            )
        )
    return charts


def _bar(axis: Axis, window: Window, highest: int) -> str:
    left, right = axis.x(window["start_date"], 0), axis.x(window["end_date"], 1)
    width = max((right - left) * (1 - _GAP), _LEAST_WIDTH)
    top = _y(window["count"], highest)
    return f"M{(left + right - width) / 2:.2f} 100V{top}h{width:.2f}V100z"


def _peak(axis: Axis, peak: Peak, windows: Sequence[Window], highest: int) -> PeakMark:
    """Above the highest of its windows."""
    inside = (w for w in windows if peak["start_date"] <= w["start_date"] <= peak["end_date"])
    flat = Window(start_date=peak["start_date"], end_date=peak["end_date"], count=0)
    top = max(inside, key=lambda window: window["count"], default=flat)
    middle = (axis.x(top["start_date"]) + axis.x(top["end_date"])) / 2
    return PeakMark(peak, round(middle, 3), _y(top["count"], highest))


def _y(count: int, highest: int) -> float:
    return round(100 - 100 * count / highest, 1)


class Node(NamedTuple):
    entity: EntitySummary
    x: float  # per cent
    y: float  # pixels
    width: float = 0  # of its line to the middle


class Network(NamedTuple):
    height: int
    middle: Node
    ring: list[Node]
    chords: list[tuple[Node, Node]]  # relations among the ring


def network(
    entity: EntitySummary,
    others: Sequence[tuple[EntitySummary, float]],
    pairs: Iterable[tuple[str, str]],
) -> Network:
    """`pairs` are the relations among the others."""
    weighed = {other["id"]: (other, weight) for other, weight in others}
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(weighed)
    graph.add_edges_from(pairs)
    lines = (len(others) + 1) // 2
    named = (entity, *(other for other, _ in others))
    step = _LINE_HEIGHT + _TEXT_HEIGHT * max(len(label_lines(one["name"])) for one in named)
    height = step * (lines + 1)
    heaviest = max(weight for _, weight in others) or 1
    nodes = {}
    # In this order, related entities sit side by side.
    for number, id in enumerate(nx.dfs_preorder_nodes(graph)):
        side, line = (1, number) if number < lines else (-1, 2 * lines - 1 - number)
        slant = (2 * line + 1 - lines) / max(lines - 1, 1)
        x = 50 + side * (_FARTHEST - (_FARTHEST - _NEAREST) * slant**2)
        other, weight = weighed[id]
        width = _THINNEST + (_THICKEST - _THINNEST) * sqrt(weight / heaviest)
        nodes[id] = Node(other, round(x, 1), step * (line + 1), round(width, 1))
    middle = Node(entity, 50, height / 2)
    return Network(
        height, middle, [*nodes.values()], [(nodes[a], nodes[b]) for a, b in graph.edges]
    )
