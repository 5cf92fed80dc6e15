"""Reading the subgraph that a build works on."""

from collections.abc import Collection

from kbuilder.corpus import Corpus, make_corpus
from kbuilder.store import Store
from kbuilder.store.schema.articles import ANNOTATION, ARTICLE
from kbuilder.store.schema.entities import ENTITY, MENTIONS

_ARTICLE_COLUMNS = ("id", "title", "published", "published_at", "source", "language", "digest")


def load_corpus(store: Store, ids: Collection[str] | None = None) -> Corpus:
    """The corpus of these articles, or of all. There must be at least one."""
    by_id = None if ids is None else {"id": ids}
    mentions = store.read(MENTIONS, where=None if ids is None else {"article": ids})
    mentioned = None if ids is None else {"id": mentions["entity"].unique().to_list()}
    return make_corpus(
        store.read(ARTICLE, _ARTICLE_COLUMNS, by_id),
        store.scan(ANNOTATION, ("id", "lead", "words", "dates"), by_id),
        store.read(ENTITY, where=mentioned),
        mentions,
    )
