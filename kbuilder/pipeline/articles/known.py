"""The store's side of article identity: finding known articles, naming new ones, tombstones."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from datetime import date
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from kbuilder.sources.identity.clues import Clues, Fingerprint, source_clue
from kbuilder.sources.identity.matching import Known
from kbuilder.sources.identity.resemblance import Sketch, Tombstone, Wording, days_around
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import SCAN_ROWS, Store
from kbuilder.store.schema import (
    ARTICLE,
    CLUE_COLUMNS,
    IDENTITY,
    LOOKUP_COLUMNS,
    RETRACTED,
    SHARED,
    TRAIT_COLUMNS,
)
from kbuilder.store.table import Table

Record = dict[str, Any]

_IDENTITY_COLUMNS = ("id", *CLUE_COLUMNS, *TRAIT_COLUMNS)
_traits = attrgetter(*TRAIT_COLUMNS)


def identity_row(article_id: str, fingerprint: Fingerprint) -> Record:
    values = article_id, *fingerprint.clues, *_traits(fingerprint)
    return dict(zip(_IDENTITY_COLUMNS, values, strict=True))


def find_candidates(store: Store, rows: Collection[Fingerprint], shared: Set[int]) -> list[Known]:
    """The stored articles that these rows might be, found through indexes."""
    return [Known(_fingerprint(row), row["id"]) for row in _holders(store, IDENTITY, rows, shared)]


def find_tombstones(
    store: Store, rows: Collection[Fingerprint], shared: Set[int]
) -> list[Tombstone]:
    """The retracted articles that have a clue of these rows."""
    return _tombstones(_holders(store, RETRACTED, rows, shared))


def tombstones_near(store: Store, days: Iterable[date | None]) -> list[Tombstone]:
    if not store.count(RETRACTED):
        return []
    around = {near for day in days for near in days_around(day)}
    return _tombstones(_rows(store, RETRACTED, "day", around))


def _tombstones(found: Iterable[Record]) -> list[Tombstone]:
    return [
        Tombstone(
            id_,
            _fingerprint(row),
            Sketch(row["publisher"] or row["source"], row["names"] or "", row["phrases"] or []),
        )
        for id_, row in sorted({row["id"]: row for row in found}.items())
    ]


def known_as_shared(store: Store, articles: Iterable[Fingerprint]) -> set[int]:
    """Those of their URLs, titles and texts that earlier ingests found in different articles."""
    return shared_among(store, (value for article in articles for value in article.clues[1:4]))


def shared_among(store: Store, values: Iterable[int | None]) -> set[int]:
    if not store.count(SHARED):
        return set()
    return {int(row["id"]) for row in _rows(store, SHARED, "id", set(map(str, values)))}


def record_shared(store: Store, values: Collection[int]) -> None:
    """Later ingests then know them without reading the many articles that have them."""
    if not values:
        return
    changes = Changes()
    changes.put(SHARED, SHARED.frame({"id": str(value)} for value in values))
    store.commit(changes)


def name_articles(store: Store, given_ids: Mapping[Known, str], taken: Set[str]) -> None:
    """Give each new article its given id if that is free, and otherwise one from its clues."""
    held = {*taken, *held_ids(store, {given for given in given_ids.values() if given})}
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
            + _short_hash(article.fingerprint.clues, attempt)
            for article in unnamed
        }
        held |= held_ids(store, wishes.values())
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
    sketches = {
        id_: Wording(*content).sketch()._asdict()
        for batch in store.scan(ARTICLE, ("id", "title", "text", "source"), {"id": article_ids})
        for id_, *content in batch.rows()
    }
    # An article's id is free again after this, so a tombstone cannot go by it alone.
    tombstones = [
        row | sketches[row["id"]] | {"id": f"article {_short_hash(row)}"}
        for row in identities.iter_rows(named=True)
    ]
    if source and (clue := source_clue(source)) is not None:
        tombstones.append({"id": _source_id(clue), "source": clue})
    changes.put(RETRACTED, RETRACTED.frame(tombstones))


def retracted_sources(store: Store, sources: Iterable[int | None]) -> dict[int | None, str]:
    """The tombstone's id for each of these source clues that is retracted as a whole."""
    ids = {_source_id(source) for source in sources if source is not None}
    return {row["source"]: row["id"] for row in _rows(store, RETRACTED, "id", ids)}


def _source_id(clue: int) -> str:
    return f"source {clue}"


def _short_hash(*values: object) -> str:
    return blake2b(repr(values).encode(), digest_size=8).hexdigest()


def held_ids(store: Store, ids: Collection[str]) -> set[str]:
    return {row["id"] for row in _rows(store, ARTICLE, "id", ids, ["id"])}


def _fingerprint(row: Record) -> Fingerprint:
    clues = Clues(*(row[column] for column in CLUE_COLUMNS))
    traits = row["title_words"] or "", bool(row["own_url"]), bool(row["own_text"])
    return Fingerprint(clues, row["day"], *traits)


def _holders(
    store: Store, table: Table, rows: Collection[Fingerprint], shared: Set[int]
) -> list[Record]:
    if not store.count(table):
        return []
    urls = {row.clues.url for row in rows if not row.front_page} - shared
    texts = {row.clues.text for row in rows} - shared
    headlines: set[int | None] = {
        row.clues.headline for row in rows
    }  # even shared ones find repeats
    found = {
        row["id"]: row
        for column, values in zip(LOOKUP_COLUMNS, (urls, texts, headlines), strict=True)
        for row in _rows(store, table, column, [value for value in values if value is not None])
    }
    return [found[id_] for id_ in sorted(found)]


def _rows(
    store: Store,
    table: Table,
    key: str,
    values: Collection[Any],
    columns: Sequence[str] | None = None,
) -> list[Record]:
    wanted = sorted(values)
    return [
        row
        for start in range(0, len(wanted), SCAN_ROWS)
        for row in store.read(table, columns, {key: wanted[start : start + SCAN_ROWS]}).to_dicts()
    ]
