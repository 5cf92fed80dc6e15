"""Taking the ids and the words of retracted articles out of edits and of entities' names."""

from collections.abc import Collection
from datetime import timedelta

import polars as pl

from kbuilder.edits import Edit, EntityEdit, RenameEvent, Verdict
from kbuilder.entities.dictionary import is_ordinary
from kbuilder.entities.spot_tables import keys_in
from kbuilder.pipeline.annotations import read_annotations
from kbuilder.pipeline.edit_log import decoded, edits_in_force
from kbuilder.pipeline.hiding import without
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Between
from kbuilder.store.schema import ARTICLE, EDIT, ENTITY, MEANING, MENTIONS
from kbuilder.text.folding import folded_words, name_key

_ASKED_FIRST = 8  # articles for each entity
_NEAR = timedelta(days=30)
_NEIGHBOURS = 500


def stage_forgetting(store: Store, changes: Changes, articles: set[str]) -> bool:
    """Returns whether an entity that stays has a name that only these articles gave it."""
    spotted = pl.concat(read_annotations(store, ["id", "names"], articles))["names"]
    mentioned = store.read(MENTIONS, ["entity"], {"article": articles})["entity"]
    entities = store.read(ENTITY, where={"id": set(mentioned)})
    entities = entities.join(changes.keys_to_delete(ENTITY), on="id", how="anti")
    edits = pl.concat([store.read(EDIT), changes.rows_to_put(EDIT)]).unique("id", keep="last")
    meanings = store.read(MEANING, ["id", "identity"], {"id": keys_in(spotted)})
    keys = meanings["id"]
    lost = _found(spotted, {*entities["name"], *entities["variants"].explode().drop_nulls(), *keys})
    lost -= {key for key in meanings.filter(pl.col("identity").is_null())["id"] if is_ordinary(key)}
    lost = _unused_by_others(store, articles, lost, _bearers(store, entities, meanings))
    # To lose one of these costs an edit or a full build, so every article is asked first.
    from_news = entities.filter(~pl.col("listed"), pl.col("same_as").list.len() == 0)
    edited = _found(spotted, {name for edit in decoded(edits) for name in _entity_names(edit)})
    costly = edited | lost.intersection(from_news["name"])
    lost = (lost - costly) | _in_no_other(store, articles, costly)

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


def _bearers(store: Store, entities: pl.DataFrame, meanings: pl.DataFrame) -> pl.DataFrame:
    """Each `name` or key with each `entity` that it may stand for."""
    identities = set(meanings["identity"].drop_nulls())
    meant = store.read(ENTITY, ["id", "identity"], {"identity": identities})
    names = entities.select(name=pl.concat_list("name", "variants"), entity="id").explode("name")
    keys = meanings.join(meant, on="identity").select(name="id", entity="id_right")
    own_keys = [(name_key(name), entity) for name, entity in names.drop_nulls().rows()]
    return pl.concat([names, keys, pl.DataFrame(own_keys, names.schema, orient="row")])


def _unused_by_others(
    store: Store, articles: set[str], names: set[str], bearers: pl.DataFrame
) -> set[str]:
    """Those of the names that no other article of their time or about their entities has."""

    def in_doubt() -> set[str]:
        return set(bearers.filter(pl.col("name").is_in(list(names)))["entity"])

    # These settle the common names, whose entities have the most mentions to read.
    names = _in_no_other(store, articles, names, _neighbours(store, articles))
    mentions = store.read(MENTIONS, ["article", "entity"], {"entity": in_doubt()})
    mentions, count = without(mentions, "article", articles), _ASKED_FIRST
    while mentions.height:  # a few articles settle most names
        asked = set(mentions.group_by("entity").head(count)["article"])
        names = _in_no_other(store, articles, names, asked)
        mentions = without(mentions, "article", asked)
        mentions, count = mentions.filter(pl.col("entity").is_in(list(in_doubt()))), 4 * count
    return names


def _neighbours(store: Store, articles: set[str]) -> set[str]:
    [(day,)] = store.read(ARTICLE, ["published"], {"id": [min(articles)]}).rows()
    near = store.read(ARTICLE, ["id"], {"published": Between(day - _NEAR, day + _NEAR)})
    return set(near["id"].head(_NEIGHBOURS))


def _in_no_other(
    store: Store, articles: set[str], names: set[str], among: set[str] | None = None
) -> set[str]:
    """Those of the names that were spotted in none but these articles."""
    for batch in read_annotations(store, ["id", "names"], among) if names else ():
        if not (names := names - _found(without(batch, "id", articles)["names"], names)):
            break
    return names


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
