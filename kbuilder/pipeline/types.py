"""Event types in a knowledge base: storing and training them."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from kbuilder.core.corpus import Corpus
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.history import require_full_build
from kbuilder.pipeline.past.journal import commit
from kbuilder.pipeline.type_names import find_type
from kbuilder.progress import step
from kbuilder.records import Listing, TrainedCategory, TrainingReport
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EVENT_TYPE, SUBCLASS_OF, TRAINED_CATEGORY
from kbuilder.types.article_types import ArticleTypes, classify
from kbuilder.types.categories import (
    Category,
    built_in_categories,
    news_senses,
    type_name,
)
from kbuilder.types.training import train, trained_category
from kbuilder.types.wordnet import lemma_key, taxonomy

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


def train_types(
    store: Store, path: Path, types: Mapping[str, str] | None = None, encoding: str | None = None
) -> TrainingReport:
    """Learn the file's categories, in place of any trained ones with the same names.

    `types` gives the type of a category whose name does not, as a type's name or id.
    """
    from kbuilder.sources.examples import read_examples  # builds need none of the readers

    chosen = {lemma_key(name): find_type(store, type) for name, type in (types or {}).items()}
    with step("Learning categories"):
        training = train(read_examples(path, encoding), chosen)
    learned = {lemma_key(category.name) for category in training.categories}
    if absent := [name for name in types or {} if lemma_key(name) not in learned]:
        raise KBuilderError(f"{path} has no text in the category {absent[0]}. Check its spelling.")
    if training.unmapped and not learned:
        name = training.unmapped[0]
        raise KBuilderError(
            f"No category of {path} is named after a kind of event. "
            f'Give each its type, as in --map "{name}=election".'
        )
    if not learned:
        raise KBuilderError(f"{path} has no text with a category. Label some and try again.")
    new = TRAINED_CATEGORY.frame(
        {
            "id": category.name,
            "type": category.type,
            "examples": category.examples,
            "stems": list(category.stems),
            "shares": [round(share * MILLION) for share in category.stems.values()],
        }
        for category in training.categories
    )
    with store.writing():
        changes = Changes()
        replaced = [name for key, name in _stored_names(store).items() if key in learned]
        changes.replace(TRAINED_CATEGORY, store.read(TRAINED_CATEGORY, where={"id": replaced}), new)
        if changes:
            require_full_build(changes, "categories were trained")
            commit(store, changes)
    return TrainingReport(as_records(training.categories), training.unmapped, training.skipped)


def as_records(categories: Iterable[Category]) -> Listing[TrainedCategory]:
    rows = (
        TrainedCategory(
            category=one.name, examples=one.examples, type=type_name(one.type), wordnet=one.type
        )
        for one in categories
    )
    return Listing(TrainedCategory, rows)


def forget_types(store: Store, names: Collection[str] | None = None) -> int:
    """Remove these trained categories, or all, and return how many that is."""
    if not store.count(TRAINED_CATEGORY):
        raise KBuilderError(f"{store.location} has no trained categories.")
    with store.writing():
        stored = _stored_names(store)
        if unknown := [name for name in names or () if lemma_key(name) not in stored]:
            raise KBuilderError(
                f"No trained category is called {unknown[0]}. `kbuilder types trained` lists them."
            )
        keys = stored if names is None else set(map(lemma_key, names))
        changes = Changes()
        changes.delete(TRAINED_CATEGORY, TRAINED_CATEGORY.frame({"id": stored[k]} for k in keys))
        require_full_build(changes, "trained categories were removed")
        commit(store, changes)
    return len(keys)


def _stored_names(store: Store) -> dict[str, str]:
    return {lemma_key(name): name for name in store.read(TRAINED_CATEGORY, ["id"])["id"]}
