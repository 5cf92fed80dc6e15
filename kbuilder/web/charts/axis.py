"""A time axis. Positions are percentages, so a chart fits any width and its type keeps its size."""

from datetime import date
from typing import NamedTuple

_MARGIN = 0.07
_LEAST_MARGIN_DAYS = 2
_MOST_TICKS = 6
_LABEL_ROOM = 5  # per cent, at either end
_DAY_STEPS = (1, 2, 4, 7, 14)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12000, 24000)
_MONTH_DAYS = 30.44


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
