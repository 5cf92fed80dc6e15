"""Which stored, retracted or new article each row of an ingest is."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import groupby
from typing import NamedTuple

import numpy as np

from kbuilder.core.disk_list import DiskList
from kbuilder.options import ReadOptions
from kbuilder.pipeline.articles.bundling import Numbers, Ties, first_alike
from kbuilder.pipeline.articles.known import (
    find_candidates,
    find_tombstones,
    held_ids,
    known_as_shared,
    name_articles,
    record_shared,
    retracted_sources,
    tombstones_near,
)
from kbuilder.progress import Advance
from kbuilder.sources.articles import Draft
from kbuilder.sources.identity.clues import Fingerprint, read_fingerprint
from kbuilder.sources.identity.literal import literal_forms
from kbuilder.sources.identity.matching import Known, match_rows
from kbuilder.sources.identity.resemblance import Graveyard, Wording
from kbuilder.sources.identity.sharing import find_shared
from kbuilder.sources.spool import Spool
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Store
from kbuilder.store.schema import IDENTITY, RETRACTED

_ROWS_A_STEP = 100

Fingerprints = Mapping[int, Fingerprint]  # by the row's number, ascending


class _Row(NamedTuple):
    given_id: str
    fingerprint: Fingerprint
    literal: dict[str, Fingerprint]  # by the name of its form


class Identifier:
    """Reads the fingerprints of all rows, and then matches them bundle by bundle."""

    def __init__(self, store: Store, spool: Spool, options: ReadOptions) -> None:
        self._store, self._spool, self._options = store, spool, options
        self._rows: DiskList[_Row] = DiskList()
        self._knows_any = bool(store.count(IDENTITY) or store.count(RETRACTED))
        self._unwritten: set[str] = set()  # ids that were given out, and may not be stored yet
        self.shared: set[int] = set()  # the values that are no clue, of the rows so far
        self.skipped = 0  # rows of retracted articles
        self._graveyard = Graveyard(self.shared)

    def survey(self, advance: Advance) -> None:
        ties, id_hashes = Ties(), array("q")
        days: set[date | None] = set()
        for number, (draft, published) in enumerate(self._spool):
            self._rows.append(row := self._read(draft, published.day))
            id_hashes.append(hash(draft.id))
            for form in (row.fingerprint, *row.literal.values()):
                ties.add(number, form)
                days.add(form.day)
            if number % _ROWS_A_STEP == 0:
                advance(_ROWS_A_STEP)
        notices = set()
        for value, numbers in ties.crowds():
            sample = self._by_file({n: self._rows[n].fingerprint for n in numbers})
            notices |= find_shared(sample, (), self.shared) & {value}
        record_shared(self._store, notices)
        self._bundles = ties.bundles(self._store)
        del ties
        self._first_with_id = first_alike(np.frombuffer(id_hashes, np.int64))
        self._graveyard.add(tombstones_near(self._store, days))

    def __iter__(self) -> Iterator[tuple[Known, list[int]]]:
        """Each article that is not retracted, with its id and the numbers of its rows."""
        is_waiting = np.ones(len(self._rows), bool)
        for bundle in self._bundles:
            is_waiting[bundle] = False
            rows = {number: self._rows[number] for number in bundle.tolist()}
            articles = self._admitted(rows, self._matched(rows))
            # An id is for the first row that has it, even if that is in a later bundle.
            self._name(rows, articles, outrun=bundle[is_waiting[self._first_with_id[bundle]]])
            yield from articles.items()

    def _read(self, draft: Draft, day: date) -> _Row:
        row = read_fingerprint(draft.id, draft.url, draft.title, day, draft.text, draft.source)
        forms = literal_forms(draft, day, self._options.encoding) if self._knows_any else ()
        return _Row(draft.id, row, {name: one for name, one in forms if one.clues != row.clues})

    def _matched(self, rows: Mapping[int, _Row]) -> dict[int, Known]:
        mended = {number: row.fingerprint for number, row in rows.items()}
        candidates = self._candidates(mended)
        stored = [article.fingerprint for article in candidates]
        self.shared |= known_as_shared(self._store, stored)
        found = find_shared(self._by_file(mended), stored, self.shared)
        record_shared(self._store, found)
        self.shared |= found
        matched = self._match(mended, candidates)
        for form in sorted({form for row in rows.values() for form in row.literal}):
            literal = {n: row.literal[form] for n, row in rows.items() if form in row.literal}
            matched = self._with_literal_matches(literal, matched)
        self._mark_comebacks(mended, matched, literally=False)
        return matched

    def _with_literal_matches(
        self, literal: Fingerprints, matched: dict[int, Known]
    ) -> dict[int, Known]:
        """An article that seems new may have been stored or retracted without being mended."""
        unknown = {number: row for number, row in literal.items() if matched[number].id is None}
        found = self._match(unknown, self._candidates(unknown))
        self._mark_comebacks(unknown, found, literally=True)
        # One object for each article, whichever way it was found
        known = {article.id: article for article in (*found.values(), *matched.values())}
        joins = {matched[n]: known[article.id] for n, article in found.items() if article.id}
        return {number: joins.get(article, article) for number, article in matched.items()}

    def _candidates(self, rows: Fingerprints) -> list[Known]:
        self.shared |= known_as_shared(self._store, rows.values())
        return find_candidates(self._store, rows.values(), self.shared) if self._knows_any else []

    def _match(self, rows: Fingerprints, candidates: list[Known]) -> dict[int, Known]:
        tombstones = find_tombstones(self._store, rows.values(), self.shared)
        self._graveyard.add(tombstones)
        retracted = [Known(gone.fingerprint, gone.id, retracted=True) for gone in tombstones]
        matched = match_rows(self._by_file(rows), [*candidates, *retracted], self.shared)
        return dict(zip(rows, matched, strict=True))

    def _by_file(self, rows: Fingerprints) -> list[list[Fingerprint]]:
        return [[rows[n] for n in numbers] for _, numbers in groupby(rows, self._spool.source_of)]

    def _mark_comebacks(
        self, rows: Fingerprints, matched: Mapping[int, Known], *, literally: bool
    ) -> None:
        """Take a new article for a retracted one if a row of it resembles that."""
        for number, article in matched.items() if self._graveyard else ():
            if article.id is None:
                draft, _ = self._spool[number]
                draft = (draft.unmended or draft) if literally else draft
                wording = Wording(draft.title, draft.text, draft.source)
                if tombstone := self._graveyard.find(rows[number], wording):
                    article.id, article.retracted = tombstone.id, True

    def _admitted(
        self, rows: Mapping[int, _Row], matched: Mapping[int, Known]
    ) -> dict[Known, list[int]]:
        sources = {
            number: [article.source, *(one.clues.source for one in rows[number].literal.values())]
            for number, article in matched.items()
        }
        banned = retracted_sources(self._store, set().union(*sources.values()))
        if self._options.restore:
            _lift_tombstones(self._store, matched.values(), banned.values())
            banned = {}
        articles = defaultdict(list)
        for number, article in matched.items():
            if article.retracted or not banned.keys().isdisjoint(sources[number]):
                self.skipped += 1
            else:
                articles[article].append(number)
        return articles

    def _name(
        self, rows: Mapping[int, _Row], articles: Mapping[Known, list[int]], outrun: Numbers
    ) -> None:
        unnamed = {
            article: next(filter(None, (rows[number].given_id for number in numbers)), "")
            for article, numbers in articles.items()
            if article.id is None
        }
        self._unwritten -= held_ids(self._store, self._unwritten)
        reserved = {rows[number].given_id for number in outrun.tolist()}
        name_articles(self._store, unnamed, self._unwritten | reserved)
        self._unwritten.update(article.id for article in unnamed if article.id)


def _lift_tombstones(store: Store, articles: Iterable[Known], of_sources: Iterable[str]) -> None:
    restored = {article for article in articles if article.retracted}
    ids = [*of_sources, *(article.id for article in restored)]
    changes = Changes()
    changes.delete(RETRACTED, RETRACTED.frame({"id": id_} for id_ in ids))
    store.commit(changes)
    for article in restored:
        article.id, article.retracted = None, False
