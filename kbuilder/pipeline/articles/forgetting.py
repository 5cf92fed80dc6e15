"""Taking the ids and the words of retracted articles out of edits and of entities' names."""

import json
from collections.abc import Collection, Iterable
from typing import Any

import polars as pl

from kbuilder.entities.linking import keys_in
from kbuilder.events.replay import article_lists
from kbuilder.pipeline.articles.annotations import read_annotations
from kbuilder.pipeline.hiding import without
from kbuilder.pipeline.lookup import folded
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EDIT, ENTITY, MEANING, MENTIONS

Arguments = dict[str, Any]


def stage_forgetting(store: Store, changes: Changes, articles: set[str]) -> bool:
    """Returns whether an entity that stays has a name that only these articles gave it."""
    spotted = pl.concat(read_annotations(store, ["id", "names"], articles))["names"]
    mentioned = store.read(MENTIONS, ["entity"], {"article": articles})["entity"]
    entities = store.read(ENTITY, where={"id": set(mentioned)})
    entities = entities.join(changes.keys_to_delete(ENTITY), on="id", how="anti")
    edits = pl.concat([store.read(EDIT), changes.rows_to_put(EDIT)]).unique("id", keep="last")
    keys = store.read(MEANING, ["id"], {"id": keys_in(spotted)})["id"]
    names = {*entities["name"], *entities["variants"].explode().drop_nulls(), *keys}
    names.update(name for text in edits["arguments"] for name in _entity_names(json.loads(text)))
    lost = _only_in(store, articles, spotted, names)

    changes.delete(MEANING, keys.filter(keys.is_in(list(lost))).to_frame())
    variants = pl.col("variants").list.filter(~pl.element().is_in(list(lost)))
    changes.replace(ENTITY, entities, entities.with_columns(variants))
    rewritten = (_forgotten(edit, articles, lost) for edit in edits.iter_rows(named=True))
    changes.replace(EDIT, edits, EDIT.frame(rewritten))
    from_news = entities.filter(~pl.col("listed"), pl.col("same_as").list.len() == 0)
    return not lost.isdisjoint(from_news["name"])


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
    return pl.format(" {} ", folded(text).str.replace_all(r"[\W_]+", " ").str.strip_chars())


def _entity_names(arguments: Arguments) -> Iterable[str]:
    described = (*arguments.get("entities", ()), arguments.get("to"))
    return [*(entity["name"] for entity in described if entity), *arguments.get("names", ())]


def _forgotten(edit: dict[str, Any], articles: set[str], lost: set[str]) -> dict[str, Any]:
    """Other articles may be given these ids, and a summary may quote a headline."""
    arguments = json.loads(edit["arguments"])
    for listed in article_lists(arguments):
        listed[:] = [article for article in listed if article not in articles]
    if not any(article_lists(arguments)):
        arguments.pop("name", None)
    if not lost.isdisjoint(_entity_names(arguments)):
        arguments = _without_names(arguments, lost)
    if arguments == json.loads(edit["arguments"]):
        return edit
    text = json.dumps(arguments, sort_keys=True)
    return edit | {"arguments": text, "summary": bare_summary(edit["action"])}


def _without_names(arguments: Arguments, lost: set[str]) -> Arguments:
    entities = [entity for entity in arguments["entities"] if entity["name"] not in lost]
    if not entities or arguments.get("to", {}).get("name") in lost:
        return {"entities": [], "names": []}
    names = [name for name in arguments.get("names", ()) if name not in lost]
    return arguments | {"entities": entities, "names": names}
