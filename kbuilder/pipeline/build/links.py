"""Linking stored articles to entities: the new ones quickly, or all of them afresh."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from kbuilder.edits import EntityEdit
from kbuilder.entities.entity import PLACE, Entity, Lexicon, Meaning, carry_ids, first_id, mint_ids
from kbuilder.entities.linker.outcome import Outcome
from kbuilder.entities.linking import (
    Links,
    Settled,
    contexts_in,
    link_names,
    listed_variants,
    without_lone_words,
)
from kbuilder.entities.listed import INDEXED, Lists
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.phrases import PhraseFinder
from kbuilder.entities.places import places
from kbuilder.entities.tagger.model import Tagger
from kbuilder.entities.tagger.preparing import digest_of
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.annotations import read_annotations
from kbuilder.pipeline.build.link_memory import (
    former_ids,
    geonames_ids,
    remembering,
    stage_former_ids,
    stored_usage,
    usage_rows,
    verdict_id,
)
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.hiding import without
from kbuilder.pipeline.linked import Linked, StagedLinks, StoredLinks
from kbuilder.pipeline.past.journal import commit
from kbuilder.progress import step
from kbuilder.resources import weights_digest
from kbuilder.settings import Settings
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
    OUTLET_PLACE,
    UNLINKED,
    VERDICT,
)
from kbuilder.system import release_freed_memory
from kbuilder.text import RULES

# This note holds a fingerprint of all that the last whole link depended on.
_WHOLE_LINK = "whole link"
_RULES_VERSION = 2  # of linking: raise it after a change to its rules, lists or weights

Keep = Callable[[pl.DataFrame], None]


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
            linked = _link_all(store, settings, changes, keep, _fingerprint(store, settings))
        else:
            _link_some(store, settings, changes, keep, ids)
        with step("Storing links"):
            commit(store, changes)
    return linked


def relink(store: Store, settings: Settings, changes: Changes) -> Linked:
    """Link every article afresh, and stage the difference."""
    noted = store.read(NOTE, where={"id": [_WHOLE_LINK]})["value"].to_list()
    fingerprint = _fingerprint(store, settings)
    if noted == [fingerprint] and not store.count(UNLINKED):
        return StoredLinks(store)
    return _link_all(store, settings, changes, partial(changes.put, VERDICT), fingerprint)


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
    names = _read_names(store, list(articles))["names"]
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
    changes.delete(OUTLET_PLACE, store.read(OUTLET_PLACE, ["id"], {"place": geonames_ids(orphans)}))
    changes.delete(
        MEANING, store.read(MEANING, ["id"], {"identity": orphans["identity"].to_list()})
    )


def _link_all(
    store: Store, settings: Settings, changes: Changes, keep: Keep, fingerprint: str
) -> Linked:
    asked: set[str] = set()
    links = _link(store, settings, keep, None, asked)
    # The others are of texts since corrected, or of another tagger.
    changes.delete(VERDICT, without(store.read(VERDICT, ["id"]), "id", asked))
    old_entities, old_mentions = store.read(ENTITY), store.read(MENTIONS)
    stored = dict(old_entities["identity", "id"].rows())
    found = links.outcome.mentions()
    known = former_ids(store, found["identity"].unique().to_list()) | stored
    ids, successors = carry_ids(known, old_mentions, found)
    stage_former_ids(store, changes, stored, ids, successors)
    entities, mentions = _entity_rows(links.outcome, ids, ENTITY.frame()), _mention_rows(found, ids)
    changes.replace(ENTITY, old_entities, entities)
    changes.hand_over(ENTITY, successors)
    changes.replace(MENTIONS, old_mentions, mentions)
    changes.replace(MEANING, store.read(MEANING), _meaning_rows(links.lexicon))
    changes.replace(OUTLET_PLACE, store.read(OUTLET_PLACE), usage_rows(links.usage, entities))
    changes.delete(UNLINKED, store.read(UNLINKED))
    changes.put(NOTE, NOTE.frame([{"id": _WHOLE_LINK, "value": fingerprint}]))
    return StagedLinks(entities, mentions)


def _link_some(
    store: Store, settings: Settings, changes: Changes, keep: Keep, articles: list[str]
) -> None:
    links = _link(store, settings, keep, articles, set())
    identities = links.outcome.entities().keys()
    old = store.read(ENTITY, where={"identity": list(identities)})
    ids = dict(old["identity", "id"].rows())
    ids |= former_ids(store, identities - ids.keys())
    new = identities - ids.keys()
    taken = store.read(ENTITY, ["id"], {"id": list(map(first_id, new))})["id"]
    ids |= mint_ids(new, set(taken))
    changes.delete(FORMER_ENTITY, store.read(FORMER_ENTITY, ["id"], {"id": ids.values()}))
    changes.replace(ENTITY, old, entities := _entity_rows(links.outcome, ids, old))
    changes.put(OUTLET_PLACE, usage_rows(links.usage, entities))
    # A corrected article has mentions already.
    old_mentions = store.read(MENTIONS, where={"article": articles})
    changes.replace(MENTIONS, old_mentions, _mention_rows(links.outcome.mentions(), ids))
    _stage_orphans(store, changes, set(old_mentions["entity"]) - set(ids.values()), articles)
    meanings = store.read(MEANING, where={"id": list(links.lexicon)})
    changes.replace(MEANING, meanings, _meaning_rows(links.lexicon))
    changes.delete(UNLINKED, pl.DataFrame({"id": articles}))
    changes.delete(NOTE, pl.DataFrame({"id": [_WHOLE_LINK]}))


def _link(
    store: Store, settings: Settings, keep: Keep, ids: list[str] | None, asked: set[str]
) -> Links:
    tagger, overrides = Tagger(settings.tagger), Overrides(_entity_edits(store))
    release_freed_memory()  # of reading a list, which may have been as large as all that follows
    lists = _lists(store)
    articles = read_articles(store, ids, overrides, lists)
    settled = None
    if ids is not None:
        usage = stored_usage(store, articles["source"].unique())
        settled = Settled(lambda keys: stored_meanings(store, keys), usage)
    with step("Linking names"):
        tag = remembering(store, tagger, keep, asked)
        size = store.count(ARTICLE)
        return link_names(articles, tagger.common_words, tag, overrides, size, lists, settled)


def _read_names(store: Store, ids: list[str] | None, *more: str) -> pl.DataFrame:
    """Frame[id, source, published, names] of these articles or of all, with `more` annotations."""
    where = {} if ids is None else {"id": ids}
    empty = pl.DataFrame(schema=dict.fromkeys(("id", "names", *more), pl.String))
    articles = store.read(ARTICLE, ["id", "source", "published", "language"], where)
    annotations = pl.concat([empty, *read_annotations(store, empty.columns, ids)])
    names = articles.join(annotations, on="id").sort("id").fill_null("")
    if len(rows := (names["language"] == "de").arg_true()):
        trusted = [without_lone_words(encoded) for encoded in names["names"].gather(rows)]
        names = names.with_columns(names["names"].scatter(rows, trusted))
    return names


def read_articles(
    store: Store, ids: list[str] | None, overrides: Overrides, lists: Lists | None
) -> pl.DataFrame:
    """What `link_names` takes."""
    articles = _read_names(store, ids, *["words"] * bool(lists))
    phrases = pl.Series(list(overrides.phrases()), dtype=pl.String)
    phrases = pl.concat([phrases, lists.names["spelling"].drop_nulls()]) if lists else phrases
    if phrases.is_empty() or articles.is_empty():
        return articles.with_columns(phrases=pl.lit(""))
    with step("Finding listed names", articles.height) as advance:
        finder, found = PhraseFinder(phrases), []
        for batch in store.scan(
            ARTICLE, ("id", "title", "text"), None if ids is None else {"id": ids}
        ):
            joined = batch.fill_null("").join(articles, on="id")
            found.append(joined.select("id", phrases=finder.find(joined)))
            advance(batch.height)
    return articles.join(pl.concat(found), on="id", maintain_order="left")


def _entity_edits(store: Store) -> list[EntityEdit]:
    return [edit for edit in edits_in_force(store) if isinstance(edit, EntityEdit)]


def _lists(store: Store) -> Lists | None:
    if not store.count(LISTED):
        return None
    with step("Reading the lists"):
        return Lists(store.scan(LISTED, INDEXED), lambda ids: store.read(LISTED, where={"id": ids}))


def stored_meanings(store: Store, keys: Collection[str] | None = None) -> Lexicon:
    return {
        key: Meaning(
            identity
            and Entity(identity, name, kind, tuple(same_as), identity.startswith("listed:")),
            reach,
        )
        for key, identity, name, kind, same_as, reach in store.read(
            MEANING, where=None if keys is None else {"id": sorted(keys)}
        ).rows()
    }


def _meaning_rows(lexicon: Lexicon) -> pl.DataFrame:
    return MEANING.frame(
        {"id": key, "reach": int(reach), **(_columns(entity) if entity else {"same_as": []})}
        for key, (entity, reach) in lexicon.items()
    )


def _entity_rows(outcome: Outcome, ids: Mapping[str, str], old: pl.DataFrame) -> pl.DataFrame:
    """Those among the `old` rows only gain variants."""
    variants, stored = outcome.variants(), {row["identity"]: row for row in old.to_dicts()}
    rows = []
    for identity, entity in outcome.entities().items():
        row = stored.get(identity) or {
            "id": ids[identity],
            **_columns(entity),
            **(places().described(entity.same_as) if entity.kind == PLACE else {}),
            **outcome.facts.get(identity, {}),
        }
        spellings = variants[identity].union(row.get("variants", ()))
        rows.append(row | {"variants": listed_variants(row["name"], spellings)})
    return ENTITY.frame(rows).sort("id")


def _columns(entity: Entity) -> dict[str, Any]:
    return {**entity._asdict(), "same_as": list(entity.same_as)}


def _mention_rows(mentions: pl.DataFrame, ids: Mapping[str, str]) -> pl.DataFrame:
    return MENTIONS.conform(
        mentions.with_columns(
            entity=pl.col("identity").replace_strict(ids, return_dtype=pl.String),
            count=pl.col("positions").list.len(),
        )
    ).sort("article", "entity")


def _fingerprint(store: Store, settings: Settings) -> str:
    versions = (_RULES_VERSION, RULES, digest_of(settings.tagger), weights_digest(None))
    digest = hashlib.sha256(repr((versions, _entity_edits(store))).encode())
    for batch in chain(store.scan(ARTICLE, ("id", "digest")), store.scan(LISTED)):
        digest.update(batch.write_ndjson().encode())
    return digest.hexdigest()
