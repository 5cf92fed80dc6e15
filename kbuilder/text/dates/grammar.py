"""Find English phrases that name a time, and resolve them against the day of publication."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from kbuilder.text.dates.offsets import Offset, offset_ending, offset_starting
from kbuilder.text.patterns import any_of

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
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
_NEAR_WORDS = (
    r"[Yy]esterday|[Tt]oday|[Tt]onight|[Tt]omorrow|[Ll]ast night"
    r"|[Tt]his (?:morning|afternoon|evening)"
)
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
    rf"|(?:[Tt]oday|[Tt]his [Dd]a(?:y|te))(?: in [Hh]istory)?(?: in|,|:) (?P<this_day>{_YEAR})"
    rf"|(?P<near>{_NEAR_WORDS})\b"
    rf"|(?P<ago>[Aa]go)\b(?!,? (?:on |last )?(?:{_NEAR_WORDS}|{_WEEKDAY}|{_MONTH} \d|\d))"
    r"|(?P<holiday>New Year['’]s (?:Eve|Day)|Christmas (?:Eve|Day))"
    rf"|(?P<how>[Ii]n|[Ss]ince|[Ll]ast|[Nn]ext) (?:early |late |mid-)?"
    rf"(?P<whole_month>{_FULL_MONTH})\b"
    rf"(?! {_DAY})(?:,? (?:of )?(?P<month_year>{_YEAR}))?"
    r"|(?P<step>[Ll]ast|[Nn]ext) (?P<unit>month|year)\b"
    rf"|(?:[Ii]n|[Ss]ince) (?P<whole_year>{_YEAR}))"
)
# Every phrase has one of these, and they are far quicker to find.
_HINT = re.compile(
    any_of(
        *("day", "Day", "Eve", "night", "morrow", "his morning", "his aft", "his eve", " ago"),
        *(" Ago", "ast month", "ast year", "ext month", "ext year", *_MONTH_NUMBER),
    )
    + r"|1[89]\d\d|20\d\d"
)
_LONGEST_BEFORE_A_HINT = 28  # characters of a phrase
_NEAR = {"yesterday": -1, "last night": -1, "tomorrow": 1}
# A date without a year is taken to be ahead if it is this close, whatever the tense seems to be.
_DAYS_SURELY_AHEAD = 60
_DAYS_SURELY_PAST = 60


class Period(NamedTuple):
    first: date
    last: date
    precision: str  # day, month or year


class Phrase(NamedTuple):
    core: re.Match[str]
    form: str  # calendar, weekday, near or other
    offset: Offset | None
    before: str  # the sentence up to the phrase, whose offset is a part of it
    after: str


def find_phrases(sentence: str) -> Iterator[Phrase]:
    taken = reached = 0
    while (hint := _HINT.search(sentence, reached)) and (
        core := _PHRASE.search(sentence, max(hint.start() - _LONGEST_BEFORE_A_HINT, reached))
    ):
        reached = core.end()
        if core.start() < taken:
            continue
        before, after = sentence[: core.start()], sentence[core.end() :]
        if core["ago"]:
            before += "ago "
        if (offset := offset_ending(before)) and _moves(offset, core):
            before = before[: -offset.length]
        elif (offset := offset_starting(after)) and _moves(offset, core):
            after, taken = after[offset.length :], core.end() + offset.length
        else:
            offset = None
        yield Phrase(core, _form(core), offset, before, after)


def _form(core: re.Match[str]) -> str:
    if core["month"] or core["month_last"] or core["iso"]:
        return "calendar"
    if core["weekday"]:
        return "weekday"
    return "near" if core["near"] else "other"


def resolve(phrase: Phrase, published: date, future: bool) -> Period | None:
    """The days that a phrase means, or None if it is too rough or the calendar has no such day.

    >>> resolve(next(find_phrases("on Tuesday")), date(2010, 1, 14), future=False).first
    datetime.date(2010, 1, 12)
    """
    try:
        if phrase.offset:
            return _moved(phrase.core, phrase.offset, published)
        return None if phrase.core["ago"] else _period(phrase.core, published, future)
    except (ValueError, OverflowError):
        return None


def _moves(offset: Offset, core: re.Match[str]) -> bool:
    """Not where the two say the same, as in "two days ago, on Monday"."""
    if offset.way in ("before", "after", "from"):
        is_day = not (core["whole_month"] or core["whole_year"] or core["unit"])
        is_exact = offset.unit == "day" or not (core["month"] or core["month_last"])
        return is_day and is_exact and offset.unit in ("day", "week") and offset.is_exact
    if core["year"] or core["month_year"] or core["whole_year"] or core["iso"] or core["unit"]:
        return False
    if core["near"] or core["ago"]:
        return offset.way == "ago"
    if core["weekday"]:
        return offset.unit != "day" if offset.way == "ago" else offset.unit == "week"
    return offset.unit == "year"


def _moved(core: re.Match[str], offset: Offset, published: date) -> Period | None:
    if core["ago"]:
        day = offset.applied_to(published)
        return None if offset.unit == "week" else _around(day, offset.unit)
    if core["weekday"] and offset.way in ("ago", "last", "next"):
        ahead = WEEKDAYS.index(core["weekday"]) - published.weekday()
        if offset.way == "ago":
            ahead = -(-ahead % 7) if offset.unit == "week" else (ahead + 3) % 7 - 3
        return _around(offset.applied_to(published + timedelta(ahead)), "day")
    first, last, precision = _period(core, published, future=offset.way == "from")
    if offset.unit == "year" and not core["near"]:
        offset = offset._replace(count_of_units=offset.applied_to(published).year - first.year)
    if precision != "day":
        return _around(offset.applied_to(first), precision)
    return Period(offset.applied_to(first), offset.applied_to(last), "day")


def _around(day: date, precision: str) -> Period:
    if precision == "year":
        return Period(date(day.year, 1, 1), date(day.year, 12, 31), precision)
    if precision == "month":
        length = monthrange(day.year, day.month)[1]
        return Period(day.replace(day=1), day.replace(day=length), precision)
    return Period(day, day, precision)


def _period(phrase: re.Match[str], published: date, future: bool) -> Period:
    if phrase["month"] or phrase["month_last"]:
        return _calendar_days(phrase, published, future)
    if day := _single_day(phrase, published, future):
        return _around(day, "day")
    return _month_or_year(phrase, published, future)


def _single_day(phrase: re.Match[str], published: date, future: bool) -> date | None:
    if phrase["weekday"]:
        return _weekday(phrase["weekday"], (phrase["which"] or "").lower(), published, future)
    if phrase["near"]:
        return published + timedelta(_NEAR.get(phrase["near"].lower(), 0))
    if phrase["this_day"]:
        return published.replace(year=int(phrase["this_day"]))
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
        return _around(date(year, 1, 1), "year")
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
    return _around(date(year, month + 1, 1), "month")


def _number(day: str) -> int:
    return int(day.rstrip("stndrh"))
