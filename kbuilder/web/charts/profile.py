"""An entity's counts over time as bars, with its peaks marked."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from kbuilder.pipeline.relations.listing import Record
from kbuilder.web.charts.axis import Axis, Tick

_GAP = 0.15  # of a bar's width
_LEAST_WIDTH = 0.25


class Peak(NamedTuple):
    peak: Record
    x: float
    y: float


class Profile(NamedTuple):
    """Both coordinates run from 0 to 100, y downwards."""

    source: str
    highest: int
    bars: str  # an SVG path
    peaks: list[Peak]
    ticks: list[Tick]
    chosen: tuple[float, float] | None  # where the chosen period lies


def profiles(entity: Record, since: date | None, until: date | None) -> list[Profile]:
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


def _bar(axis: Axis, window: Record, highest: int) -> str:
    left, right = axis.x(window["start_date"], 0), axis.x(window["end_date"], 1)
    width = max((right - left) * (1 - _GAP), _LEAST_WIDTH)
    top = _y(window["count"], highest)
    return f"M{(left + right - width) / 2:.2f} 100V{top}h{width:.2f}V100z"


def _peak(axis: Axis, peak: Record, windows: Sequence[Record], highest: int) -> Peak:
    """Above the highest of its windows."""
    inside = (w for w in windows if peak["start_date"] <= w["start_date"] <= peak["end_date"])
    top: Record = max(inside, key=lambda window: window["count"], default={**peak, "count": 0})
    middle = (axis.x(top["start_date"]) + axis.x(top["end_date"])) / 2
    return Peak(peak, round(middle, 3), _y(top["count"], highest))


def _y(count: int, highest: int) -> float:
    return round(100 - 100 * count / highest, 1)
