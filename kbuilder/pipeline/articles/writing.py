"""Writing matched rows in batches. The next batch is annotated while the last is committed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from itertools import starmap
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from kbuilder.entities.annotating import Annotation, Unread
from kbuilder.pipeline.annotations import is_worth_workers, start_annotating
from kbuilder.pipeline.articles.head_start import HeadStart
from kbuilder.pipeline.articles.known import identity_row
from kbuilder.pipeline.past.journal import commit
from kbuilder.progress import step
from kbuilder.sources.articles import Draft
from kbuilder.sources.dates import Published
from kbuilder.sources.identity.clues import Fingerprint
from kbuilder.sources.identity.matching import Known
from kbuilder.sources.identity.versions import Version, fingerprint_of, revised
from kbuilder.sources.spool import Spool
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Store
from kbuilder.store.schema import ANNOTATION, ARTICLE, IDENTITY, NOTE, PENDING, UNLINKED

BATCH_ARTICLES = 2_000
_BATCH_CHARACTERS = 4_000_000  # with its annotations, a batch then fits one Neo4j transaction
_annotated = itemgetter("title", "text", "published", "source")


class _Article(NamedTuple):
    """With all its rows, so that only its last version is ever written."""

    known: Known
    numbers: list[int]
    rows: list[tuple[Draft, Published]]


@dataclass
class Outcome:
    new: int = 0
    updated: int = 0
    languages: Counter[str] = field(default_factory=Counter)


@dataclass
class _Work:
    """What one batch changes."""

    rows: int
    changed: list[Version] = field(default_factory=list)
    identities: list[dict[str, Any]] = field(default_factory=list)
    pending: list[Version] = field(default_factory=list)
    reworded: list[Version] = field(default_factory=list)
    unread: list[tuple[int, Unread]] = field(default_factory=list)  # each with its last row
    annotations: Iterable[Annotation] = ()


def write_articles(
    store: Store,
    spool: Spool,
    articles: Iterable[tuple[Known, list[int]]],
    shared: Set[int],
    head_start: HeadStart,
    notes: pl.DataFrame,
) -> Outcome:
    """Store each article as its rows of the spool have it. The `notes` go in with the last."""
    outcome, in_parallel, is_first = Outcome(), False, not store.count(ARTICLE)
    waiting: _Work | None = None
    with step("Annotating and storing", len(spool)) as advance:
        for batch in _batches(spool, articles):
            stored = {} if is_first else _stored_versions(store, batch)
            work = _compare(batch, stored, shared, outcome)
            times = len(spool) / work.rows  # the other rows are taken to be like these
            characters = sum(len(article.text) for _, article in work.unread)
            in_parallel |= is_worth_workers(times * len(work.unread), times * characters)
            work.annotations = _annotations(work.unread, head_start, in_parallel)
            if waiting:
                advance(_commit(store, waiting, outcome, NOTE.frame()))
            waiting = work
        if waiting or notes.height:
            advance(_commit(store, waiting or _Work(0), outcome, notes))
    return outcome


def _annotations(
    unread: list[tuple[int, Unread]], head_start: HeadStart, in_parallel: bool
) -> Iterator[Annotation]:
    ready = list(starmap(head_start.annotation_of, unread))
    rest = [article for (_, article), done in zip(unread, ready, strict=True) if not done]
    coming = start_annotating(rest, in_parallel)
    return (done or next(coming) for done in ready)


def _batches(spool: Spool, articles: Iterable[tuple[Known, list[int]]]) -> Iterator[list[_Article]]:
    batch: list[_Article] = []
    characters = 0
    for known, numbers in articles:
        batch.append(_Article(known, numbers, rows := [spool[number] for number in numbers]))
        for draft, _ in rows:
            characters += len(draft.text)
        if len(batch) == BATCH_ARTICLES or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _stored_versions(store: Store, batch: list[_Article]) -> dict[str | None, Version]:
    found = store.read(ARTICLE, where={"id": [article.known.id for article in batch]})
    return {version["id"]: version for version in found.iter_rows(named=True)}


def _compare(
    batch: list[_Article], stored: dict[str | None, Version], shared: Set[int], outcome: Outcome
) -> _Work:
    work = _Work(sum(len(article.rows) for article in batch))
    for article in batch:
        old = stored.get(article.known.id)
        new = old or {"id": article.known.id}
        for draft, published in article.rows:
            new = revised(new, draft, published, shared)
        if old and _annotated(new) == _annotated(old):
            outcome.languages[old["language"]] += 1
        else:
            work.reworded.append(new)
            unread = Unread._make((*_annotated(new), draft.language))
            work.unread.append((article.numbers[-1], unread))
        if new == old:
            continue
        outcome.new += old is None
        outcome.updated += old is not None
        work.changed.append(new)
        work.identities.append(identity_row(new["id"], _fingerprint(article, new, bool(old))))
        if old is None or new | {"extra": None} != old | {"extra": None}:
            work.pending.append(new)
    return work


def _fingerprint(article: _Article, version: Version, was_stored: bool) -> Fingerprint:
    """That of the version that is written. An article keeps the first id that it was given."""
    known, _, rows = article
    if not was_stored and len(rows) == 1 and not rows[0][0].unmended:
        return known.fingerprint
    written = fingerprint_of(version, next((draft.id for draft, _ in rows if draft.id), ""))
    if was_stored and (given_id := known.fingerprint.clues.given_id) is not None:
        return written.with_id(given_id)
    return written


def _commit(store: Store, work: _Work, outcome: Outcome, notes: pl.DataFrame) -> int:
    annotations = []
    for version, annotation in zip(work.reworded, work.annotations, strict=True):
        version["language"] = annotation["language"]
        outcome.languages[version["language"]] += 1
        annotations.append({"id": version["id"], **annotation})
    changes = Changes()
    changes.put(ARTICLE, ARTICLE.frame(work.changed))
    changes.put(IDENTITY, IDENTITY.frame(work.identities))
    changes.put(ANNOTATION, ANNOTATION.frame(annotations))
    changes.put(UNLINKED, UNLINKED.frame(work.reworded))
    changes.put(PENDING, PENDING.frame(work.pending))
    changes.put(NOTE, notes)
    commit(store, changes)
    return work.rows
