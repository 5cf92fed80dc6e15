"""What every reader yields: rows of named cells."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c]")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Row:
    """A record of a source. One with a `problem` could not be read, and says why."""

    line: int  # from 1; the record's number in formats without lines
    cells: Mapping[str, Any] = field(default_factory=dict)
    problem: str | None = None
    note: str | None = None  # a warning about a row that is still used
    part: str = ""  # the sheet, where lines alone do not tell rows apart


def plain_name(column: object) -> str:
    """A column's name without case, spaces or punctuation.

    >>> plain_name("Publish Date") == plain_name("publish_date") == "publishdate"
    True
    """
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", str(column))).casefold()


def cell_text(value: object) -> str:
    """A cell as text that both stores accept, the same however its file was saved."""
    if type(value) is str and value.isascii() and value.isprintable():
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | tuple):
        return "\n\n".join(filter(None, map(cell_text, value)))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    if not text.replace("\n", "").isprintable():  # one fast scan spares most texts three slow ones
        text = _LONE_SURROGATE.sub("\ufffd", _UNPRINTABLE.sub("", _LINE_END.sub("\n", text)))
    return unicodedata.normalize("NFC", text).strip()
