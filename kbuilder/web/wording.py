"""Dates, counts and addresses as pages show them."""

from datetime import date
from textwrap import wrap
from urllib.parse import quote, urlencode

from markupsafe import Markup

from kbuilder.records import Event

_UNITS = {"year": 1, "month": 2, "day": 3}
_LABEL_CHARACTERS = 15


def span(start: date, end: date | None = None, precision: str = "day") -> str:
    """A period, naming a shared month or year once.

    >>> span(date(2010, 1, 12), date(2010, 2, 3))
    '12 Jan – 3 Feb 2010'
    """
    first, last = (
        [str(day.year), f"{day:%b}", str(day.day)][: _UNITS[precision]]
        for day in (start, end or start)
    )
    ending = " ".join(reversed(last))
    for place, (one, other) in enumerate(zip(first, last, strict=True)):
        if one != other:
            return f"{' '.join(reversed(first[place:]))} – {ending}"
    return ending


def when(event: Event) -> str:
    """An event's dates, no more exactly or surely than they are known."""
    dates = span(event["start"], event["end"], event["date_precision"])
    if event["planned"]:
        return f"planned for {dates}"
    return dates if event["date_asserted"] else f"around {dates}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def address(kind: str, id: str) -> str:
    """The path of an event or an entity, which is also how its IRI ends."""
    return f"/{kind}/{quote(id, safe='')}"


def link(path: str, **parameters: object) -> str:
    """A path with those of the parameters that are not None."""
    given = {name: value for name, value in parameters.items() if value is not None}
    return f"{path}?{urlencode(given)}".rstrip("?")


def label_lines(name: str) -> list[str]:
    """A name in lines that fit beside others on a phone."""
    return wrap(name, _LABEL_CHARACTERS)


def web_link(url: str | None) -> str | None:
    """A URL from the data, if following it can only open a web page."""
    return url if url and url.lower().startswith(("http://", "https://")) else None


def with_code(message: str) -> Markup:
    """A message, escaped, with what it has in backticks set as code."""
    parts = enumerate(message.split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)
