"""What tells one article from another, and whether a row is a version of an article.

A row has up to four clues: its given id, its canonical URL, its title with its day, and its text.
Two must agree. Keeping two copies costs little and overwriting an article loses it, so a value
that could stand for more than one article is no clue.
"""

import re
from collections.abc import Callable, Set
from datetime import date
from functools import lru_cache
from hashlib import blake2b
from typing import Literal, NamedTuple

from kbuilder.sources.identity.overlap import (
    alike,
    bears_out,
    distinctive,
    encoded,
    is_standing,
    nearly_same,
    stems,
)
from kbuilder.sources.urls import canonical_url, is_front_page

# Also what scripts make of row numbers, as in "7.0", "row-7" or "2020_7", and any short word.
_ROW_NUMBER = re.compile(r"(\D{0,20}|.{0,20}[-_:#])\d{1,6}(\.0)?|\D{0,12}")
_ARTICLE_NUMBER = re.compile(r"\d{5}")

IdKind = Literal["row number", "url", "key"]

_source_stems = lru_cache(maxsize=1 << 12)(stems)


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
    given_id: str,
    url: str,
    title: str,
    day: date,
    text: str,
    source: str,
    page_of: Callable[[str], str] = canonical_url,
) -> Fingerprint:
    title = " ".join(title.casefold().split())
    page = url and page_of(url)
    id_kind: IdKind = "row number" if _ROW_NUMBER.fullmatch(given_id) else "key"
    # Feeds often use the URL as the id. That is one clue told twice, unless the day agrees too.
    if "://" in given_id and (given_id == url or page_of(given_id) == page):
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
    telling = words - _source_stems(source)  # notices name their publisher
    path = page.partition("/")[2]
    own_url = bool(
        path and (_ARTICLE_NUMBER.search(path) or any(map(str.isalpha, telling & stems(path))))
    )
    own_text = bears_out(text, telling)
    return Fingerprint(clues, day, encoded(words), own_url, own_text, id_kind, is_front_page(page))


def text_clue(text: str) -> int | None:
    return clue(_letters(text))


@lru_cache(maxsize=1 << 12)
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


def agreeing_clues(row: Fingerprint, article: Fingerprint, shared: Set[int]) -> set[str]:
    """The names of the clues that make them one article, or none. Sources are not compared.

    `shared` has the values that several articles are known to have.
    """
    agreeing = equal_clues(row, article, shared)
    return agreeing if len(agreeing) > 1 and _are_particular(row, article, agreeing) else set()


def equal_clues(row: Fingerprint, article: Fingerprint, shared: Set[int]) -> set[str]:
    """The names of the values that they have in common, and that are clues."""
    equal = {
        name
        for name, ours, theirs in zip(row.clues._fields[:4], row.clues, article.clues, strict=False)
        if ours is not None and ours == theirs and ours not in shared
    }
    if row.front_page:
        equal.discard("url")
    if not _id_counts(row, article, equal):
        equal.discard("given_id")
    return equal


def on_other_days(row: Fingerprint, article: Fingerprint) -> bool:
    return row.day != article.day and None not in (row.day, article.day)


def contradict(one: int | None, other: int | None) -> bool:
    return one != other and None not in (one, other)


def _id_counts(row: Fingerprint, article: Fingerprint, equal: set[str]) -> bool:
    if row.id_kind == "key":
        return True
    if row.id_kind == "url":
        return "url" in equal
    if on_other_days(row, article):
        # The date may be corrected. But a daily column also has one title, and often one URL.
        same_title = bool(row.title_words) and row.title_words == article.title_words
        return same_title and ("text" in equal or distinctive(row.title_words))
    ours, theirs = row.clues, article.clues
    otherwise_differ = contradict(ours.url, theirs.url) and contradict(ours.text, theirs.text)
    return not (otherwise_differ and is_standing(row.title_words))


def _are_particular(row: Fingerprint, article: Fingerprint, agreeing: set[str]) -> bool:
    """Whether any of the clues is of this article alone.

    A notice or a section's URL is not known to be shared until a second article comes with it,
    and that one must not replace the first.
    """
    # Look-alike headlines over one notice are common, so that takes a closer title.
    similar = nearly_same if "text" in agreeing else alike
    untitled = row.clues.title is None or article.clues.title is None
    same_subject = similar(row.title_words, article.title_words) or (
        untitled and "text" not in agreeing
    )
    same_day = not on_other_days(row, article)
    # A daily column keeps its URL, and may have the same notice every day.
    own_url = (row.own_url or article.own_url) and (
        same_day or (same_subject and distinctive(row.title_words))
    )
    return (
        "title" in agreeing
        or ("given_id" in agreeing and row.id_kind == "key")
        or ("url" in agreeing and own_url)
        or ("text" in agreeing and (row.own_text or article.own_text))
        or (same_subject and same_day)
    )
