"""Users' corrections to entities, and their lists. Each applies at once and from then on."""

import hashlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from kbuilder.edits import (
    AliasEntity,
    BlockEntities,
    EntityAsItWas,
    EntityEdit,
    MergeEntities,
    SplitEntity,
)
from kbuilder.entities.entity import KINDS
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.build.link_lists import index_lists, stage_lists_changed
from kbuilder.pipeline.build.links import relink
from kbuilder.pipeline.build.run import build_again
from kbuilder.pipeline.edit_log import record_edit
from kbuilder.pipeline.history import require_full_build
from kbuilder.pipeline.lookup import find_entity, require_articles
from kbuilder.pipeline.past.journal import commit
from kbuilder.progress import step
from kbuilder.records import LoadReport
from kbuilder.settings import Settings
from kbuilder.sources.entity_lists import read_entity_file
from kbuilder.sources.list_terms import MAX_NAME
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, BUILD, EDIT, ENTITY, KNOWN_EVENT, LISTED, MENTIONS
from kbuilder.store.table import Table
from kbuilder.system import file_name
from kbuilder.text.folding import name_key

Row = dict[str, Any]


def merge_entities(store: Store, settings: Settings, kept: str, others: Sequence[str]) -> int:
    """Make the others part of `kept`. Like the other edits, it returns the edit's number."""
    target, *merged = _found(store, [kept, *others])
    if not merged:
        raise KBuilderError(f"These are all {target['name']} already. Name different entities.")
    summary = f"Merge {_quoted(merged)} into {_quoted([target])}"
    return _edit(
        store,
        settings,
        MergeEntities(entities=_described(merged), to=EntityAsItWas(**target)),
        summary,
    )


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
    part = EntityAsItWas(
        identity=f"edit:{store.count(EDIT) + 1}", name=name, kind=kind or whole["kind"]
    )
    what = ", ".join(f"“{text}”" for text in names) or f"“{name}” in {', '.join(articles)}"
    summary = f"Split {what} from {_quoted([whole])}"
    groups = [sorted(set(articles))]
    edit = SplitEntity(entities=_described([whole]), to=part, names=names, groups=groups)
    return _edit(store, settings, edit, summary)


def alias_entity(store: Store, settings: Settings, entity: str, names: Sequence[str]) -> int:
    """Make these names mean the entity wherever they occur, in lower case too if so written."""
    [target], names = _found(store, [entity]), _cleaned(names)
    summary = f"Call {_quoted([target])} also {', '.join(f'“{name}”' for name in names)}"
    return _edit(store, settings, AliasEntity(entities=_described([target]), names=names), summary)


def block_entities(store: Store, settings: Settings, entities: Sequence[str]) -> int:
    """Stop these from being entities, under any of their names."""
    blocked = _found(store, entities)
    return _edit(
        store, settings, BlockEntities(entities=_described(blocked)), f"Block {_quoted(blocked)}"
    )


def apply_now(store: Store, settings: Settings, changes: Changes, reason: str) -> None:
    """Commit a change that bears on linking, then link again, and rebuild any events."""
    require_full_build(changes, reason)
    commit(store, changes)
    link_again(store, settings)


def link_again(store: Store, settings: Settings) -> None:
    if store.count(BUILD):
        build_again(store)
    elif store.count(ARTICLE):
        relinked = Changes()
        relink(store, settings, relinked)
        store.commit(relinked)


def _edit(store: Store, settings: Settings, edit: EntityEdit, summary: str) -> int:
    with store.writing():
        changes = Changes()
        number = record_edit(store, changes, edit, summary)
        apply_now(store, settings, changes, "an entity was edited")
    return number


def _found(store: Store, typed: Sequence[str]) -> list[Row]:
    require_articles(store)
    return list({row["id"]: row for row in (find_entity(store, text) for text in typed)}.values())


def _described(rows: list[Row]) -> list[EntityAsItWas]:
    return [EntityAsItWas(**row) for row in rows]


def _quoted(rows: list[Row]) -> str:
    return ", ".join(f"“{row['name']}”" for row in rows)


def _cleaned(names: Sequence[str]) -> list[str]:
    if not names or not all(len(name_key(name)) > 1 for name in names):
        raise KBuilderError("A name needs at least two letters or digits.")
    if max(map(len, names)) > MAX_NAME:
        raise KBuilderError(f"A name has at most {MAX_NAME} characters.")
    return [" ".join(name.split()) for name in names]


def load_entities(store: Store, settings: Settings, path: str | Path) -> LoadReport:
    """Link the stored articles, and all later ones, to a list. It replaces one of the same name."""
    name = file_name(path)
    with step(f"Reading {name}"):
        things, events = read_entity_file(Path(path))
    with store.writing():
        changes = Changes()
        dropped = pl.concat(
            [
                _stage_list(store, changes, LISTED, name, things, "identity"),
                _stage_list(store, changes, KNOWN_EVENT, name, events, "iri"),
            ]
        )
        entries = pl.concat([things["identity"], events["iri"]])
        counts = entries.n_unique(), dropped.filter(~dropped.is_in(entries.implode())).n_unique()
        if changes:
            stage_lists_changed(changes)
            require_full_build(changes, "an entity list was loaded")
            commit(store, changes)
            del things, events, entries, changes  # as large as all that linking needs
            if not store.count(ARTICLE):  # or linking them does it
                index_lists(store)
            link_again(store, settings)
        mentioned = store.read(ENTITY, ["listed"]).filter(pl.col("listed")).height
    return LoadReport(*counts, mentioned)


def unload_entities(store: Store, settings: Settings, path: str | Path) -> int:
    """Withdraw the list that was loaded from a file of this name, and return its length."""
    name, tables = file_name(path), (LISTED, KNOWN_EVENT)
    lists = pl.concat(store.read(table, ["list"]) for table in tables)["list"].unique().sort()
    if name not in lists:
        raise KBuilderError(f"No list is called {name}. Loaded: {', '.join(lists) or 'none'}.")
    with store.writing():
        old, changes = [store.read(table, ["id"], {"list": [name]}) for table in tables], Changes()
        for table, rows in zip(tables, old, strict=True):
            changes.delete(table, rows)
        stage_lists_changed(changes)
        apply_now(store, settings, changes, "an entity list was unloaded")
    return pl.concat(old).n_unique()


def _stage_list(
    store: Store, changes: Changes, table: Table, name: str, rows: pl.DataFrame, key: str
) -> pl.Series:
    """Replace a list's rows, and return the `key` of those that it no longer has.

    Stored rows are compared batch by batch, as a long list would not fit in memory twice.
    """
    ids = pl.Series([_row_id(name, identity) for identity in rows[key]], dtype=pl.String)
    rows = rows.with_columns(id=ids, list=pl.lit(name))
    stored = pl.concat(
        batch.select("id", key, hash=batch.hash_rows())
        for batch in chain([table.frame()], store.scan(table, where={"list": [name]}))
    )
    dropped = stored.join(rows, on="id", how="anti")
    changes.delete(table, dropped)
    changes.put(table, rows.filter(~rows.hash_rows().is_in(stored["hash"].implode())))
    return dropped[key]


def _row_id(list_name: str, identity: str) -> str:
    return hashlib.blake2b(f"{list_name}\n{identity}".encode(), digest_size=10).hexdigest()
