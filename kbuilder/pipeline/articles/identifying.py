"""Which stored, retracted or new article each row of an ingest is."""

from bisect import bisect
from collections import defaultdict
from functools import partial
from itertools import accumulate, chain, groupby, islice

from kbuilder.options import ReadOptions
from kbuilder.pipeline.articles.known import (
    find_candidates,
    find_tombstones,
    known_as_shared,
    name_articles,
    record_shared,
    retracted_sources,
)
from kbuilder.progress import step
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


def identify(
    store: Store, spool: Spool, options: ReadOptions
) -> tuple[list[Known | None], set[int]]:
    """Each row's article, with its id, or None if it is retracted; and the shared values."""
    rows, given_ids = [], []
    with step("Matching articles"):
        knows_any = store.count(IDENTITY) or store.count(RETRACTED)
        literal: dict[str, dict[int, Fingerprint]] = defaultdict(dict)  # by form, then by row
        for number, (draft, published) in enumerate(spool):
            row = read_fingerprint(
                draft.id, draft.url, draft.title, published.day, draft.text, draft.source
            )
            if knows_any:
                for form, other in literal_forms(draft, published.day, options.encoding):
                    if other.clues != row.clues:
                        literal[form][number] = other
            rows.append(row)
            given_ids.append(draft.id)
        remaining = iter(rows)
        files = [list(islice(remaining, size)) for size in spool.sizes]
        shared = known_as_shared(store, rows)
        candidates = find_candidates(store, rows, shared)
        stored = [article.fingerprint for article in candidates]
        shared |= known_as_shared(store, stored)
        if found := find_shared(files, stored, shared):
            record_shared(store, found)
            shared |= found
        tombstones = find_tombstones(store, rows, shared)
        candidates += [Known(gone.fingerprint, gone.id, retracted=True) for gone in tombstones]
        matched = match_rows(files, candidates, shared)
        for _, in_one_form in sorted(literal.items()):
            matched = _with_literal_matches(store, spool, in_one_form, matched, shared)
        if tombstones:
            graveyard = Graveyard(tombstones, shared)
            for (draft, _), row, known in zip(spool, rows, matched, strict=True):
                _mark_comeback(draft, row, known, graveyard)
        sources = [{article.source} for article in matched]
        for number, other in chain.from_iterable(map(dict.items, literal.values())):
            sources[number].add(other.clues.source)
        banned = retracted_sources(store, set().union(*sources))
        if options.restore:
            _lift_tombstones(store, matched, list(banned.values()))
        articles = [
            article if options.restore or not (article.retracted or banned.keys() & own) else None
            for article, own in zip(matched, sources, strict=True)
        ]
        unnamed: dict[Known, str] = {}
        for article, given_id in zip(articles, given_ids, strict=True):
            if article and article.id is None:
                unnamed[article] = unnamed.get(article) or given_id
        name_articles(store, unnamed)
    return articles, shared


def _with_literal_matches(
    store: Store,
    spool: Spool,
    literal: dict[int, Fingerprint],
    matched: list[Known],
    shared: set[int],
) -> list[Known]:
    """An article that seems new may have been stored or retracted without being mended."""
    unknown = {number: row for number, row in literal.items() if matched[number].id is None}
    rows = list(unknown.values())
    shared = shared | known_as_shared(store, rows)
    tombstones = find_tombstones(store, rows, shared)
    candidates = find_candidates(store, rows, shared)
    candidates += [Known(gone.fingerprint, gone.id, retracted=True) for gone in tombstones]
    ends = list(accumulate(spool.sizes))
    files = [
        [unknown[n] for n in numbers] for _, numbers in groupby(unknown, partial(bisect, ends))
    ]
    found = dict(zip(unknown, match_rows(files, candidates, shared), strict=True))
    graveyard = Graveyard(tombstones, shared)
    for number, (draft, _) in enumerate(spool if tombstones else ()):
        if number in found and found[number].id is None:
            _mark_comeback(draft.unmended or draft, unknown[number], found[number], graveyard)
    # One object for each article, whichever way it was found
    known = {article.id: article for article in (*found.values(), *matched)}
    joins = {matched[number]: known[article.id] for number, article in found.items() if article.id}
    return [joins.get(article, article) for article in matched]


def _mark_comeback(draft: Draft, row: Fingerprint, article: Known, graveyard: Graveyard) -> None:
    """Take a new article for a retracted one if this row of it resembles that."""
    wording = Wording(draft.title, draft.text, draft.source)
    if article.id is None and (tombstone := graveyard.find(row, wording)):
        article.id, article.retracted = tombstone.id, True


def _lift_tombstones(store: Store, articles: list[Known], of_sources: list[str]) -> None:
    restored = {article for article in articles if article.retracted}
    ids = [*of_sources, *(article.id for article in restored)]
    changes = Changes()
    changes.delete(RETRACTED, RETRACTED.frame({"id": id_} for id_ in ids))
    store.commit(changes)
    for article in restored:
        article.id, article.retracted = None, False
