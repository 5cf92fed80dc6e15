"""Writing matched rows in batches. The next batch is annotated while the last is committed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from kbuilder.pipeline.annotations import Unread, start_annotating
from kbuilder.pipeline.articles.known import identity_row
from kbuilder.pipeline.past.journal import commit
from kbuilder.progress import step
from kbuilder.sources.articles import Draft
from kbuilder.sources.dates import Published
from kbuilder.sources.identity.clues import Fingerprint
from kbuilder.sources.identity.matching import Known
from kbuilder.sources.identity.versions import Version, fingerprint_of, revised
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Store
from kbuilder.store.schema import ANNOTATION, ARTICLE, IDENTITY, NOTE, PENDING, UNLINKED

BATCH_ARTICLES = 2_000
_BATCH_CHARACTERS = 4_000_000  # with its annotations, a batch then fits one Neo4j transaction
_WORTH_WORKERS = 4_000_000  # characters to annotate; below this, starting workers costs more
_ANNOTATED = ("title", "text", "published", "source")

Rows = list[tuple[Draft, Published]]
Batch = list[tuple[Known, Rows]]


@dataclass
class Outcome:
    new: int = 0
    updated: int = 0
    languages: Counter[str] = field(default_factory=Counter)


@dataclass
class _Work:
    """What one batch changes."""

    size: int
    changed: list[Version] = field(default_factory=list)
    identities: list[dict[str, Any]] = field(default_factory=list)
    pending: list[Version] = field(default_factory=list)
    reworded: list[Version] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    annotations: Iterable[dict[str, Any]] = ()


def write_articles(
    store: Store,
    rows: Iterable[tuple[Draft, Published]],
    articles: Sequence[Known | None],
    shared: Set[int],
    notes: pl.DataFrame,
) -> Outcome:
    """Store each row in the article at the same place, leaving out those that have none.

    The `notes` go in with the last batch.
    """
    outcome, total = Outcome(), len(set(articles) - {None})
    in_parallel, is_first = False, not store.count(ARTICLE)
    waiting: _Work | None = None
    with step("Annotating and storing", total) as advance:
        for batch in _batches(rows, articles):
            stored = {} if is_first else _stored_versions(store, batch)
            work = _compare(batch, stored, shared, outcome)
            characters = sum(len(article.title) + len(article.text) for article in work.unread)
            in_parallel |= characters * total / work.size > _WORTH_WORKERS
            work.annotations = start_annotating(work.unread, in_parallel)
            if waiting:
                advance(_commit(store, waiting, outcome, NOTE.frame()))
            waiting = work
        if waiting or notes.height:
            advance(_commit(store, waiting or _Work(0), outcome, notes))
    return outcome


def _batches(
    rows: Iterable[tuple[Draft, Published]], articles: Sequence[Known | None]
) -> Iterator[Batch]:
    """Articles with all their rows, so that only the last version of each is ever written."""
    rows_left = Counter(articles)
    unfinished: dict[Known, Rows] = {}
    batch: Batch = []
    characters = 0
    for row, article in zip(rows, articles, strict=True):
        if article is None:
            continue
        unfinished.setdefault(article, []).append(row)
        rows_left[article] -= 1
        if not rows_left[article]:
            batch.append((article, unfinished.pop(article)))
            characters += len(row[0].text)
        if len(batch) == BATCH_ARTICLES or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _stored_versions(store: Store, batch: Batch) -> dict[str | None, Version]:
    found = store.read(ARTICLE, where={"id": [article.id for article, _ in batch]})
    return {version["id"]: version for version in found.iter_rows(named=True)}


def _compare(
    batch: Batch, stored: dict[str | None, Version], shared: Set[int], outcome: Outcome
) -> _Work:
    work = _Work(len(batch))
    for article, rows in batch:
        old = stored.get(article.id)
        new = old or {"id": article.id}
        for draft, published in rows:
            new = revised(new, draft, published, shared)
        if old and all(new[column] == old[column] for column in _ANNOTATED):
            outcome.languages[old["language"]] += 1
        else:
            work.reworded.append(new)
            content = {column: new[column] for column in _ANNOTATED}
            work.unread.append(Unread(**content, declared_language=draft.language))
        if new == old:
            continue
        outcome.new += old is None
        outcome.updated += old is not None
        work.changed.append(new)
        work.identities.append(identity_row(new["id"], _fingerprint(article, new, rows, bool(old))))
        if old is None or new | {"extra": None} != old | {"extra": None}:
            work.pending.append(new)
    return work


def _fingerprint(article: Known, version: Version, rows: Rows, was_stored: bool) -> Fingerprint:
    """That of the version that is written. An article keeps the first id that it was given."""
    if not was_stored and len(rows) == 1 and not rows[0][0].unmended:
        return article.fingerprint
    written = fingerprint_of(version, next((draft.id for draft, _ in rows if draft.id), ""))
    if was_stored and (given_id := article.fingerprint.clues.given_id) is not None:
        return written.with_id(given_id)
    return written


def _commit(store: Store, work: _Work, outcome: Outcome, notes: pl.DataFrame) -> int:
    annotations = []
    for version, annotation in zip(work.reworded, work.annotations, strict=True):
        version["language"] = annotation.pop("language")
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
    return work.size
