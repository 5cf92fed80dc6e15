"""Linking stored articles to entities: the new ones quickly, or all of them afresh."""

import hashlib
from collections.abc import Callable, Collection, Mapping

import polars as pl

from kbuilder.edits import EntityEdit
from kbuilder.entities.entity import Entity, Lexicon, Meaning, carry_ids, first_id, mint_ids
from kbuilder.entities.linking import (
    Links,
    contexts_in,
    link_names,
    listed_variants,
    without_lone_words,
)
from kbuilder.entities.listed import Entry, PhraseFinder
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.tagger.model import Tagger
from kbuilder.entities.tagger.preparing import digest_of
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.annotations import read_annotations
from kbuilder.pipeline.build.link_memory import (
    former_ids,
    remembering,
    stage_former_ids,
    verdict_id,
)
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.hiding import without
from kbuilder.pipeline.past.journal import commit
from kbuilder.progress import step
from kbuilder.settings import Settings
from kbuilder.sources.entity_lists import Listed, combined
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    ENTITY,
    FORMER_ENTITY,
    LISTED,
    MEANING,
    MENTIONS,
    NOTE,
    UNLINKED,
    VERDICT,
)
from kbuilder.text import RULES

# This note holds a fingerprint of all that the last whole link depended on.
_WHOLE_LINK = "whole link"
_RULES_VERSION = 2  # of linking: raise it after a change to its rules, lists or weights

Keep = Callable[[pl.DataFrame], None]
Linked = tuple[pl.DataFrame, pl.DataFrame]  # all rows of ENTITY and MENTIONS


def link_new_articles(store: Store, settings: Settings) -> Linked | None:
    """Link the UNLINKED articles and commit. Names that already have a meaning keep it.

    If that meant linking every article afresh, the result is what `relink` would return.
    """

    def keep(verdicts: pl.DataFrame) -> None:  # at once, so that an interrupted run loses little
        kept = Changes()
        kept.put(VERDICT, verdicts)
        store.commit(kept)

    with store.writing():
        ids = store.read(UNLINKED)["id"].to_list()
        if not ids:
            return None
        changes, linked = Changes(), None
        # Linking everything may merge entities, which stored events must not see before a build.
        if 2 * len(ids) >= store.count(ARTICLE) and not store.count(BUILD):
            linked = _link_all(store, settings, changes, keep)
        else:
            _link_some(store, settings, changes, keep, ids)
        with step("Storing links"):
            commit(store, changes)
    return linked


def relink(store: Store, settings: Settings, changes: Changes) -> Linked:
    """Link every article afresh, and stage the difference."""
    noted = store.read(NOTE, where={"id": [_WHOLE_LINK]})["value"].to_list()
    if noted == [_fingerprint(store, settings)] and not store.count(UNLINKED):
        return store.read(ENTITY), store.read(MENTIONS)
    return _link_all(store, settings, changes, lambda verdicts: changes.put(VERDICT, verdicts))


def stage_unlinking(
    store: Store, changes: Changes, settings: Settings, articles: Collection[str]
) -> None:
    """Stage the removal of the entities that only these articles mention, and of their contexts.

    A listed entity returns from its list as soon as an article mentions it.
    """
    changes.delete(VERDICT, _verdicts_on(store, settings, articles))
    mentioned = store.read(MENTIONS, ["entity"], {"article": articles})["entity"]
    _stage_orphans(store, changes, set(mentioned), articles)


def _verdicts_on(store: Store, settings: Settings, articles: Collection[str]) -> pl.DataFrame:
    try:
        tagger = Tagger(settings.tagger)
    except KBuilderError:  # without the tagger they cannot be told apart, and they only save time
        return store.read(VERDICT, ["id"])
    phrases = Overrides(_entries(store), _entity_edits(store)).phrases()
    names = _read_names(store, list(articles), phrases)["names"]
    ids = {verdict_id(tagger, context) for context in contexts_in(names)}
    return store.read(VERDICT, ["id"], {"id": ids})


def _stage_orphans(
    store: Store, changes: Changes, entities: set[str], articles: Collection[str]
) -> None:
    """Delete those of the entities that no other articles mention."""
    mentions = store.read(MENTIONS, ["article", "entity"], {"entity": list(entities)})
    elsewhere = mentions.filter(~pl.col("article").is_in(list(articles)))["entity"]
    orphans = store.read(ENTITY, where={"id": list(entities - set(elsewhere))})
    changes.delete(ENTITY, orphans)
    merged = store.read(FORMER_ENTITY, ["id"], {"successor": orphans["id"].to_list()})
    changes.delete(FORMER_ENTITY, merged)
    changes.delete(
        MEANING, store.read(MEANING, ["id"], {"identity": orphans["identity"].to_list()})
    )


def _link_all(store: Store, settings: Settings, changes: Changes, keep: Keep) -> Linked:
    asked: set[str] = set()
    links = _link(store, settings, keep, None, asked)
    # The others are of texts since corrected, or of another tagger.
    changes.delete(VERDICT, without(store.read(VERDICT, ["id"]), "id", asked))
    old_entities, old_mentions = store.read(ENTITY), store.read(MENTIONS)
    stored = dict(old_entities["identity", "id"].rows())
    known = former_ids(store, links.entities) | stored
    ids, successors = carry_ids(known, old_mentions, links.mentions)
    stage_former_ids(store, changes, stored, ids, successors)
    entities, mentions = _entity_rows(links, ids), _mention_rows(links, ids)
    changes.replace(ENTITY, old_entities, entities)
    changes.hand_over(ENTITY, successors)
    changes.replace(MENTIONS, old_mentions, mentions)
    changes.replace(MEANING, store.read(MEANING), _meaning_rows(links.lexicon))
    changes.delete(UNLINKED, store.read(UNLINKED))
    changes.put(NOTE, NOTE.frame([{"id": _WHOLE_LINK, "value": _fingerprint(store, settings)}]))
    return entities, mentions


def _link_some(
    store: Store, settings: Settings, changes: Changes, keep: Keep, articles: list[str]
) -> None:
    links = _link(store, settings, keep, articles, set())
    old = store.read(ENTITY, where={"identity": list(links.entities)})
    ids = dict(old["identity", "id"].rows())
    ids |= former_ids(store, links.entities.keys() - ids.keys())
    new = links.entities.keys() - ids.keys()
    taken = store.read(ENTITY, ["id"], {"id": list(map(first_id, new))})["id"]
    ids |= mint_ids(new, set(taken))
    changes.delete(FORMER_ENTITY, store.read(FORMER_ENTITY, ["id"], {"id": ids.values()}))
    for identity, name, kind, variants, same_as, listed in old[
        "identity", "name", "kind", "variants", "same_as", "listed"
    ].rows():
        links.entities[identity] = Entity(identity, name, kind, tuple(same_as), listed)
        links.variants[identity].update(variants)
    changes.replace(ENTITY, old, _entity_rows(links, ids))
    # A corrected article has mentions already.
    old_mentions = store.read(MENTIONS, where={"article": articles})
    changes.replace(MENTIONS, old_mentions, _mention_rows(links, ids))
    _stage_orphans(store, changes, set(old_mentions["entity"]) - set(ids.values()), articles)
    meanings = store.read(MEANING, where={"id": list(links.lexicon)})
    changes.replace(MEANING, meanings, _meaning_rows(links.lexicon))
    changes.delete(UNLINKED, pl.DataFrame({"id": articles}))
    changes.delete(NOTE, pl.DataFrame({"id": [_WHOLE_LINK]}))


def _link(
    store: Store, settings: Settings, keep: Keep, articles: list[str] | None, asked: set[str]
) -> Links:
    tagger = Tagger(settings.tagger)
    overrides = Overrides(_entries(store), _entity_edits(store))
    with step("Linking names"):
        return link_names(
            _read_names(store, articles, overrides.phrases()),
            tagger.common_words,
            remembering(store, tagger, keep, asked),
            overrides,
            store.count(ARTICLE),
            None if articles is None else lambda keys: _stored_meanings(store, keys),
        )


def _read_names(store: Store, articles: list[str] | None, phrases: set[str]) -> pl.DataFrame:
    """Frame[id, names] of these articles or of all, with the user's `phrases` found in them."""
    where = {} if articles is None else {"id": articles}
    empty = pl.DataFrame(schema={"id": pl.String, "names": pl.String})
    batches = read_annotations(store, empty.columns, articles)
    names = pl.concat([empty, *batches]).sort("id").fill_null("")
    german = store.read(ARTICLE, ["id"], {**where, "language": ["de"]})["id"]
    if len(rows := names["id"].is_in(german.implode()).arg_true()):
        trusted = [without_lone_words(encoded) for encoded in names["names"].gather(rows)]
        names = names.with_columns(names["names"].scatter(rows, trusted))
    if not phrases:
        return names
    finder, found = PhraseFinder(phrases), []
    with step("Finding listed names", names.height) as advance:
        for batch in store.scan(ARTICLE, ("id", "title", "text", "source"), where):
            joined = batch.fill_null("").join(names, on="id")
            found.append(joined.select("id", names=finder.add_to(joined)))
            advance(batch.height)
    return pl.concat([names.clear(), *found])


def _entity_edits(store: Store) -> list[EntityEdit]:
    return [edit for edit in edits_in_force(store) if isinstance(edit, EntityEdit)]


def _entries(store: Store) -> list[Entry]:
    rows = store.read(LISTED).sort("list", "identity").select(Listed._fields).rows()
    return [
        Entry(Entity(f"listed:{identity}", name, kind, tuple(same_as), True), (name, *variants))
        for identity, name, kind, variants, same_as in combined(map(Listed._make, rows))
    ]


def _stored_meanings(store: Store, keys: Collection[str]) -> Lexicon:
    return {
        key: Meaning(identity and Entity(identity, name, kind, tuple(same_as)), reach)
        for key, identity, name, kind, same_as, reach in store.read(
            MEANING, where={"id": sorted(keys)}
        ).rows()
    }


def _meaning_rows(lexicon: Lexicon) -> pl.DataFrame:
    return MEANING.frame(
        {"id": key, "reach": int(reach), **(_columns(entity) if entity else {"same_as": []})}
        for key, (entity, reach) in lexicon.items()
    )


def _entity_rows(links: Links, ids: Mapping[str, str]) -> pl.DataFrame:
    return ENTITY.frame(
        {
            "id": ids[identity],
            "variants": listed_variants(entity.name, links.variants[identity]),
            **_columns(entity),
        }
        for identity, entity in links.entities.items()
    ).sort("id")


def _columns(entity: Entity) -> dict[str, object]:
    return {**entity._asdict(), "same_as": list(entity.same_as)}


def _mention_rows(links: Links, ids: Mapping[str, str]) -> pl.DataFrame:
    return MENTIONS.conform(
        links.mentions.with_columns(
            entity=pl.col("identity").replace_strict(ids, return_dtype=pl.String),
            count=pl.col("positions").list.len(),
        )
    ).sort("article", "entity")


def _fingerprint(store: Store, settings: Settings) -> str:
    versions = (_RULES_VERSION, RULES, digest_of(settings.tagger))
    digest = hashlib.sha256(repr((versions, _entity_edits(store))).encode())
    for batch in (*store.scan(ARTICLE, ("id", "digest")), *store.scan(LISTED)):
        digest.update(batch.write_ndjson().encode())
    return digest.hexdigest()
