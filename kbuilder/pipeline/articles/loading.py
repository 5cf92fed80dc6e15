"""Reading the subgraph that a build works on."""

from collections.abc import Collection

import polars as pl

from kbuilder.corpus import Corpus, make_corpus
from kbuilder.pipeline.articles.upkeep import read_annotations
from kbuilder.store import Store
from kbuilder.store.schema.articles import ARTICLE
from kbuilder.store.schema.entities import ENTITY, MENTIONS

_ARTICLE_COLUMNS = ("id", "title", "published", "published_at", "source", "language", "digest")


def load_corpus(
    store: Store,
    ids: Collection[str] | None = None,
    linked: tuple[pl.DataFrame, pl.DataFrame] | None = None,
) -> Corpus:
    """The corpus of these articles, or of all. There must be at least one.

    `linked` is rows of ENTITY and MENTIONS to use in place of the stored ones.
    """
    by_id = None if ids is None else {"id": ids}
    return make_corpus(
        store.read(ARTICLE, _ARTICLE_COLUMNS, by_id),
        read_annotations(store, ("id", "lead", "words", "dates"), ids),
        *(linked or _stored_links(store, ids)),
    )


def _stored_links(store: Store, ids: Collection[str] | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    if ids is None:
        return store.read(ENTITY), store.read(MENTIONS)
    mentions = store.read(MENTIONS, where={"article": ids})
    return store.read(ENTITY, where={"id": set(mentions["entity"])}), mentions
