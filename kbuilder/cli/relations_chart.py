"""A temporal profile drawn with block characters."""

from collections.abc import Mapping, Sequence
from datetime import date
from math import ceil
from typing import Any

_BLOCKS = " ▁▂▃▄▅▆▇█"
_STEPS = len(_BLOCKS) - 1
_HEIGHT = 4
_MARGIN = 11


def draw_profile(
    windows: Sequence[Mapping[str, Any]], peaks: Sequence[Mapping[str, Any]], width: int
) -> list[str]:
    """Lines of at most `width` characters: bars, an axis with ▲ at peaks, and dates.

    Where windows share a column, the highest is drawn. The axis is blank where there is no data.
    """
    first, last = windows[0]["start_date"], windows[-1]["end_date"]
    days = (windows[0]["end_date"] - first).days + 1
    count = ((last - first).days + 1) // days
    per_column = ceil(count / max(width - _MARGIN - 1, 1))

    def column(day: date) -> int:
        return int((day - first).days // days // per_column)

    highs, axis = [0] * (column(last) + 1), [" "] * (column(last) + 1)
    for window in windows:
        place = column(window["start_date"])
        highs[place], axis[place] = max(highs[place], window["count"]), "─"
    for peak in peaks:
        start, end = max(peak["start_date"], first), min(peak["end_date"], last)
        if start <= end:
            for place in range(column(start), column(end) + 1):
                axis[place] = "▲"
    top = max(highs)
    levels = [ceil(high * _HEIGHT * _STEPS / max(top, 1)) for high in highs]
    rows = [
        "".join(_BLOCKS[min(max(level - row * _STEPS, 0), _STEPS)] for level in levels)
        for row in reversed(range(_HEIGHT))
    ]
    dates = f"{first} " + f"{last}".rjust(len(axis) - len(f"{first} "))
    labels = [f"{top:,}", *[""] * (_HEIGHT + 1)]
    lines = zip(labels, [*rows, "".join(axis), dates], strict=True)
    return [f"{label:>{_MARGIN}} {line}".rstrip() for label, line in lines]
