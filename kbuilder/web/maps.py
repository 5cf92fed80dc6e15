"""Where the dots of a map go, in the units of static/world.svg: tenths of a degree."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from kbuilder.records import EventPlace

_WIDEST, _NARROWEST = 3600, 500
_MARGIN = 1.2
_SMALLEST, _LARGEST = 0.003, 0.016  # radii, as shares of the width


class Dot(NamedTuple):
    place: EventPlace
    x: float
    y: float
    radius: float


class Map(NamedTuple):
    view: str  # an SVG view box
    dots: list[Dot]  # the largest first, so that it covers no other


def draw_map(places: Sequence[EventPlace]) -> Map:
    """The part of the world that has the places, twice as wide as high."""
    xs = [round(10 * place["longitude"], 1) for place in places]
    ys = [round(-10 * place["latitude"], 1) for place in places]
    extent = _MARGIN * max(max(xs) - min(xs), 2 * (max(ys) - min(ys)))
    width = min(max(extent, _NARROWEST), _WIDEST)
    left, top = _edge(xs, width, _WIDEST), _edge(ys, width / 2, _WIDEST / 2)
    most = max(place["events"] for place in places)
    dots = [
        Dot(place, x, y, round(width * max(_LARGEST * sqrt(place["events"] / most), _SMALLEST), 1))
        for place, x, y in zip(places, xs, ys, strict=True)
    ]
    return Map(f"{left:.0f} {top:.0f} {width:.0f} {width / 2:.0f}", dots)


def _edge(values: Sequence[float], size: float, whole: float) -> float:
    return min(max((min(values) + max(values) - size) / 2, -whole / 2), whole / 2 - size)
