"""Writing the shards for rows of the catalogue."""

import uuid
from pathlib import Path
from typing import NamedTuple

import polars as pl
from tantivy import Searcher

from kbuilder.core.workers import in_threads
from kbuilder.pipeline.search.documents import article_documents, event_documents
from kbuilder.progress import step
from kbuilder.search.engine import write_shard
from kbuilder.store import Store
from kbuilder.system import release_freed_memory

SHARD_DOCUMENTS = 2_000


class Indexed(NamedTuple):
    catalogue: pl.DataFrame
    shards: dict[str, Searcher]


def listed(rows: pl.DataFrame) -> pl.DataFrame:
    """As the catalogue has them: without the fields to index."""
    return rows.drop("fields")


def indexed(store: Store, rows: pl.DataFrame, folder: Path | None) -> Indexed:
    """New shards, in the order of time, as updates mostly are. With no folder, they stay open."""
    parts = [
        part.with_columns(shard=pl.lit(uuid.uuid4().hex))
        for kind in rows.sort("start_date", "key").partition_by("is_event")
        for part in kind.iter_slices(SHARD_DOCUMENTS)
    ]

    def documents(part: pl.DataFrame) -> tuple[pl.DataFrame, Path | None]:
        release_freed_memory()  # each shard is written by new threads, whose heaps would pile up
        read = event_documents if part["is_event"][0] else article_documents
        return read(store, part), folder and folder / part["shard"][0]

    with step("Indexing for search"):
        written = zip(parts, in_threads(write_shard, map(documents, parts)), strict=True)
        shards = {part["shard"][0]: shard for part, shard in written if not folder}
    empty = rows.clear().with_columns(shard=pl.lit(""))
    return Indexed(listed(pl.concat([empty, *parts])), shards)
