"""Words beside a time phrase that move it: "ten years ago today", "Tuesday of last week"."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

_ONES = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: number for number, word in enumerate(_ONES.split(), 1)}
_NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_UNITS = {
    "day": ("day", 1),
    "night": ("day", 1),
    "week": ("week", 1),
    "fortnight": ("week", 2),
    "month": ("month", 1),
    "year": ("year", 1),
    "decade": ("year", 10),
    "century": ("year", 100),
    "centuries": ("year", 100),
}

_NUMBER = rf"(?:{'|'.join(_NUMBERS)}|hundred|a|(?<!\d[.,])\d+)"
_SPAN = (
    r"(?P<rough>(?:about|around|almost|nearly|some|roughly|than|over|least|half|of|or|to"
    rf"|(?:days?|weeks?|months?|years?),?(?: and)?) )?(?:exactly |just )?"
    rf"(?P<count>{_NUMBER}(?:[- ](?:and )?{_NUMBER})* |the )?(?P<unit>{'|'.join(_UNITS)})s?"
)
_BEFORE = re.compile(
    rf"(?i)\b(?:{_SPAN} (?P<way>ago|earlier|before|after|from)"
    r"|(?P<step>last|next) (?P<whole>week|year)),? (?:(?:on|the|early|late|to the day,?) )*$"
)
_AFTER = re.compile(
    rf"(?i),? (?:(?:morning|afternoon|evening|night),? )?(?:{_SPAN} (?P<way>ago)"
    r"|(?:of )?(?P<step>last|next) (?P<whole>week|year))\b(?!['’])"
)
_ENDS_AN_OFFSET = re.compile(r"ago|earlier|efore|fter|from|week|year")
_REACH = 60


class Offset(NamedTuple):
    count_of_units: int | None  # negative for the past; None if it is given only roughly
    unit: str  # day, week, month or year
    way: str  # ago, before, after, from, last or next
    length: int  # in characters

    @property
    def is_exact(self) -> bool:
        return self.count_of_units is not None

    def applied_to(self, day: date) -> date:
        """Raises ValueError where there is no such day, or no telling which it is."""
        if self.count_of_units is None:
            raise ValueError("a rough offset")
        if self.unit in ("day", "week"):
            return day + timedelta(self.count_of_units * (7 if self.unit == "week" else 1))
        months = self.count_of_units * (12 if self.unit == "year" else 1)
        year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def offset_ending(before: str) -> Offset | None:
    """
    >>> offset_ending("It sank twenty-five years ago ")
    Offset(count_of_units=-25, unit='year', way='ago', length=22)
    """
    if not _ENDS_AN_OFFSET.search(before[-24:]):
        return None
    return _offset(_BEFORE.search(before, max(len(before) - _REACH, 0)))


def offset_starting(after: str) -> Offset | None:
    return _offset(_AFTER.match(after))


def _offset(found: re.Match[str] | None) -> Offset | None:
    if found is None:
        return None
    if step := (found["step"] or "").lower():
        return Offset(-1 if step == "last" else 1, found["whole"].lower(), step, len(found[0]))
    way = found["way"].lower().replace("earlier", "ago")
    unit, size = _UNITS[found["unit"].lower()]
    count = None
    if found["count"] and not found["rough"]:
        count = size * _number(found["count"]) * (1 if way in ("after", "from") else -1)
    return Offset(count, unit, way, len(found[0]))


def _number(words: str) -> int:
    total = 0
    for word in re.findall(r"\w+", words.lower()):
        if word == "hundred":
            total = 100 * (total or 1)
        else:
            total += int(word) if word.isdecimal() else _NUMBERS.get(word, 0)
    return total or 1  # "a week", "the day"
