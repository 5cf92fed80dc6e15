"""Taking retracted articles out of the journal.

Their ids, and all words that may have come from them, give way to stand-ins. The shape of the
graph stays, so that a delta still knows what to delete.
"""

from collections.abc import Collection
from hashlib import sha256

import polars as pl

from kbuilder.core.graphs import reachable
from kbuilder.pipeline.past.images import packed, unpacked
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    CLUSTER,
    ENTITY,
    EVENT,
    JOURNAL,
    NAMED_TABLES,
    NOTE,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.store.table import TEXTS, Table

FORGOTTEN = "(forgotten)"

_NAMES_ARE_STALE = "an entity has a retracted name"
_ARTICLE_IDS = ("article", "date_article", "copy_of")
_WORDS = {
    ARTICLE: ("title", "source", "url", "extra", "digest", "published_at"),
    EVENT: ("name", "date_sentence", "keywords"),
    ENTITY: ("name", "identity", "description", "variants", "same_as"),
    CLUSTER: ("keywords",),
}


def stage_distrusting_names(changes: Changes) -> None:
    """Until the next full build, any event may be named after what was retracted."""
    changes.put(NOTE, NOTE.frame([{"id": _NAMES_ARE_STALE, "value": ""}]))


def stage_scrubbing(store: Store, changes: Changes, retracted: Collection[str]) -> bool:
    """Of the stored entries and the staged ones. Returns whether any was due."""
    stale = store.read(NOTE, where={"id": [_NAMES_ARE_STALE]})
    if not retracted and stale.is_empty():
        return False
    entries = pl.concat([store.read(JOURNAL), changes.rows_to_put(JOURNAL)]).to_dicts()
    tables = [NAMED_TABLES[entry["of"]] for entry in entries]
    events = None if stale.height else _events_of(store, retracted, entries)
    stand_ins = {one: sha256(f"retracted {one}".encode()).hexdigest() for one in retracted}
    for entry, table in zip(entries, tables, strict=True):
        images = unpacked(table, entry["rows"])
        if not (scrubbed := _scrubbed(table, images, stand_ins, events)).equals(images):
            changes.put(JOURNAL, JOURNAL.frame([entry | {"rows": packed(scrubbed)}]))
    if changes.rows_to_put(BUILD)["full"].any():
        changes.delete(NOTE, stale)
    return True


def _events_of(store: Store, articles: Collection[str], entries: list[dict[str, str]]) -> set[str]:
    """Those that ever held one of the articles."""

    def ever(table: Table, now: pl.DataFrame) -> pl.DataFrame:
        past = (unpacked(table, one["rows"]) for one in entries if one["of"] == table.name)
        return pl.concat(rows.select(table.key) for rows in (now, *past))

    reports = ever(REPORTS, store.read(REPORTS, where={"article": articles}))
    nesting = ever(SUB_EVENT_OF, store.read(SUB_EVENT_OF))
    own = reports.filter(pl.col("article").is_in(list(articles)))["event"]
    return reachable(set(own), lambda ids: nesting.filter(pl.col("part").is_in(list(ids)))["whole"])


def _scrubbed(
    table: Table, images: pl.DataFrame, stand_ins: dict[str, str], events: set[str] | None
) -> pl.DataFrame:
    """Without `events`, every event loses its words, as entities and clusters always do."""
    tainted, words = pl.lit(True), _WORDS.get(table, ())
    if "sentence" in table.columns:
        tainted, words = pl.col("article").is_in(list(stand_ins)), ("sentence",)
    elif table is ARTICLE:
        tainted = pl.col("id").is_in(list(stand_ins))
    elif table is EVENT and events is not None:
        tainted = pl.col("id").is_in(list(events))
    ids = [name for name in _ARTICLE_IDS if name in table.columns] + ["id"] * (table is ARTICLE)
    lists = ["articles"] * ("articles" in table.columns)
    return images.with_columns(
        *(_forgotten(table, name, tainted) for name in words),
        *(pl.col(name).replace(stand_ins) for name in ids if stand_ins),
        *(pl.col(name).list.eval(pl.element().replace(stand_ins)) for name in lists if stand_ins),
    )


def _forgotten(table: Table, column: str, tainted: pl.Expr) -> pl.Expr:
    """A value stays a value. Links are exported in two ways, as they are IRIs or not."""
    value = pl.col(column)
    if table.columns[column] == TEXTS:
        stand_in, is_given = pl.lit([FORGOTTEN, "urn:forgotten"], TEXTS), value.list.len() > 0
    else:
        stand_in, is_given = pl.lit(FORGOTTEN), value != ""
    return pl.when(tainted & is_given).then(stand_in).otherwise(value).alias(column)
