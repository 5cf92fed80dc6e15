"""One Nexis document, from its paragraphs to the cells of an article.

Nexis Uni has headline, outlet, date, rights, labelled fields, "Body", the text, and appendices.
The older layout has outlet, date, headline, labelled fields, the text, more fields, and rights.
"""

import re
import tomllib
from collections.abc import Collection, Sequence
from hashlib import blake2b
from itertools import takewhile
from typing import Any

from kbuilder.resources import DATA
from kbuilder.sources.dates import LEADING_DAY

_WORDS = tomllib.loads((DATA / "nexis.toml").read_text(encoding="utf-8"))
ENDS, _BODY, _APPENDIX, _DOUBTFUL_APPENDIX, _STAND_INS = (
    frozenset(map(str.lower, _WORDS[name]))
    for name in ("end", "body", "appendix", "doubtful_appendix", "stand_ins")
)
_HEAD = {label.lower(): role for role, labels in _WORDS["head"].items() for label in labels}
_FOOT = {label.lower(): role for role, labels in _WORDS["foot"].items() for label in labels}
_LANGUAGES = ("language", "sprache", "langue", "taal")
_LABEL = re.compile(r"([^\W\d][\w-]{1,24}(?: \w{2,10})?) ?:(?: |$)")
_RIGHTS = re.compile(r"(Copyright|©|\(c\))\W.{0,60}\b\d{4}\b|Copyright.*All Rights Reserved", re.I)
_YEAR = re.compile(r"\b(1[89]|20)\d\d\b")
_HEAD_PARAGRAPHS = 6  # between the date and the first label
_LONGEST_DATE = 200  # characters


def uni_cells(paragraphs: Sequence[str]) -> dict[str, Any]:
    """The first document has the cover page before it."""
    written = [p for p in paragraphs if p.strip()]
    lines = list(map(_one_line, written))
    body = next((at for at, line in enumerate(lines) if line.lower() in _BODY), len(lines))
    if (dated := _date_place(lines[:body])) is None:
        return {}
    start = body + 1 if body < len(lines) else _after_head(lines, dated + 1, in_capitals=False)
    end = next(
        (at for at in range(start, len(lines)) if _ends_text(written, lines, at)), len(lines)
    )
    title = lines[dated - 2 : dated - 1] if dated > 3 else lines[: max(dated - 1, 0)]
    text = ["\n".join(map(_one_line, p.strip().split("\n"))) for p in written[start:end]]
    return _cells(title, lines[dated - 1 : dated], lines[dated:start], text, lines[end:])


def classic_cells(paragraphs: Sequence[str]) -> dict[str, Any]:
    lines = [line for line in map(_one_line, paragraphs) if line]
    if (dated := _date_place(lines, in_capitals=True)) is None:
        return {}
    labelled = (at for at in range(dated + 1, len(lines)) if _label(lines[at], True) in _HEAD)
    fields = next(labelled, len(lines))
    if fields > dated + _HEAD_PARAGRAPHS:  # it has no labels
        fields = dated + 2
    start = _after_head(lines, fields, in_capitals=True)
    sure = (at for at in range(start, len(lines)) if _FOOT.get(_label(lines[at], True)) == "sure")
    end = next(sure, len(lines) - bool(_RIGHTS.match(lines[-1])))
    while end > start and _label(lines[end - 1], True) in _FOOT:
        end -= 1
    text = lines[start:end]
    if text and _label(text[0], True) in _BODY:
        text[0] = text[0].partition(":")[2].strip()
    before = [line for line in lines[max(dated - 2, 0) : dated] if line.lower() not in _STAND_INS]
    title = lines[dated + 1 : fields]
    if not title and len(before) == dated == 2:  # a few outlets put the headline first
        title = [before.pop()]
    head = [lines[dated], *lines[fields:start]]
    return _cells(title, before[-1:], head, text, lines[end:])


def is_finished(paragraphs: Sequence[str]) -> bool:
    """Whether a document in the older layout has what follows its text."""
    lines = map(_one_line, paragraphs)
    return any(_FOOT.get(_label(line, True)) == "sure" or _RIGHTS.match(line) for line in lines)


def is_one_uni_document(paragraphs: Sequence[str]) -> bool:
    """For where no line marks its end."""
    bodies = sum(_one_line(paragraph).lower() in _BODY for paragraph in paragraphs)
    return bodies == 1 and bool(uni_cells(paragraphs))


def _cells(
    title: list[str], outlet: list[str], head: list[str], text: list[str], foot: list[str]
) -> dict[str, Any]:
    said = {_HEAD.get(_label(line)): line.partition(":")[2].strip() for line in reversed(head[1:])}
    languages = (line.partition(":")[2] for line in foot if _label(line) in _LANGUAGES)
    # Two editions of a report are two documents, which nothing else may tell apart.
    whole = "\n".join([*title, *outlet, *head, *text]).encode(errors="replace")
    return {
        "id": f"nexis-{blake2b(whole, digest_size=10).hexdigest()}",
        "title": said.get("headline") or " ".join(_without(title, _STAND_INS)),
        "text": "\n\n".join(_without(text, _STAND_INS)),
        "published": head[0],
        "source": " ".join(outlet),
        "language": next(languages, ""),
        **{name: said.get(name) for name in ("author", "section", "dateline")},
    }


def _date_place(lines: Sequence[str], in_capitals: bool = False) -> int | None:
    """The date is shortly before the first label or notice that follows anything like a date."""
    near: list[int] = []
    for at, line in enumerate([*lines, "Copyright 0000"]):
        near = [place for place in near if at - place <= _HEAD_PARAGRAPHS]
        label = _label(line, in_capitals)
        if near and ((label in _HEAD and _HEAD[label] != "other") or _RIGHTS.match(line)):
            days = [place for place in near if LEADING_DAY.match(lines[place])] or near
            # A headline may begin with a date. It follows the date in the older layout.
            return days[0] if in_capitals else days[-1]
        if len(line) < _LONGEST_DATE and not _label(line) and _YEAR.search(line):
            near.append(at)
    return next((at for at, line in enumerate(lines[:3]) if LEADING_DAY.match(line)), None)


def _after_head(lines: Sequence[str], start: int, in_capitals: bool) -> int:
    """Any label is of the head up to the length. After that, "PARIS:" may open the text."""
    labels = [_label(line, in_capitals) for line in lines[start : start + 3 * _HEAD_PARAGRAPHS]]
    at = max((at for at, label in enumerate(labels) if _HEAD.get(label) == "length"), default=0)
    return start + at + len(list(takewhile(_HEAD.__contains__, labels[at:])))


def _ends_text(written: Sequence[str], lines: Sequence[str], at: int) -> bool:
    heading, label = lines[at].lower(), _label(lines[at])
    is_set_off = written[at].startswith("\n")
    if heading in _DOUBTFUL_APPENDIX:
        return is_set_off or (at + 1 < len(lines) and _label(lines[at + 1]) in _FOOT)
    if heading in _APPENDIX:
        return True
    return _FOOT.get(label) == "sure" and (is_set_off or "-" in label)


def _label(line: str, in_capitals: bool = False) -> str:
    found = _LABEL.match(line)
    return found[1].lower() if found and (found[1].isupper() or not in_capitals) else ""


def _one_line(paragraph: str) -> str:
    return " ".join(paragraph.split())


def _without(lines: Sequence[str], unwanted: Collection[str]) -> list[str]:
    return [line for line in lines if line and line.lower() not in unwanted]
