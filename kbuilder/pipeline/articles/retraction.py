"""Taking articles out, with everything derived from them, in one commit."""

from collections.abc import Collection

import polars as pl

from kbuilder.errors import KBuilderError, NotFoundError
from kbuilder.pipeline.articles.forgetting import edits_after, stage_forgetting
from kbuilder.pipeline.articles.known import stage_tombstones
from kbuilder.pipeline.build.differences import stage_ending_all
from kbuilder.pipeline.build.links import link_new_articles, stage_unlinking
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.build.updating import stage_update
from kbuilder.pipeline.entity_edits import link_again
from kbuilder.pipeline.history import last_settings, record_build, require_full_build
from kbuilder.pipeline.lookup import require_articles
from kbuilder.pipeline.past.journal import commit
from kbuilder.pipeline.past.scrubbing import stage_distrusting_names
from kbuilder.pipeline.reversal import stage_forgetting_reversals
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ANNOTATION,
    ARRIVAL,
    ARTICLE,
    BUILD,
    CLUSTER,
    DYNAMIC_RELATION,
    PENDING,
    UNLINKED,
)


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
            if store.count(BUILD):
                record_build(store, changes, settings, len(articles), is_full=False)
            for table in (CLUSTER, DYNAMIC_RELATION):
                changes.delete(table, store.read(table, table.key))
        elif store.count(BUILD):
            update = Update(articles, retracting=True, edits=edits_after(store, articles))
            stage_update(store, changes, settings, update)
        stage_tombstones(store, changes, articles, source)
        stage_unlinking(store, changes, settings, articles)
        stage_forgetting_reversals(store, changes)
        must_relink = stage_forgetting(store, changes, articles)
        for table in (ARTICLE, ANNOTATION, PENDING, UNLINKED, ARRIVAL):
            changes.delete(table, pl.DataFrame({"id": list(articles)}))
        if must_relink:
            stage_distrusting_names(changes)
            require_full_build(changes, "an entity's name was retracted")
        try:
            commit(store, changes, articles)
            if must_relink:
                link_again(store, settings)
        finally:
            store.erase_remains()
    return len(articles)
