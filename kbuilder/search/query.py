"""What a reader typed, as words, phrases and dates."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import polars as pl

from kbuilder.errors import KBuilderError, QueryError
from kbuilder.periods import Period
from kbuilder.search.engine import prepared, stems
from kbuilder.text.dates.grammar import MONTHS
from kbuilder.text.english import STOP_WORDS, word_map

MOST_TERMS = 60

_LETTERS_FOR_SLIPS = (5, 9)

_MONTH = rf"(?P<month>{'|'.join([*MONTHS, 'Sept', *(name[:3] for name in MONTHS)])})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_DATES = [
    re.compile(rf"(?<![\w-]){form}(?![\w-])", re.IGNORECASE)
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"{_DAY}\s+(?:of\s+)?{_MONTH},?\s+{_YEAR}",
        rf"{_MONTH}\s+(?:{_DAY},?\s+)?{_YEAR}",
        _YEAR,
    )
]
_MONTH_NUMBERS = {name[:3].lower(): str(number) for number, name in enumerate(MONTHS, 1)}
_QUOTED = re.compile(r'["“”„«]([^"“”»]*)["“”»]')
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_POSSESSIVE = re.compile(r"['’][sS]$")


class Term(NamedTuple):
    """A hint only ranks: it is a stop word, or two words that stood side by side."""

    kind: Literal["word", "phrase", "date", "hint"]
    typed: str
    stems: tuple[str, ...]
    period: Period | None = None

    @property
    def related(self) -> set[tuple[str, ...]]:
        """Other words for the same kind of event, such as "dies" for "death"."""
        return (
            _related_words().get(self.stems, set()) - {self.stems} if self.kind == "word" else set()
        )

    @property
    def slips(self) -> int:
        """How many of its letters may be wrong, if no document has it."""
        is_word = self.kind == "word" and len(self.stems) == 1 and self.stems[0].isalpha()
        return sum(len(self.stems[0]) >= least for least in _LETTERS_FOR_SLIPS) * is_word


def read_query(text: str) -> list[Term]:
    """Nothing but quotation marks has a special meaning.

    >>> [(term.kind, term.typed) for term in read_query('"tube train" bombs of 7 July 2005')]
    [('phrase', 'tube train'), ('date', '7 July 2005'), ('word', 'bombs'), ('hint', 'of')]
    """
    text = pl.select(prepared(pl.lit(text.encode(errors="replace").decode()))).item()
    terms = [Term("phrase", quoted, stems(quoted)) for quoted in _QUOTED.findall(text)]
    text = _QUOTED.sub(" ", text)
    for form in _DATES:
        for found in form.finditer(text):
            with suppress(KBuilderError):  # there is no such day
                terms.append(Term("date", found[0], stems(found[0]), _period(found.groupdict())))
                text = text.replace(found[0], " ", 1)
    typed = [_POSSESSIVE.sub("", word) for word in _WORD.findall(text)]
    words = [Term("hint" if _is_filler(word) else "word", word, stems(word)) for word in typed]
    if not terms and all(word.kind == "hint" for word in words):
        words = [word._replace(kind="word") for word in words]
    terms = list({term.stems: term for term in (*terms, *words) if term.stems}.values())
    if len(terms) > MOST_TERMS:
        raise QueryError(f"A search takes up to {MOST_TERMS} words.")
    return terms + [
        Term("hint", f"{one.typed} {other.typed}", one.stems + other.stems)
        for one, other in pairwise(words[:MOST_TERMS])
        if one.kind == other.kind == "word" and one.stems and other.stems
    ]


@cache
def _related_words() -> dict[tuple[str, ...], set[tuple[str, ...]]]:
    related: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for word, others in (
        *word_map("events", "signs").items(),
        *word_map("events", "synonyms").items(),
    ):
        group = set(map(stems, (word, *others.split())))
        for one in group:
            related[one] |= group
    return dict(related)


def _is_filler(word: str) -> bool:
    """A stop word in capitals is a name, such as US or WHO."""
    return word.lower() in STOP_WORDS and not (word.isupper() and word[1:])


def _period(parts: dict[str, str | None]) -> Period:
    month = parts.get("month") or ""
    numbers = parts["year"], _MONTH_NUMBERS.get(month[:3].lower(), month), parts.get("day")
    written = "-".join(filter(None, numbers))
    return Period.of(written, written)
