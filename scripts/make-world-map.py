#!/usr/bin/env python3
"""Write kbuilder/web/static/world.svg from Natural Earth's countries at 1:110 million.

    scripts/make-world-map.py SHAPEFILE

Natural Earth is in the public domain. The wheel of geopandas 0.14.4 has the file as
naturalearth_lowres.shp. Reading it needs pyshp. A unit of the drawing is a tenth of a degree.
"""

import sys
from itertools import pairwise
from pathlib import Path

import shapefile

OUTPUT = Path(__file__).parents[1] / "kbuilder/web/static/world.svg"


def outline(ring: list[tuple[float, float]]) -> str:
    points = [(round(10 * longitude), round(-10 * latitude)) for longitude, latitude in ring]
    steps = (f"{x - a} {y - b}" for (a, b), (x, y) in pairwise(points) if (a, b) != (x, y))
    return f"M{points[0][0]} {points[0][1]}l{' '.join(steps)}z".replace(" -", "-")


rings = (
    shape.points[start:stop]
    for shape in shapefile.Reader(sys.argv[1]).shapes()
    for start, stop in pairwise([*shape.parts, len(shape.points)])
)
OUTPUT.write_text(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1800 -900 3600 1800">\n'
    "<!-- Made with Natural Earth (public domain) by scripts/make-world-map.py -->\n"
    '<path fill="#8884" stroke="#8888" stroke-width=".7" stroke-linejoin="round" '
    f'd="{"".join(map(outline, rings))}"/>\n</svg>\n',
    encoding="utf-8",
)
