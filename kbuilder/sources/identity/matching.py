"""Which rows are the same article.

A row is a known article if their sources do not differ and their clues agree. Rows of one file
with different ids are different articles. A row with too few clues matches only an exact repeat
of itself, which overwrites nothing.

Every pair of clues is a key in a hash table, so matching takes constant time a row, however many
rows share one URL or one text.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, combinations

from kbuilder.sources.identity.clues import Clues, Fingerprint, agreeing_clues, may_be_one_source

_CANDIDATES = 100  # for each key; more share two clues only in files of boilerplate
_EVERYTHING = set(Clues._fields)


@dataclass(eq=False, slots=True)
class Known:
    """An article that is stored, retracted, or new in this ingest."""

    fingerprint: Fingerprint
    id: str | None = None  # None until a new article is given one
    retracted: bool = False
    source: int | None = None
    ids_by_file: dict[int, int] = field(default_factory=dict)
    version_of: "Known | None" = None  # the known article that a new one turned out to be

    def admits(self, source: int | None, ids_by_file: Mapping[int, int]) -> bool:
        ids_agree = all(self.ids_by_file.get(file, id_) == id_ for file, id_ in ids_by_file.items())
        return ids_agree and may_be_one_source(self.source, source)

    def absorb(self, source: int | None, ids_by_file: Mapping[int, int]) -> None:
        self.source = self.source or source
        self.ids_by_file.update(ids_by_file)


def match_rows(
    files: Sequence[Sequence[Fingerprint]], stored: Sequence[Known], shared: Set[int]
) -> list[Known]:
    """The article of each row, in order. Rows that are one article get the same object."""
    versions = chain(*files, (article.fingerprint for article in stored))
    holders = Counter(value for version in versions for value in _values(version.clues))
    index = _Index(shared, {value for value, count in holders.items() if count > 1 and value})
    for article in stored:
        article.source = article.fingerprint.clues.source
        index.add(article, article.fingerprint)
    found: list[list[Known]] = []
    # Later rows go first: they are the version that is stored, and lead back to earlier ones.
    for file, rows in reversed(list(enumerate(files))):
        articles: dict[int, Known] = {}
        # Rows that match by id go first, so that no look-alike takes their article.
        for by_id in (True, False):
            for number in reversed(range(len(rows))):
                row = rows[number]
                if number in articles or (by_id and row.clues.given_id is None):
                    continue
                if claimed := index.claim(row, file, by_id):
                    articles[number] = claimed
        found.append([articles[number] for number in range(len(rows))])
    return [article.version_of or article for of_file in reversed(found) for article in of_file]


def _values(clues: Clues) -> set[int | None]:
    """Two rows that are one article have one of these in common."""
    return {clues.url, clues.text, clues.headline}


class _Index:
    def __init__(self, shared: Set[int], recurring: Set[int]) -> None:
        self._shared, self._recurring = shared, recurring
        self._versions: dict[int, list[tuple[Known, Fingerprint]]] = defaultdict(list)

    def add(self, article: Known, version: Fingerprint) -> None:
        entry = article, version
        for key in self._keys(version.clues):
            if entry not in self._versions[key][-_CANDIDATES:]:
                self._versions[key].append(entry)

    def claim(self, row: Fingerprint, file: int, by_id: bool) -> Known | None:
        """The row's article, which may be new. With `by_id`, only one whose id agrees."""
        ids = {} if row.clues.given_id is None else {file: row.clues.given_id}
        if self._recurring.isdisjoint(_values(row.clues)):
            return Known(row, source=row.clues.source, ids_by_file=ids)
        matches = self._matches(row, ids)
        eligible = [article for article, has_id in matches.items() if has_id or not by_id]
        if by_id and not eligible:
            return None
        article = eligible[0] if eligible else Known(row)
        article.absorb(row.clues.source, ids)
        if not eligible or row.clues != article.fingerprint.clues:
            self.add(article, row)
        # A row between a known article and a new one joins them, as it would if it came alone.
        if known := article if article.id else next((m for m in matches if m.id), None):
            for new in matches:
                if new.id is None and known.admits(new.source, new.ids_by_file):
                    known.absorb(new.source, new.ids_by_file)
                    new.version_of = known
        return article

    def _matches(self, row: Fingerprint, ids: Mapping[int, int]) -> dict[Known, bool]:
        """The articles that the row may be, best first, each with whether its id agrees."""
        strengths: dict[Known, int] = {}
        by_id: set[Known] = set()
        entries = (self._versions.get(key, ())[-_CANDIDATES:] for key in self._keys(row.clues))
        for holder, version in dict.fromkeys(chain.from_iterable(entries)):
            article = holder.version_of or holder
            if not article.admits(row.clues.source, ids):
                continue
            is_repeat = row.clues == version.clues
            if agreeing := _EVERYTHING if is_repeat else agreeing_clues(row, version, self._shared):
                strengths[article] = max(len(agreeing), strengths.get(article, 0))
                if "given_id" in agreeing:
                    by_id.add(article)
        ranked = sorted(strengths, key=lambda article: (-strengths[article], article.retracted))
        return {article: article in by_id for article in ranked}

    def _keys(self, clues: Clues) -> list[int]:
        telling = [
            (place, value)
            for place, value in enumerate(clues[:4])
            if value is not None and value not in self._shared
        ]
        return [hash(clues), *map(hash, combinations(telling, 2))]
