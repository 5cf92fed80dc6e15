"""The store's side of article identity: finding known articles, naming new ones, tombstones."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any

import polars as pl

from kbuilder.sources.matching import Clues, Known, source_clue
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import SCAN_ROWS, Store
from kbuilder.store.schema.articles import (
    ARTICLE,
    CLUE_COLUMNS,
    IDENTITY,
    LOOKUP_COLUMNS,
    RETRACTED,
)
from kbuilder.store.schema.table import Table


def identity_row(article_id: str, clues: Clues) -> dict[str, Any]:
    hashes = (*clues[: len(CLUE_COLUMNS)], *clues.lookups())
    return {"id": article_id, **dict(zip((*CLUE_COLUMNS, *LOOKUP_COLUMNS), hashes, strict=True))}


def find_candidates(store: Store, rows: Sequence[Clues]) -> list[Known]:
    """The stored and retracted articles that these rows might be, found through indexes."""
    found: dict[tuple[bool, str], Known] = {}
    for table in (IDENTITY, RETRACTED):
        if not store.count(table):
            continue
        keys = zip(*(clues.lookups() for clues in rows), strict=True)
        for column, values in zip(LOOKUP_COLUMNS, keys, strict=False):
            wanted = {value for value in values if value is not None}
            for article_id, *hashes in _rows(
                store, table, ("id", *CLUE_COLUMNS, "by_headline"), column, wanted
            ):
                retracted = table is RETRACTED
                found[retracted, article_id] = Known(Clues(*hashes), article_id, retracted)
    return [found[key] for key in sorted(found)]


def name_articles(store: Store, given_ids: Mapping[Known, str]) -> None:
    """Give each new article its given id if that is free, and otherwise one from its clues."""
    held = _held(store, {given for given in given_ids.values() if given})
    unnamed = []
    for article, given in given_ids.items():
        if given and given not in held:
            article.id = given
            held.add(given)
        else:
            unnamed.append(article)
    attempt = 0
    while unnamed:
        wishes = {
            article: (given_ids[article] and f"{given_ids[article]}~")
            + _short_hash(article.clues, attempt)
            for article in unnamed
        }
        held |= _held(store, wishes.values())
        for article, wish in wishes.items():
            if wish not in held:
                article.id = wish
                held.add(wish)
        unnamed = [article for article in unnamed if article.id is None]
        attempt += 1


def stage_tombstones(
    store: Store, changes: Changes, article_ids: Collection[str], source: str | None = None
) -> None:
    """Make ingests skip these articles, and with `source` all later articles of that source."""
    identities = store.read(IDENTITY, where={"id": article_ids})
    changes.delete(IDENTITY, identities)
    # An article's id is free again after this, so a tombstone cannot go by it alone.
    ids = [f"article {_short_hash(row)}" for row in identities.rows()]
    changes.put(RETRACTED, identities.with_columns(id=pl.Series(ids, dtype=pl.String)))
    if source and (clue := source_clue(source)) is not None:
        changes.put(RETRACTED, RETRACTED.frame([{"id": _source_id(clue), "source": clue}]))


def retracted_sources(store: Store, sources: Iterable[int | None]) -> dict[int | None, str]:
    """The tombstone's id for each of these source clues that is retracted as a whole."""
    ids = {_source_id(source) for source in sources if source is not None}
    return dict(_rows(store, RETRACTED, ("source", "id"), "id", ids))


def _source_id(clue: int) -> str:
    return f"source {clue}"


def _short_hash(*values: object) -> str:
    return blake2b(repr(values).encode(), digest_size=8).hexdigest()


def _held(store: Store, ids: Collection[str]) -> set[str]:
    return {row[0] for row in _rows(store, ARTICLE, ("id",), "id", ids)}


def _rows(
    store: Store, table: Table, columns: Sequence[str], key: str, values: Collection[Any]
) -> list[Any]:
    wanted = sorted(values)
    return [
        row
        for start in range(0, len(wanted), SCAN_ROWS)
        for row in store.read(table, columns, {key: wanted[start : start + SCAN_ROWS]}).rows()
    ]
