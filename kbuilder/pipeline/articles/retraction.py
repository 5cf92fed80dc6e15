"""Taking articles out, with everything derived from them, in one commit."""

import json
from collections.abc import Collection

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.events.edits import article_lists
from kbuilder.pipeline.articles.identity import stage_tombstones
from kbuilder.pipeline.build import last_settings, stage_update
from kbuilder.pipeline.entities.linking import link_new_articles, stage_unlinking
from kbuilder.pipeline.events.differences import stage_ending_all
from kbuilder.pipeline.events.scope import Update
from kbuilder.pipeline.lookup import NotFoundError, require_articles
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.articles import ANNOTATION, ARTICLE, PENDING, UNLINKED
from kbuilder.store.schema.history import BUILD, EDIT
from kbuilder.store.schema.relations import CLUSTER, DYNAMIC_RELATION


def find_articles(store: Store, ids: Collection[str], source: str | None) -> set[str]:
    """The articles with these ids, all of which must exist, and those of this source."""
    if not ids and not source:
        raise KBuilderError("Name the articles to retract, or give --source.")
    require_articles(store)
    found = set(store.read(ARTICLE, ["id"], {"id": ids})["id"])
    if missing := set(ids) - found:
        raise NotFoundError(f"No article has the id {min(missing)}. Nothing was retracted.")
    if source:
        is_named = pl.col("source").str.to_lowercase() == source.strip().lower()
        if (published := store.read(ARTICLE, ["id", "source"]).filter(is_named)).is_empty():
            raise NotFoundError(f"No article has the source {source}. Nothing was retracted.")
        found |= set(published["id"])
    return found


def retract(store: Store, ids: Collection[str] = (), source: str | None = None) -> int:
    """Return how many articles went. Later ingests skip them, and all of a retracted source."""
    find_articles(store, ids, source)  # before `writing`, which would create a store
    with store.writing():
        articles, changes = find_articles(store, ids, source), Changes()
        settings = last_settings(store)
        link_new_articles(store, settings)
        if len(articles) == store.count(ARTICLE):
            stage_ending_all(store, changes)
            for table in (CLUSTER, DYNAMIC_RELATION):
                changes.delete(table, store.read(table, table.key))
        elif store.count(BUILD):
            stage_update(store, changes, settings, Update(articles, retracting=True))
        stage_tombstones(store, changes, articles, source)
        stage_unlinking(store, changes, articles)
        _stage_forgetting(store, changes, articles)
        for table in (ARTICLE, ANNOTATION, PENDING, UNLINKED):
            changes.delete(table, pl.DataFrame({"id": list(articles)}))
        store.commit(changes)
    return len(articles)


def _stage_forgetting(store: Store, changes: Changes, articles: set[str]) -> None:
    """Take the articles out of the edits, since other articles may be given their ids."""
    edits = store.read(EDIT)
    rewritten = []
    for arguments in map(json.loads, edits["arguments"]):
        for listed in article_lists(arguments):
            listed[:] = [article for article in listed if article not in articles]
        rewritten.append(json.dumps(arguments, sort_keys=True))
    changes.replace(
        EDIT, edits, edits.with_columns(arguments=pl.Series(rewritten, dtype=pl.String))
    )
