"""Users' corrections to entities. Each is logged, applied at once, and replayed by every link."""

from collections.abc import Sequence
from typing import Any

from kbuilder.annotate.names.keys import name_key
from kbuilder.entities.entity import KINDS, Entity
from kbuilder.entities.overrides import ALIAS, BLOCK, MERGE, SPLIT
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.build import build_again
from kbuilder.pipeline.edits import record_edit
from kbuilder.pipeline.entities.files import MAX_NAME
from kbuilder.pipeline.entities.linking import relink
from kbuilder.pipeline.lookup import find_entity, require_articles
from kbuilder.pipeline.staleness import require_full_build
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.articles import ARTICLE
from kbuilder.store.schema.entities import MENTIONS
from kbuilder.store.schema.history import BUILD, EDIT

Row = dict[str, Any]


def merge_entities(store: Store, settings: Settings, kept: str, others: Sequence[str]) -> int:
    """Make the others part of `kept`. Like the other edits, it returns the edit's number."""
    target, *merged = _found(store, [kept, *others])
    if not merged:
        raise KBuilderError(f"These are all {target['name']} already. Name different entities.")
    summary = f"Merge {_quoted(merged)} into {_quoted([target])}"
    return _edit(store, settings, MERGE, summary, merged, to=_described(target))


def split_entity(
    store: Store,
    settings: Settings,
    entity: str,
    names: Sequence[str] = (),
    articles: Sequence[str] = (),
    *,
    name: str | None = None,
    kind: str | None = None,
) -> int:
    """Make a new entity of some of an entity's variants, or of its mentions in some articles."""
    [whole] = _found(store, [entity])
    if bool(names) == bool(articles):
        raise KBuilderError("Give either the variants to split off, or --article; not both.")
    if kind not in (None, *KINDS):
        raise KBuilderError(f"The kind must be one of {', '.join(KINDS)}.")
    variants = {name_key(variant): variant for variant in whole["variants"]}
    variants.pop(name_key(whole["name"]), None)
    if stranger := next((typed for typed in names if name_key(typed) not in variants), None):
        choices = ", ".join(variants.values()) or "none; use --article"
        raise KBuilderError(f"{stranger} is no variant of {whole['name']}. It has: {choices}.")
    mentioning = set(store.read(MENTIONS, ["article"], {"entity": [whole["id"]]})["article"])
    if strangers := set(articles) - mentioning:
        raise KBuilderError(f"Article {min(strangers)} does not mention {whole['name']}.")
    names = [variants[name_key(typed)] for typed in names]
    [name] = _cleaned([name if name is not None else names[0] if names else whole["name"]])
    part = Entity(f"edit:{store.count(EDIT) + 1}", name, kind or whole["kind"])
    what = ", ".join(f"“{text}”" for text in names) or f"“{name}” in {', '.join(articles)}"
    summary = f"Split {what} from {_quoted([whole])}"
    groups = [sorted(set(articles))]
    return _edit(
        store, settings, SPLIT, summary, [whole], to=part._asdict(), names=names, groups=groups
    )


def alias_entity(store: Store, settings: Settings, entity: str, names: Sequence[str]) -> int:
    """Make these names mean the entity wherever they occur, in lower case too if so written."""
    [target], names = _found(store, [entity]), _cleaned(names)
    summary = f"Call {_quoted([target])} also {', '.join(f'“{name}”' for name in names)}"
    return _edit(store, settings, ALIAS, summary, [target], names=names)


def block_entities(store: Store, settings: Settings, entities: Sequence[str]) -> int:
    """Stop these from being entities, under any of their names."""
    blocked = _found(store, entities)
    return _edit(store, settings, BLOCK, f"Block {_quoted(blocked)}", blocked)


def apply_now(store: Store, settings: Settings, changes: Changes, reason: str) -> None:
    """Commit a change that bears on linking, then link again, and rebuild any events."""
    require_full_build(changes, reason)
    store.commit(changes)
    if store.count(BUILD):
        build_again(store)
    elif store.count(ARTICLE):
        relinked = Changes()
        relink(store, settings, relinked)
        store.commit(relinked)


def _edit(
    store: Store, settings: Settings, action: str, summary: str, rows: list[Row], **arguments: Any
) -> int:
    with store.writing():
        changes, entities = Changes(), list(map(_described, rows))
        number = record_edit(store, changes, action, summary, entities=entities, **arguments)
        apply_now(store, settings, changes, "an entity was edited")
    return number


def _found(store: Store, typed: Sequence[str]) -> list[Row]:
    require_articles(store)
    return list({row["id"]: row for row in (find_entity(store, text) for text in typed)}.values())


def _described(row: Row) -> Row:
    return {field: row[field] for field in Entity._fields}


def _quoted(rows: list[Row]) -> str:
    return ", ".join(f"“{row['name']}”" for row in rows)


def _cleaned(names: Sequence[str]) -> list[str]:
    if not names or not all(len(name_key(name)) > 1 for name in names):
        raise KBuilderError("A name needs at least two letters or digits.")
    if max(map(len, names)) > MAX_NAME:
        raise KBuilderError(f"A name has at most {MAX_NAME} characters.")
    return [" ".join(name.split()) for name in names]
