"""The parts of an article that are about the article: datelines, bylines and credits."""

import re

_PLACE = (
    r"[A-ZÀ-Þ][A-ZÀ-Þ.'’/-]{2,}(?: [A-ZÀ-Þ.'’/-]+){0,4}"
    r"(?:, ?[A-Z][\w.]*(?: [A-Z\d][\w.]*)?){0,3}"
)
_TOWN = r"[A-Z][\w.]++(?:,? [A-Z\d][\w.]*+){0,3}"
_AGENCY = r"\([A-Z][\w .,/&-]{1,30}\)"
_DASH = r"(?:\s*(?:[—–―]|--)+\s*|\s+-\s*|-\s+)"
_DATELINE = (
    rf"(?:(?:{_PLACE}|{_TOWN})? ?{_AGENCY}(?:{_DASH}|: )"
    rf"|{_PLACE}(?:{_DASH}|: | ?[•|] ?| (?=(?:The|An?) [a-z]))"
    rf"|{_TOWN}\s*(?:[—–―]|--)\s*(?=[A-Z])(?![^.—–]*[—–])"
    rf"|(?:{_PLACE}|{_TOWN})? ?{_AGENCY} ?(?=[A-Z\"“]))"
)
_BYLINE = (
    r"(?:By|BY):? (?:[A-Z][\w.'’-]*,? (?:and )?){2,6}?(?:[|—–-]+ |(?=[A-Z]{4,}))"
    r"|(?:By|BY):? (?:[A-Z][\w.'’-]*,? (?:and )?){1,7}[A-Z][\w'’-]*(?:$|(?=, | [|—–]))"
)
_OPENING = re.compile(rf"(?:{_BYLINE})?{_DATELINE}?")
_OPENING_REACH = 1200
_CREDIT = re.compile(
    r"\((?:(?:Additional r|R)eporting|Writing|Editing|Photo|Image|Courtesy|Credit|Source|AP Photo"
    r"|Getty|Reuters|REUTERS)\b[^()\n]{0,200}\)"
    r"|\n(?:Follow|Contact|Email|Copyright|©|Photo:|Image:|Sources?:|Related:|RELATED|READ|Read"
    r" [Mm]ore|WATCH|CLICK|Click here|Subscribe|Sign up|Write to)[^\n]{0,200}(?=\n|$)"
)
_CONTRIBUTED = re.compile(r" contributed (?:reporting|to this)")


def opening_length(paragraph: str) -> int:
    """How much of a paragraph is its byline and its dateline."""
    return found.end() if (found := _OPENING.match(paragraph)) else 0


def without_margins(text: str) -> str:
    """The text with datelines, bylines and credits turned into line breaks of the same length."""
    head, rest = text[:_OPENING_REACH], text[_OPENING_REACH:]
    lines = [line and _without_opening(line) for line in head.split("\n")]
    text = _CREDIT.sub(_blank, "\n".join(lines) + rest)
    if "contributed" in text and (credit := _CONTRIBUTED.search(text)):
        end = credit.start()
        start = max(text.rfind("\n", 0, end) + 1, end - 200)
        text = text[:start] + "\n" * (end - start) + text[end:]
    return text


def _without_opening(line: str) -> str:
    paragraph = line.lstrip()
    length = opening_length(paragraph)
    return paragraph[length:].rjust(len(line), "\n") if length else line


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])
