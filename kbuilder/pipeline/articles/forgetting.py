"""Taking the ids and the words of retracted articles out of edits and of entities' names."""

from collections.abc import Collection

import polars as pl

from kbuilder.edits import Edit, EntityEdit, RenameEvent, Verdict
from kbuilder.entities.spot_tables import keys_in
from kbuilder.pipeline.annotations import read_annotations
from kbuilder.pipeline.edit_log import decoded, edits_in_force
from kbuilder.pipeline.hiding import without
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EDIT, ENTITY, MEANING, MENTIONS
from kbuilder.text.folding import folded_words


def stage_forgetting(store: Store, changes: Changes, articles: set[str]) -> bool:
    """Returns whether an entity that stays has a name that only these articles gave it."""
    spotted = pl.concat(read_annotations(store, ["id", "names"], articles))["names"]
    mentioned = store.read(MENTIONS, ["entity"], {"article": articles})["entity"]
    entities = store.read(ENTITY, where={"id": set(mentioned)})
    entities = entities.join(changes.keys_to_delete(ENTITY), on="id", how="anti")
    edits = pl.concat([store.read(EDIT), changes.rows_to_put(EDIT)]).unique("id", keep="last")
    keys = store.read(MEANING, ["id"], {"id": keys_in(spotted)})["id"]
    names = {*entities["name"], *entities["variants"].explode().drop_nulls(), *keys}
    names.update(name for edit in decoded(edits) for name in _entity_names(edit))
    lost = _only_in(store, articles, spotted, names)

    changes.delete(MEANING, keys.filter(keys.is_in(list(lost))).to_frame())
    variants = pl.col("variants").list.filter(~pl.element().is_in(list(lost)))
    changes.replace(ENTITY, entities, entities.with_columns(variants))
    for edit in decoded(edits):
        before = edit.model_dump_json()
        _forget(edit, articles, lost)
        if (after := edit.model_dump_json()) != before:
            texts = {
                "arguments": pl.lit(after),
                "summary": pl.lit(bare_summary(edit.action)),
                "note": pl.lit(None),
            }
            changes.put(EDIT, edits.filter(number=edit.number).with_columns(**texts))
    from_news = entities.filter(~pl.col("listed"), pl.col("same_as").list.len() == 0)
    return not lost.isdisjoint(from_news["name"])


def edits_after(store: Store, articles: set[str]) -> list[Edit]:
    """Those in force, with their verdicts as the retraction of these articles will leave them."""
    edits = edits_in_force(store)
    for edit in edits:
        if isinstance(edit, Verdict):
            _forget(edit, articles, set())
    return edits


def bare_summary(action: str) -> str:
    return f"{action.replace('-', ' ').capitalize()} (its names went with a retracted article)"


def _only_in(store: Store, articles: set[str], spotted: pl.Series, names: set[str]) -> set[str]:
    """Those of the names that were spotted in these articles and in no other."""
    lost = _found(spotted, names)
    for batch in read_annotations(store, ["id", "names"]) if lost else ():
        lost -= _found(without(batch, "id", articles)["names"], lost)
    return lost


def _found(texts: pl.Series, names: Collection[str]) -> set[str]:
    """Names or name keys, whatever their case, accents and punctuation."""
    wanted = pl.DataFrame({"name": list(names)}, {"name": pl.String})
    wanted = wanted.with_columns(words=_words(pl.col("name"))).filter(pl.col("words") != "  ")
    found = _words(pl.lit(texts)).str.extract_many(
        wanted["words"].unique().implode(), overlapping=True
    )
    present = pl.select(found.explode().unique()).to_series()
    return set(wanted.filter(pl.col("words").is_in(present.implode()))["name"])


def _words(text: pl.Expr) -> pl.Expr:
    return pl.format(" {} ", folded_words(text))


def _entity_names(edit: Edit) -> list[str]:
    if isinstance(edit, Verdict):
        return [fact.label for fact in edit.facts if fact.label]
    if not isinstance(edit, EntityEdit):
        return []
    return [*(entity.name for entity in (*edit.entities, edit.to) if entity), *edit.names]


def _forget(edit: Edit, articles: set[str], lost: set[str]) -> None:
    """Other articles may be given these ids."""
    if isinstance(edit, Verdict):
        edit.has_lost_reports |= not articles.isdisjoint(edit.event.articles)
        is_left = not articles.issuperset(edit.event.articles)
        edit.facts = [
            fact
            for fact in edit.facts
            if is_left
            and fact.label not in lost
            and not (fact.about == "name" and edit.has_lost_reports)
        ]
    for listed in edit.article_lists():
        listed[:] = [article for article in listed if article not in articles]
    if isinstance(edit, RenameEvent) and not edit.articles():
        edit.name = ""
    elif isinstance(edit, EntityEdit):
        edit.entities = [entity for entity in edit.entities if entity.name not in lost]
        edit.names = [name for name in edit.names if name not in lost]
        if not edit.entities or (edit.to and edit.to.name in lost):
            edit.entities, edit.to, edit.names = [], None, []
