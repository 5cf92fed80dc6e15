"""Event types in a knowledge base: finding them, storing them and looking them up."""

from collections.abc import Iterable
from difflib import get_close_matches

from kbuilder.corpus import Corpus
from kbuilder.pipeline.lookup import NotFoundError
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.types import EVENT_TYPE, SUBCLASS_OF, TRAINED_CATEGORY
from kbuilder.taxonomy.article_types import ArticleTypes, classify
from kbuilder.taxonomy.categories import (
    Category,
    built_in_categories,
    everyday_groups,
    news_senses,
    type_name,
)
from kbuilder.taxonomy.head_words import singulars
from kbuilder.taxonomy.training import trained_category
from kbuilder.taxonomy.wordnet import lemma_key, synset_id, taxonomy

MILLION = 1_000_000


def type_articles(store: Store, corpus: Corpus) -> ArticleTypes:
    return classify(corpus, [*built_in_categories(), *trained_categories(store)])


def trained_categories(store: Store) -> list[Category]:
    rows = store.read(TRAINED_CATEGORY).sort("id").iter_rows()
    return [
        trained_category(
            name, type, examples, {s: n / MILLION for s, n in zip(stems, shares, strict=True)}
        )
        for name, type, examples, stems, shares in rows
    ]


def stage_taxonomy(store: Store, changes: Changes, used_type_ids: Iterable[str]) -> None:
    """Store the built-in categories' types, these, and all above them. None is ever removed."""
    wordnet, old = taxonomy(), store.read(EVENT_TYPE)
    ids = sorted(wordnet.above({*news_senses().values(), *used_type_ids, *old["id"]}))
    types = ({"id": id, "name": type_name(id), "lemmas": wordnet.synsets[id].lemmas} for id in ids)
    links = ({"type": id, "parent": up} for id in ids for up in wordnet.synsets[id].parents)
    changes.replace(EVENT_TYPE, old, EVENT_TYPE.frame(types))
    changes.replace(SUBCLASS_OF, store.read(SUBCLASS_OF), SUBCLASS_OF.frame(links))


def _senses(store: Store, name_or_id: str) -> list[str]:
    """The ids that a user may mean, likeliest first. Case and plurals do not matter."""
    wordnet = taxonomy()
    if id := synset_id(name_or_id):
        return [id]
    trained = store.read(TRAINED_CATEGORY, ("id", "type")).iter_rows()
    categories = {**{lemma_key(name): type for name, type in trained}, **news_senses()}
    in_use = set(categories.values())
    key = lemma_key(name_or_id)
    for name in (key, *singulars(key)):
        if name in categories:
            return [categories[name]]
    for name in singulars(key):
        senses = [id for _, id in wordnet.senses(name)]
        # A name that listings show means what it means there.
        shown = [id for id in senses if id in in_use and lemma_key(type_name(id)) == name]
        if senses:
            return shown or sorted(senses, key=lambda id: id not in in_use)
    near = get_close_matches(key[:100], [*categories, *map(type_name, wordnet.above(in_use))])
    hint = f"Did you mean {' or '.join(dict.fromkeys(near))}?" if near else ""
    raise NotFoundError(
        f"No event type is called {name_or_id}. {hint or '`kbuilder types --all` lists them.'}"
    )


def find_type(store: Store, name_or_id: str) -> str:
    """The id of the one type that a name most likely means."""
    return _senses(store, name_or_id)[0]


def types_named(store: Store, name_or_id: str) -> list[str]:
    """Every type that a filter by this name asks for: its senses, and what else the word covers."""
    groups = [everyday_groups().get(name, []) for name in singulars(lemma_key(name_or_id))]
    covered = [id for group in groups for id in group]
    try:
        return [*_senses(store, name_or_id), *covered]
    except NotFoundError:
        if covered:  # WordNet has no natural disaster
            return covered
        raise


def types_under(store: Store, name_or_id: str) -> set[str]:
    """The ids of the types that a name stands for, and of all their subtypes."""
    return taxonomy().below(types_named(store, name_or_id))
