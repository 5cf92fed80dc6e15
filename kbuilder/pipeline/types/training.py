"""Keeping the categories that the user trains."""

from collections.abc import Collection, Mapping
from pathlib import Path

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.staleness import require_full_build
from kbuilder.pipeline.types.examples import read_examples
from kbuilder.pipeline.types.stored import MILLION, find_type
from kbuilder.progress import stage
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.types import TRAINED_CATEGORY
from kbuilder.taxonomy.training import Training, train
from kbuilder.taxonomy.wordnet import lemma_key


def train_types(
    store: Store, path: Path, types: Mapping[str, str] | None = None, encoding: str | None = None
) -> Training:
    """Learn the file's categories, in place of any trained ones with the same names.

    `types` gives the type of a category whose name does not, as a type's name or id.
    """
    chosen = {lemma_key(name): find_type(store, type) for name, type in (types or {}).items()}
    with stage("Learning categories"):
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
            store.commit(changes)
    return training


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
        store.commit(changes)
    return len(keys)


def _stored_names(store: Store) -> dict[str, str]:
    return {lemma_key(name): name for name in store.read(TRAINED_CATEGORY, ["id"])["id"]}
