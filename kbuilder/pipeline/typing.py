"""Event types in a knowledge base: finding them, storing them and looking them up."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from kbuilder.corpus import Corpus
from kbuilder.errors import KBuilderError
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.types import EVENT_TYPE, SUBCLASS_OF
from kbuilder.taxonomy.article_types import ArticleTypes, classify
from kbuilder.taxonomy.categories import built_in_categories, news_senses, type_name
from kbuilder.taxonomy.wordnet import lemma_key, taxonomy


def type_articles(store: Store, corpus: Corpus) -> ArticleTypes:
    return classify(corpus, built_in_categories())


def stage_taxonomy(store: Store, changes: Changes, used_type_ids: Iterable[str]) -> None:
    wordnet = taxonomy()
    old = store.read(EVENT_TYPE)
    ids = sorted(wordnet.above({*used_type_ids, *old["id"], *news_senses().values()}))
    types = ({"id": id, "name": type_name(id), "lemmas": wordnet.synsets[id].lemmas} for id in ids)
    links = ({"type": id, "parent": up} for id in ids for up in wordnet.synsets[id].parents)
    changes.replace(EVENT_TYPE, old, EVENT_TYPE.frame(types))
    changes.replace(SUBCLASS_OF, store.read(SUBCLASS_OF), SUBCLASS_OF.frame(links))


def types_under(store: Store, name_or_id: str) -> set[str]:
    wordnet, key = taxonomy(), lemma_key(name_or_id)
    if re.fullmatch(r"\d{8} n", key) and name_or_id in wordnet.synsets:
        return wordnet.below([name_or_id])
    if key in news_senses():
        return wordnet.below([news_senses()[key]])
    if senses := wordnet.senses(key):
        return wordnet.below(id for _, id in senses)
    raise KBuilderError(f"No type {name_or_id}. Try {get_close_matches(key, news_senses())}.")
