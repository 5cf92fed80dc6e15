"""Dates of publication, in the forms that people's files have.

A day is never converted to this machine's time zone, and no missing part is filled in from today.
Whether 01/02/2024 is in January is decided for a whole column, by the values that can be read in
one way only.
"""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil import parser

from kbuilder.errors import KBuilderError
from kbuilder.options import DateOrder
from kbuilder.sources.rows import cell_text

_YEARS = range(1600, 2200)
_LONGEST = 200  # characters, with the notes that archives add
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_STAMPS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_UNITS_PER_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 15: 10**6, 16: 10**6, 18: 10**9, 19: 10**9}
_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d|\d{8}T", re.ASCII)
_YEAR_FIRST = re.compile(r"\d{4}[-/. ] ?(\d\d?)[-/. ]")
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_NUMERIC = re.compile(r"(?<![\d:])(\d\d?)([/.\- ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_LABEL = re.compile(r"^(first |last )?(published|posted|updated)( on)?:?\s*", re.IGNORECASE)
_NAMED_ZONE = re.compile(r"\s*(\([^()]*\)|\[[^\[\]]*\])$|(GMT|UTC)(?=[+-]\d)")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
_ZONE_HOURS |= {"PDT": -7, "CET": 1, "CEST": 2, "GMT": 0, "UT": 0, "UTC": 0, "Z": 0}
_MONTH_NAME = r"[^\W\d]{3,10}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_TO = r"\s*(?:[-–—/&]|to|and|through|until|bis|au)\s*"
# The day with which a value begins, after any weekday
LEADING_DAY = re.compile(
    rf"(?:[^\W\d][\w-]{{1,13}}\.?,? )??(?P<day>{_MONTH_NAME} {_DAY},? ?\d{{4}}"
    rf"|{_DAY} (?:de )?{_MONTH_NAME},? (?:de )?\d{{4}}|\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}"
    r"|(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<number>\d\d?) ?[日일])(?!\d)"
)
_RANGE = re.compile(
    rf"\b{_MONTH_NAME} {_DAY}{_TO}(?:{_MONTH_NAME} )?{_DAY},? \d{{2,4}}\b(?![:.]\d)"
    rf"|(?<![\d:.-]){_DAY}(?: {_MONTH_NAME})?{_TO}{_DAY} {_MONTH_NAME},? \d{{2,4}}\b"
)
_END_OF_A_RANGE = re.compile(
    rf"{_TO}(?:{_MONTH_NAME} {_DAY},? \d{{4}}|{_DAY} {_MONTH_NAME} \d{{4}}|\d+([-/.])\d+\1\d+)"
)
_CLOCK = re.compile(
    r"\b\d\d?:\d\d(:\d\d)?( ?[AaPp]\.?[Mm]\b\.?)?( [A-Z]{2,3}[TC]\b| ?[+-]\d[\d:]*)?"
)
_WHOLE_YEAR = re.compile(r"(?<![\d+:-])\d{4}(?!\d)|(?<=[^\W\d]-)\d{4}")
# What programs write for a missing date: their time zero, in any zone
PLACEHOLDER_DAYS = frozenset(
    map(date.fromisoformat, ("1601-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01"))
) | {date(1904, 1, 1), date(1969, 12, 31), date(1970, 1, 1)}
_AHEAD = timedelta(days=180)  # magazines are dated months after they appear
_MISSING = frozenset({"", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "-"})


class Published(NamedTuple):
    day: date
    moment: str | None  # ISO 8601, with the offset if one was given; None without a time


Readings = tuple[Published, Published]  # day first, month first


class DateColumn:
    """Reads the values of one column, then says which of each value's two readings is right."""

    def __init__(self, order: DateOrder | None = None, timezone: str | None = None) -> None:
        self._order = order
        self._zone = None if timezone is None else _zone(timezone)
        self._proofs: dict[int, str] = {}
        self._doubtful: str | None = None
        self._latest = datetime.now(UTC).date() + _AHEAD

    def read(self, value: object) -> Readings:
        """Raises ValueError with the reason if the value is not a date."""
        if isinstance(value, date) and value == value:  # pandas' missing date equals nothing
            published = self._published(value)
            return published, published
        text = _tidied(value)
        if text.lower() in _MISSING:
            raise ValueError("it has no date")
        found = self._found(text)
        day_first, month_first = found[0] or found[1], found[1] or found[0]
        if day_first is None or month_first is None:
            if _is_range(text[:_LONGEST]):
                raise ValueError(f"its date, {text[:60]!r}, is a range and not one day")
            if re.match(r"(0+|-1)$|0000-00-00|00/00/00", text):
                raise ValueError(f"its date, {text[:60]!r}, is a placeholder for a missing one")
            hint = f" with --date-order {self._order}" if self._order else ""
            raise ValueError(f"{text[:60]!r} is not a date with day, month and year{hint}")
        if None in found:
            self._proofs.setdefault(found[0] is None, text)
        elif day_first != month_first:
            self._doubtful = self._doubtful or text
        if day_first.year > self._latest.year and _has_short_year(text):
            day_first, month_first = _century_before(day_first), _century_before(month_first)
        published = self._published(day_first)
        return published, published if day_first is month_first else self._published(month_first)

    def require_plausible(self, readings: Readings) -> None:
        """Raises ValueError if no news can have been published then."""
        day, moment = readings[readings[1].day < readings[0].day]
        # Seconds that were taken for milliseconds fall in January 1970, and at odd times.
        if day in PLACEHOLDER_DAYS or (
            moment and moment.startswith("1970-01") and moment[17:19] != "00"
        ):
            raise ValueError(f"its date, {day}, is a placeholder for a missing one")
        if day > self._latest:
            raise ValueError(f"its date, {day}, is far in the future")

    def literal(self, value: object) -> Readings | None:
        """The value as date libraries read it, which put 63 in 2063. It decides nothing."""
        if isinstance(value, date):
            return None
        day_first, month_first = self._found(_tidied(value))
        first, second = day_first or month_first, month_first or day_first
        if first is None or second is None:
            return None
        return Published(first.date(), None), Published(second.date(), None)

    def _found(self, text: str) -> tuple[datetime | None, datetime | None]:
        found = _readings(text, self._order is not None) if len(text) < _LONGEST else (None, None)
        return (found[self._order == "month-first"],) * 2 if self._order else found

    def decide(self, name: str) -> int:
        """The index of the right reading, once every value has been read."""
        if self._doubtful is None:
            return 0
        if len(self._proofs) == 1:
            return int(next(iter(self._proofs)))
        why = "the column has both orders: " + " and ".join(self._proofs.values())
        raise KBuilderError(
            f"{name}: the date {self._doubtful} is ambiguous, and "
            f"{why if self._proofs else 'no other date in its column tells day from month'}. "
            "Pass --date-order day-first or --date-order month-first."
        )

    def _published(self, value: date) -> Published:
        if value.year not in _YEARS:
            raise ValueError(f"its date, {value:%F}, is not between 1600 and 2199")
        if not isinstance(value, datetime):
            return Published(value, None)
        # Midnight without an offset is how spreadsheets and databases write a bare day.
        if value.tzinfo is None and value.time() == time():
            return Published(value.date(), None)
        if self._zone and value.utcoffset() == timedelta():
            value = value.astimezone(self._zone)
        return Published(value.date(), value.isoformat(timespec="seconds"))


def _tidied(value: object) -> str:
    return " ".join(cell_text(value).split()).lstrip("'")


def _has_short_year(text: str) -> bool:
    return not (_WHOLE_YEAR.search(text) or _NUMBER.fullmatch(text) or _ISO.match(text))


def _century_before(value: datetime) -> datetime:
    return value.replace(year=value.year - 100)


def _is_range(text: str) -> bool:
    day = LEADING_DAY.match(text)
    return bool(_END_OF_A_RANGE.match(text, day.end()) if day else _RANGE.search(text))


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise KBuilderError(
            f"--timezone {name} is not known. Use a name such as America/New_York."
        ) from None


@lru_cache(maxsize=4096)
def _readings(text: str, order_given: bool) -> tuple[datetime | None, datetime | None]:
    """The value read day first and month first; None where that gives no date."""
    if number := _NUMBER.fullmatch(text):
        return (_from_number(number[1], float(f"0.{number[2] or 0}")),) * 2
    if _ISO.match(text):
        with suppress(ValueError):
            return (datetime.fromisoformat(text),) * 2
    text = _NAMED_ZONE.sub("", _LABEL.sub("", text))
    if _is_range(text):
        return None, None
    if any(found := _whole_readings(text, order_given)):
        return found
    # Archives add the weekday, the edition and notes.
    if not (leading := LEADING_DAY.match(text)):
        return (_from_other_language(text),) * 2
    day = "{year}-{month}-{number}".format(**leading.groupdict()) if leading["year"] else None
    days = _whole_readings(day or leading["day"], order_given)
    if not any(days):
        days = (_from_other_language(leading["day"]),) * 2
    clock = _CLOCK.search(text, leading.end())
    return _at(days[0], clock), _at(days[1], clock)


def _at(day: datetime | None, clock: re.Match[str] | None) -> datetime | None:
    return (day and clock and _from_words(f"{day:%Y-%m-%d} {clock[0]}")) or day


def _whole_readings(text: str, order_given: bool) -> tuple[datetime | None, datetime | None]:
    # dateutil swaps day and month to make a date fit, so it never gets to choose between numbers.
    if year_first := _YEAR_FIRST.match(text):
        return (_from_words(text) if int(year_first[1]) <= 12 else None,) * 2
    if (numeric := _NUMERIC.search(text)) is None:
        found = _from_words(text) if _MONTH.search(text) else None
        # It also takes any spare number for the year.
        years = _WHOLE_YEAR.findall(text)
        return (found if found and (not years or str(found.year) in years) else None,) * 2
    first, separator, second, year = numeric.groups()
    if len(year) == 2:
        if separator == "-" and not order_given:  # 24-01-02 may as well begin with the year
            return None, None
        year = str(datetime.strptime(year, "%y").year)
    clock = text[: numeric.start()] + " " + text[numeric.end() :].removeprefix("T")
    return (
        _from_words(f"{year}-{second:0>2}-{first:0>2} {clock}") if int(second) <= 12 else None,
        _from_words(f"{year}-{first:0>2}-{second:0>2} {clock}") if int(first) <= 12 else None,
    )


def _from_number(digits: str, fraction: float) -> datetime | None:
    if len(digits) == 5:
        seconds = math.floor(fraction * 86_400 + 0.5)
        return _SPREADSHEET_EPOCH + timedelta(days=int(digits), seconds=min(seconds, 86_399))
    if len(digits) in _STAMPS and digits.startswith(("18", "19", "20")):
        with suppress(ValueError):
            return datetime.strptime(digits, _STAMPS[len(digits)])
    if len(digits) in _UNITS_PER_SECOND:
        return _UNIX_EPOCH + timedelta(seconds=int(digits) // _UNITS_PER_SECOND[len(digits)])
    return None


def _from_words(text: str) -> datetime | None:
    # dateutil fills what is missing from a default, so two defaults expose an incomplete date.
    try:
        one, other = (
            parser.parse(text, default=default, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        return one if one == other and one.isoformat() else None
    except (ValueError, ArithmeticError):
        return None


def _offset(name: str | None, seconds: int | None) -> int | None:
    """Never this machine's zone, which dateutil would use for an abbreviation that it shares."""
    if seconds is not None:
        return seconds
    return _ZONE_HOURS[name] * 3600 if name in _ZONE_HOURS else None


@lru_cache(maxsize=4096)
def _from_other_language(text: str) -> datetime | None:
    if not (re.search(r"\b\d{4}\b|年", text) and re.search(r"[^\W\d]{3}|月", text)):
        return None
    import dateparser  # slow to load, and seldom needed

    found: datetime | None = dateparser.parse(
        re.sub(r"^[^\W\d]{2,4}\.?,", "", text),  # short weekdays are months in other languages
        languages=["de", "fr", "es", "pt", "it", "nl", "sv", "da", "ru", "ja", "zh"],
        settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
    )
    return found
