"""What tells one article from another, read from a row and kept as hashes."""

import re
from datetime import date
from hashlib import blake2b
from typing import Literal, NamedTuple

from kbuilder.sources.urls import canonical_url, is_front_page
from kbuilder.sources.wording import bears_out, encoded, stems

# Also what scripts make of row numbers, as in "7.0", "row-7" or "2020_7", and any short word.
_ROW_NUMBER = re.compile(r"(\D{0,20}|.{0,20}[-_:#])\d{1,6}(\.0)?|\D{0,12}")
_ARTICLE_NUMBER = re.compile(r"\d{5}")

IdKind = Literal["row number", "url", "key"]


class Clues(NamedTuple):
    """Hashes, with None for an empty value. An article without an id is named after them."""

    given_id: int | None
    url: int | None
    title: int | None  # with the day
    text: int | None
    source: int | None
    headline: int  # the day with the title, or with the text if there is no title


class Fingerprint(NamedTuple):
    """An article's clues, and how far each can be trusted.

    The day is None in a tombstone of store format 1, which has nothing but clues.
    """

    clues: Clues
    day: date | None
    title_words: str  # see wording.encoded
    own_url: bool  # it has a word of the title, or an article's number
    own_text: bool  # it bears out the title
    # The rest is not stored: it matters only where a row has the same value, and the row tells it.
    id_kind: IdKind = "key"
    front_page: bool = False

    def with_id(self, given_id: int | None) -> "Fingerprint":
        return self._replace(clues=self.clues._replace(given_id=given_id))


def read_fingerprint(
    given_id: str, url: str, title: str, day: date, text: str, source: str
) -> Fingerprint:
    title = " ".join(title.casefold().split())
    page = url and canonical_url(url)
    id_kind: IdKind = "row number" if _ROW_NUMBER.fullmatch(given_id) else "key"
    # Feeds often use the URL as the id. That is one clue told twice, unless the day agrees too.
    if "://" in given_id and (given_id == url or canonical_url(given_id) == page):
        given_id, id_kind = f"{day} {given_id}", "url"
    letters = _letters(text)
    clues = Clues(
        clue(given_id),
        clue(page),
        clue(title and f"{day} {title}"),
        clue(letters),
        source_clue(source),
        _hash(f"{day} {title or letters}"),
    )
    words = stems(title)
    telling = words - stems(source)  # notices name their publisher
    path = page.partition("/")[2]
    own_url = bool(_ARTICLE_NUMBER.search(path) or any(map(str.isalpha, telling & stems(path))))
    own_text = bears_out(text, telling)
    return Fingerprint(clues, day, encoded(words), own_url, own_text, id_kind, is_front_page(page))


def text_clue(text: str) -> int | None:
    return clue(_letters(text))


def source_clue(source: str) -> int | None:
    return clue(" ".join(source.casefold().split()).removeprefix("www."))


def may_be_one_source(source: int | None, other: int | None) -> bool:
    return source == other or None in (source, other)


def clue(value: str) -> int | None:
    return _hash(value) if value else None


def _letters(text: str) -> str:
    return text.replace("\xa0", "").encode().translate(None, b" \n\t").decode()


def _hash(value: str) -> int:
    return int.from_bytes(blake2b(value.encode(), digest_size=8).digest(), signed=True)
