"""Whether a row is a retracted article with small changes.

The text is gone, so it is compared through a bottom-k sketch (Broder, 1997): the smallest hashes
of its pairs of words, which are a random sample of them. Reports that are written to a template
resemble each other too. They are told apart by their days and by the names in their titles.
"""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from kbuilder.sources.identity.clues import (
    Fingerprint,
    contradict,
    equal_clues,
    may_be_one_source,
    on_other_days,
    source_clue,
)
from kbuilder.sources.identity.overlap import (
    WORD,
    alike,
    distinctive,
    encoded,
    is_standing,
    nearly_same,
    stems,
)

_NEAR_DAYS = 7
_SAMPLE = 32
_HASHES = 1 << 20  # so few that each stands for a great many pairs of words
_FEWEST_COMPARED = 8
_HEADLINE = 100  # characters of a text that stand in for a missing title
_KEYS_ON_OTHER_DAYS = 4  # phrases, of which a text that is only touched up keeps some
_EDITED, _TOUCHED_UP = 0.55, 0.85  # shares of the pairs that such a text keeps


class Sketch(NamedTuple):
    publisher: int | None  # the source, without a host's "m." or "amp."
    names: str  # the title's words that have a capital in the text; see wording.encoded
    phrases: list[int]


class Tombstone(NamedTuple):
    id: str
    fingerprint: Fingerprint
    sketch: Sketch


@dataclass(frozen=True)
class Wording:
    """What is read from an article to sketch it or to compare it with sketches, each on demand."""

    title: str
    text: str
    source: str

    def sketch(self) -> Sketch:
        return Sketch(self.publisher, encoded(self.names), self.sample)

    @cached_property
    def publisher(self) -> int | None:
        labels = self.source.split(".")
        has_subdomain = len(labels) > 2 and len(labels[1]) > 3 and " " not in self.source
        return source_clue(".".join(labels[has_subdomain:]))

    @cached_property
    def capitalised(self) -> set[str]:
        return stems(" ".join(word for word in WORD.findall(self.text) if word[0].isupper()))

    @cached_property
    def names(self) -> set[str]:
        return stems(self.title or self.text[:_HEADLINE]) & self.capitalised

    @cached_property
    def phrases(self) -> set[int]:
        pairs = pairwise(WORD.findall(self.text.casefold()))
        return {crc32(f"{one} {other}".encode()) % _HASHES for one, other in pairs}

    @cached_property
    def sample(self) -> list[int]:
        return nsmallest(_SAMPLE, self.phrases)


class Graveyard:
    """Tombstones, indexed so that a row is compared only with those that it has a hash of."""

    def __init__(self, shared: Set[int]) -> None:
        self._shared = shared
        self._ids: set[str] = set()
        self._by_key: dict[object, list[Tombstone]] = defaultdict(list)
        self._publishers_by_day: dict[date | None, set[int | None]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, tombstones: Iterable[Tombstone]) -> None:
        for tombstone in (one for one in tombstones if one.id not in self._ids):
            self._ids.add(tombstone.id)
            gone, sketch = tombstone.fingerprint, tombstone.sketch
            for key in (*self._keys(gone), *_phrase_keys(gone.day, sketch.phrases)):
                self._by_key[key].append(tombstone)
            for day in days_around(gone.day):
                self._publishers_by_day[day].add(sketch.publisher)

    def find(self, row: Fingerprint, wording: Wording) -> Tombstone | None:
        """The retracted article that this row resembles."""
        keys = self._keys(row)
        # Hashing its phrases is slow, and most rows are far from any tombstone.
        near = self._publishers_by_day.get(row.day, ())
        if any(may_be_one_source(wording.publisher, publisher) for publisher in near):
            keys += _phrase_keys(row.day, wording.sample)
        found = {gone.id: gone for key in keys for gone in self._by_key.get(key, ())}
        return next((g for g in found.values() if _resembles(row, wording, g, self._shared)), None)

    def _keys(self, article: Fingerprint) -> list[object]:
        given_id, url, title, text = article.clues[:4]
        values = (given_id, None if article.front_page else url, title, text)
        words = [(article.day, word) for word in article.title_words.split()]
        return [*(v for v in values if v is not None and v not in self._shared), *words]


def _phrase_keys(day: date | None, sample: list[int]) -> list[object]:
    return [*((day, phrase) for phrase in sample), *sample[:_KEYS_ON_OTHER_DAYS]]


def days_around(day: date | None) -> list[date]:
    """Further from a retracted article, a row must have its very URL or text."""
    return [day + timedelta(days) for days in range(-_NEAR_DAYS, _NEAR_DAYS + 1)] if day else []


def _resembles(row: Fingerprint, wording: Wording, tombstone: Tombstone, shared: Set[int]) -> bool:
    gone, sketch = tombstone.fingerprint, tombstone.sketch
    ours, theirs = row.clues, gone.clues
    if not may_be_one_source(ours.source, theirs.source) and wording.publisher != sketch.publisher:
        return False
    same_day = not on_other_days(row, gone)
    same_title = ours.title is not None and ours.title == theirs.title
    titles_alike = same_title or alike(row.title_words, gone.title_words)
    is_near = not (row.day and gone.day) or abs((row.day - gone.day).days) <= _NEAR_DAYS
    equal = equal_clues(row, gone, shared)
    kept = _share_kept(row, wording, tombstone, shared)
    # A row that is skipped is counted and can be restored, so this takes less than replacing does.
    own_url = "url" in equal and (row.own_url or gone.own_url)
    if same_day and (own_url or (len(equal) > 1 and ("url" in equal or gone.day is None))):
        return True
    if own_url or ("given_id" in equal and row.id_kind == "key"):
        is_retitled = titles_alike and (same_day or (is_near and distinctive(row.title_words)))
        return is_retitled or (kept or 0) >= _EDITED
    if "title" in equal and distinctive(row.title_words):
        return True
    if kept is None:  # nothing but the titles can be compared
        has_words = sum(map(str.isalpha, stems(wording.title))) > 1  # a bulletin's may be its hour
        is_close = same_title or (has_words and nearly_same(row.title_words, gone.title_words))
        is_another_item = contradict(ours.text, theirs.text) and is_standing(row.title_words)
        return same_day and is_close and not is_another_item
    if kept < _EDITED:
        return False
    is_long = len(wording.sample) == _SAMPLE  # a short item may recur, and be news each time
    if ours.text == theirs.text:
        return is_long or same_day
    if _is_about_another(wording, sketch):
        return False
    if not same_day:
        return is_near and is_long and titles_alike and kept >= _TOUCHED_UP
    # Unrelated reports may share a long footer, so a new title must still name the same.
    untitled = ours.title is None or theirs.title is None
    same_name = not set(sketch.names.split()).isdisjoint(encoded(wording.capitalised).split())
    return titles_alike or (kept >= 0.75 and (untitled or same_name))


def _share_kept(
    row: Fingerprint, wording: Wording, tombstone: Tombstone, shared: Set[int]
) -> float | None:
    """How much of the shorter text the other has; None if either is missing or may be a notice."""
    gone, sample = tombstone.fingerprint, tombstone.sketch.phrases
    if row.clues.text is None or gone.clues.text is None:
        return None
    if row.clues.text == gone.clues.text:
        own = (row.own_text, gone.own_text or (gone.day is None and row.own_text))
        return 1.0 if (all(own) if row.clues.text in shared else any(own)) else None
    if not sample:
        return 0.0
    found = len(wording.phrases.intersection(sample))
    # The row may be a teaser. Its hashes up to the sketch's last are a sample of it.
    of_row = sum(phrase <= sample[-1] for phrase in wording.sample)
    share = found / min(len(sample), max(of_row, _FEWEST_COMPARED))
    return share if share >= _EDITED or (row.own_text and gone.own_text) else None


def _is_about_another(wording: Wording, sketch: Sketch) -> bool:
    """Whether a name in the title has given way to another throughout."""
    gone = set(sketch.names.split())
    mentioned = set(encoded(wording.capitalised | stems(wording.title)).split())
    return bool(gone - mentioned and set(encoded(wording.names).split()) - gone)
