"""The event types that a user's words mean."""

from difflib import get_close_matches

from kbuilder.errors import NotFoundError
from kbuilder.store import Store
from kbuilder.store.schema import TRAINED_CATEGORY
from kbuilder.types.categories import everyday_groups, news_senses, type_name
from kbuilder.types.wordnet import lemma_key, singulars, synset_id, taxonomy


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
