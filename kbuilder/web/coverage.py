"""How an event was covered: its reports by day and by outlet."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from kbuilder.records import Report
from kbuilder.web.charts import Axis, Tick

_LEAST_WIDTH, _MOST_WIDTH = 0.4, 6  # per cent


class Bar(NamedTuple):
    day: date
    reports: int
    x: float
    width: float
    height: float


class Coverage(NamedTuple):
    bars: list[Bar]
    ticks: list[Tick]
    outlets: list[tuple[str, int]]  # the busiest first


def coverage(reports: Sequence[Report]) -> Coverage | None:
    if not reports:
        return None
    days = Counter(report["published"] for report in reports)
    axis, highest, bars = Axis(min(days), max(days)), max(days.values()), []
    for day, count in sorted(days.items()):
        width = min(max(0.85 * (axis.x(day, 1) - axis.x(day, 0)), _LEAST_WIDTH), _MOST_WIDTH)
        sizes = axis.x(day) - width / 2, width, 100 * count / highest
        bars.append(Bar(day, count, *(round(size, 2) for size in sizes)))
    outlets = Counter(report["source"] for report in reports)
    return Coverage(bars, axis.ticks(), sorted(outlets.items(), key=lambda one: (-one[1], one[0])))
