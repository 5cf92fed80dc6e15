"""Find English phrases that name a time, and resolve them against the day of publication."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_HOLIDAYS = {
    "New Year's Eve": (12, 31),
    "New Year's Day": (1, 1),
    "Christmas Eve": (12, 24),
    "Christmas Day": (12, 25),
}

_WEEKDAY = "|".join(WEEKDAYS)
_FULL_MONTH = "|".join(MONTHS)
_MONTH = rf"(?:{_FULL_MONTH}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_YEAR = r"(?:1[89]|20)\d\d\b"
_UNTIL = r"(?: ?[-–] ?| to | through | until | and )"
_NOT_A_DAY = r"(?![:%]|[.,]\d|-year| [ap]\.?m\b| (?:people|percent|years))"
_PHRASE = re.compile(
    rf"\b(?=[A-Z\dafilnosty])"
    rf"(?:(?:(?:{_WEEKDAY})(?: (?:morning|afternoon|evening|night))?,? \(?(?:the )?)?"
    rf"(?:(?P<month>{_MONTH}) (?:the )?(?P<day>{_DAY}){_NOT_A_DAY}"
    rf"(?:{_UNTIL}(?:(?P<month_to>{_MONTH}) )?(?P<day_to>{_DAY}){_NOT_A_DAY})?"
    rf"|(?:(?P<day_from>{_DAY}){_UNTIL})?(?P<day_first>{_DAY})"
    rf" (?:of )?(?P<month_last>{_MONTH})(?![a-z]))"
    rf"(?:,? (?P<year>{_YEAR}))?"
    rf"|(?P<iso>{_YEAR}-\d\d-\d\d)"
    rf"|(?:(?P<which>[Ll]ast|[Nn]ext|[Tt]his(?: past| coming)?) )?(?P<weekday>{_WEEKDAY})\b"
    r"|(?P<near>[Yy]esterday|[Tt]oday|[Tt]onight|[Tt]omorrow|[Ll]ast night"
    r"|[Tt]his (?:morning|afternoon|evening))\b"
    r"|(?P<ago>(?i:a|one|two|three|four|five|six)|\d) days? ago"
    r"|(?P<holiday>New Year['’]s (?:Eve|Day)|Christmas (?:Eve|Day))"
    rf"|(?P<how>[Ii]n|[Ll]ast|[Nn]ext) (?:early |late |mid-)?(?P<whole_month>{_FULL_MONTH})\b"
    rf"(?! {_DAY})(?:,? (?:of )?(?P<month_year>{_YEAR}))?"
    r"|(?P<step>[Ll]ast|[Nn]ext) (?P<unit>month|year)\b"
    rf"|[Ii]n (?P<whole_year>{_YEAR}))"
)
# Far quicker than _PHRASE, and found in few sentences. No phrase starts 24 characters before it.
_HINT = re.compile(
    r"day|Day|Eve|night|morrow|his (?:mor|aft|eve)|(?:ast|ext) [my]|n [12]\d\d\d|\d-\d\d-"
    r"|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec"
)
_NEAR = {"yesterday": -1, "last night": -1, "tomorrow": 1}
# A date without a year is taken to be ahead if it is this close, whatever the tense seems to be.
_DAYS_SURELY_AHEAD = 60
_DAYS_SURELY_PAST = 60


class Period(NamedTuple):
    first: date
    last: date
    precision: str  # day, month or year


def find_phrases(sentence: str) -> Iterator[re.Match[str]]:
    hint = _HINT.search(sentence)
    return _PHRASE.finditer(sentence, max(hint.start() - 24, 0)) if hint else iter(())


def resolve(phrase: re.Match[str], published: date, future: bool) -> Period | None:
    """The days that a phrase means, or None if the calendar has no such day.

    >>> resolve(next(find_phrases("on Tuesday")), date(2010, 1, 14), future=False).first
    datetime.date(2010, 1, 12)
    """
    try:
        if phrase["month"] or phrase["month_last"]:
            return _calendar_days(phrase, published, future)
        if day := _single_day(phrase, published, future):
            return Period(day, day, "day")
        return _month_or_year(phrase, published, future)
    except (ValueError, OverflowError):
        return None


def _single_day(phrase: re.Match[str], published: date, future: bool) -> date | None:
    if phrase["weekday"]:
        return _weekday(phrase["weekday"], (phrase["which"] or "").lower(), published, future)
    if phrase["near"]:
        return published + timedelta(_NEAR.get(phrase["near"].lower(), 0))
    if count := phrase["ago"]:
        return published - timedelta(_COUNTS.get(count.lower()) or int(count))
    if phrase["holiday"]:
        return _nearest(*_HOLIDAYS[phrase["holiday"].replace("’", "'")], published, future)
    return date.fromisoformat(phrase["iso"]) if phrase["iso"] else None


def _weekday(name: str, which: str, published: date, future: bool) -> date:
    ahead = (WEEKDAYS.index(name) - published.weekday()) % 7
    if which in ("last", "this past"):
        return published + timedelta(ahead - 7)
    if which in ("next", "this coming"):
        return published + timedelta(ahead or 7)
    return published + timedelta(ahead if future or not ahead else ahead - 7)


def _calendar_days(phrase: re.Match[str], published: date, future: bool) -> Period:
    month = _MONTH_NUMBER[(phrase["month"] or phrase["month_last"])[:3]]
    day = _number(phrase["day"] or phrase["day_from"] or phrase["day_first"])
    if phrase["year"]:
        first = date(int(phrase["year"]), month, day)
    else:
        first = _nearest(month, day, published, future)
    last = first
    if until := phrase["day_to"] or (phrase["day_from"] and phrase["day_first"]):
        last_month = _MONTH_NUMBER[phrase["month_to"][:3]] if phrase["month_to"] else month
        last = date(first.year, last_month, _number(until))
        if last_month < month and phrase["year"]:
            first = first.replace(year=first.year - 1)
        elif last_month < month:
            last = last.replace(year=last.year + 1)
        elif last < first and phrase["day_from"]:
            first = last  # the first number was no day: "killing 20 and 3 May"
    return Period(first, max(first, last), "day")


def _nearest(month: int, day: int, published: date, future: bool) -> date:
    """The year that a reader would assume."""
    reach = 365 - _DAYS_SURELY_PAST if future else _DAYS_SURELY_AHEAD
    latest = published + timedelta(reach)
    return date(latest.year - ((month, day) > (latest.month, latest.day)), month, day)


def _month_or_year(phrase: re.Match[str], published: date, future: bool) -> Period:
    step = {"last": -1, "next": 1}.get((phrase["step"] or phrase["how"] or "").lower(), 0)
    if phrase["whole_year"] or phrase["unit"] == "year":
        year = int(phrase["whole_year"] or published.year + step)
        return Period(date(year, 1, 1), date(year, 12, 31), "year")
    if phrase["unit"]:
        months = step
    else:
        months = _MONTH_NUMBER[phrase["whole_month"][:3]] - published.month
        if phrase["month_year"]:
            months += 12 * (int(phrase["month_year"]) - published.year)
        elif step:
            months = step * (step * months % 12 or 12)
        else:
            months = months % 12 if future else -(-months % 12)
    year, month = divmod(published.year * 12 + published.month - 1 + months, 12)
    first = date(year, month + 1, 1)
    return Period(first, first.replace(day=monthrange(year, month + 1)[1]), "month")


def _number(day: str) -> int:
    return int(day.rstrip("stndrh"))
