"""Which rows are the same article.

A row has up to four clues: its given id, its canonical URL, its title with its day, and its text.
It is a known article if their sources do not differ and two clues agree. Rows of one file with
different ids are different articles. A row with a single clue matches only an exact repeat of
itself, which overwrites nothing.

Every pair of clues is a key in a hash table, so matching takes constant time a row, however many
rows share one URL or one text.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from hashlib import blake2b
from itertools import combinations
from typing import NamedTuple

from kbuilder.sources.urls import canonical_url

_CANDIDATES = 100  # for each key; more share two clues only in files of boilerplate


class Clues(NamedTuple):
    """Hashes, with None for an empty value."""

    given_id: int | None
    url: int | None
    title: int | None
    text: int | None
    source: int | None
    headline: int  # the day with the title, or with the text if there is no title

    def lookups(self) -> tuple[int | None, ...]:
        """Four keys, of which an article shares at least one with any row that matches it."""
        pairs = combinations((self.given_id, self.url, self.text), 2)
        return self.headline, *(None if None in pair else _hash(str(pair)) for pair in pairs)


@dataclass(eq=False, slots=True)
class Known:
    """An article that is stored, retracted, or new in this ingest."""

    clues: Clues
    id: str | None = None  # None until a new article is given one
    retracted: bool = False
    source: int | None = None
    ids_by_file: dict[int, int] = field(default_factory=dict)


def read_clues(given_id: str, url: str, title: str, day: date, text: str, source: str) -> Clues:
    title = " ".join(title.casefold().split())
    text = text.replace("\xa0", "").encode().translate(None, b" \n\t").decode()
    page = url and canonical_url(url)
    # Feeds often use the URL as the id. That is one clue told twice, unless the day agrees too.
    if "://" in given_id and (given_id == url or canonical_url(given_id) == page):
        given_id = f"{day} {given_id}"
    return Clues(
        _clue(given_id),
        _clue(page),
        _clue(title and f"{day} {title}"),
        _clue(text),
        source_clue(source),
        _hash(f"{day} {title or text}"),
    )


def source_clue(source: str) -> int | None:
    return _clue(" ".join(source.casefold().split()).removeprefix("www."))


def match_rows(files: Sequence[Sequence[Clues]], stored: Iterable[Known]) -> list[Known]:
    """The article of each row, in order. Rows that are one article get the same object."""
    index = _Index()
    for article in stored:
        article.source = article.clues.source
        index.add(article, article.clues)
    found: list[list[Known]] = []
    # Later rows go first: they are the version that is stored, and lead back to earlier ones.
    for file, rows in reversed(list(enumerate(files))):
        articles: dict[int, Known] = {}
        # Rows that match by id go first, so that no look-alike takes their article.
        for by_id in (True, False):
            for row in reversed(range(len(rows))):
                clues = rows[row]
                if row in articles or (by_id and clues.given_id is None):
                    continue
                if (match := index.find(clues, file, by_id)) or not by_id:
                    articles[row] = match or Known(clues)
                    index.claim(articles[row], clues, file, is_new=match is None)
        found.append([articles[row] for row in range(len(rows))])
    return [article for articles_of_file in reversed(found) for article in articles_of_file]


class _Index:
    def __init__(self) -> None:
        self._articles: dict[int, list[Known]] = defaultdict(list)

    def add(self, article: Known, clues: Clues) -> None:
        for key in (hash(clues), *_pair_keys(clues)):
            if article not in self._articles[key][-_CANDIDATES:]:
                self._articles[key].append(article)

    def claim(self, article: Known, clues: Clues, file: int, is_new: bool) -> None:
        article.source = article.source or clues.source
        if clues.given_id is not None:
            article.ids_by_file[file] = clues.given_id
        if is_new or clues != article.clues:
            self.add(article, clues)

    def find(self, clues: Clues, file: int, by_id: bool) -> Known | None:
        """The article that agrees on the most clues; with `by_id`, the id must be one of them."""
        agreement: dict[Known, int] = {}
        for key in (hash(clues), *_pair_keys(clues, by_id)):
            for article in self._articles.get(key, ())[-_CANDIDATES:]:
                same_source = None in (article.source, clues.source) or (
                    article.source == clues.source
                )
                id_here = article.ids_by_file.get(file, clues.given_id)
                if same_source and clues.given_id in (None, id_here):
                    agreement[article] = agreement.get(article, 0) + 1
        return max(agreement, key=lambda a: (agreement[a], not a.retracted), default=None)


def _pair_keys(clues: Clues, with_id: bool = False) -> list[int]:
    pairs = combinations(enumerate(clues[:4]), 2)
    return [
        hash((one, other))
        for one, other in pairs
        if one[1] is not None and other[1] is not None and not (with_id and one[0])
    ]


def _clue(value: str) -> int | None:
    return _hash(value) if value else None


def _hash(value: str) -> int:
    return int.from_bytes(blake2b(value.encode(), digest_size=8).digest(), signed=True)
