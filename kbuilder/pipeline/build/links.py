"""Linking stored articles to entities: the new ones quickly, or all of them afresh."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

import polars as pl

from kbuilder.core.frames import slices
from kbuilder.core.spill import Spill
from kbuilder.edits import EntityEdit
from kbuilder.entities.ids import Succession, first_ids, untaken
from kbuilder.entities.linking import Linker, Links, Settled, contexts_in
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.tagger.model import Tagger, unload
from kbuilder.entities.tagger.preparing import digest_of
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.build.link_inputs import articles_to_link, batches_to_link, with_names
from kbuilder.pipeline.build.link_lists import WHOLE_LINK, read_lists
from kbuilder.pipeline.build.link_memory import (
    former_ids,
    geonames_ids,
    meaning_rows,
    remembering,
    stage_former_ids,
    stored_meanings,
    stored_usage,
    usage_rows,
    verdict_id,
)
from kbuilder.pipeline.build.link_rows import EntityRows
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.hiding import without
from kbuilder.pipeline.linked import Linked, StagedLinks, StoredLinks
from kbuilder.pipeline.past.journal import commit
from kbuilder.progress import step
from kbuilder.resources import weights_digest
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.replacing import stage_table
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    ENTITY,
    FORMER_ENTITY,
    MEANING,
    MENTIONS,
    NOTE,
    OUTLET_PLACE,
    UNLINKED,
    VERDICT,
)
from kbuilder.system import release_freed_memory
from kbuilder.text import RULES

_RULES_VERSION = 2  # of linking: raise it after a change to its rules, lists or weights
_LARGE = 10_000  # articles, from which the tagger's memory counts for more than loading it again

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
            linked = _link_all(store, settings, changes, keep, articles_to_link(store, None))
        else:
            _link_some(store, settings, changes, keep, ids)
        with step("Storing links"):
            commit(store, changes)
    return linked


def relink(store: Store, settings: Settings, changes: Changes) -> Linked:
    """Link every article afresh, and stage the difference."""
    noted = store.read(NOTE, where={"id": [WHOLE_LINK]})["value"].to_list()
    articles = articles_to_link(store, None)
    if noted and not store.count(UNLINKED) and noted == [_fingerprint(store, settings, articles)]:
        return StoredLinks(store)
    return _link_all(store, settings, changes, partial(changes.put, VERDICT), articles)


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
    names = with_names(store, articles_to_link(store, list(articles)))["names"]
    ids = {verdict_id(tagger, context) for context in contexts_in(names)}
    return store.read(VERDICT, ["id"], {"id": ids})


def _stage_orphans(
    store: Store, changes: Changes, entities: set[str], articles: Collection[str]
) -> None:
    """Delete those of the entities that no other articles mention."""
    everywhere = store.tally(MENTIONS, "entity", {"entity": entities})
    here = store.tally(MENTIONS, "entity", {"article": articles})
    only_here = everywhere.join(here, on=("entity", "count"))["entity"]
    orphans = store.read(ENTITY, where={"id": only_here.to_list()})
    changes.delete(ENTITY, orphans)
    merged = store.read(FORMER_ENTITY, ["id"], {"successor": orphans["id"].to_list()})
    changes.delete(FORMER_ENTITY, merged)
    changes.delete(OUTLET_PLACE, store.read(OUTLET_PLACE, ["id"], {"place": geonames_ids(orphans)}))
    changes.delete(
        MEANING, store.read(MEANING, ["id"], {"identity": orphans["identity"].to_list()})
    )


def _link_all(
    store: Store, settings: Settings, changes: Changes, keep: Keep, articles: pl.DataFrame
) -> Linked:
    asked: set[str] = set()
    with step("Linking names"):
        (lexicon, usage, outcome), batches = _link(store, settings, changes, keep, articles, asked)
        if articles.height > _LARGE:
            unload()
        # The others are of texts since corrected, or of another tagger.
        changes.delete(VERDICT, without(store.read(VERDICT, ["id"]), "id", asked))
        stage_table(store, changes, MEANING, map(meaning_rows, slices(lexicon)))
        del lexicon
        stored, mentions = store.read(ENTITY, ["identity", "id"]), outcome.mentions
        old = Spill(
            _stored_mentions(store, ids if stored.height else ids.clear()) for ids in batches
        )
        succession, identities = Succession(stored), outcome.entities["identity"]
        for before, now in zip(old, mentions, strict=True):
            succession.add(before, now if before.height else now.clear())
        ids, successors = succession.ids(identities, former_ids(store, identities))
        stage_former_ids(store, changes, stored, ids["id"], successors)
        entities, linked = EntityRows(outcome, ids, ENTITY.frame()), StagedLinks()
        del outcome, stored, succession, identities, ids
        stage_table(store, changes, ENTITY, entities)
        changes.hand_over(ENTITY, successors)
        stage_table(store, changes, OUTLET_PLACE, [usage_rows(usage, entities.with_iris())])
        for before, (named, rows) in zip(old, map(entities.in_batch, mentions), strict=True):
            changes.replace(MENTIONS, before, rows)
            linked.add(named, rows)
    changes.delete(UNLINKED, store.read(UNLINKED))
    fingerprint = _fingerprint(store, settings, articles)
    changes.put(NOTE, NOTE.frame([{"id": WHOLE_LINK, "value": fingerprint}]))
    del entities
    release_freed_memory()
    return linked


def _link_some(
    store: Store, settings: Settings, changes: Changes, keep: Keep, ids: list[str]
) -> None:
    articles = articles_to_link(store, ids)
    with step("Linking names"):
        (lexicon, usage, outcome), batches = _link(store, settings, changes, keep, articles, None)
    identities = outcome.entities.select("identity")
    old = store.read(ENTITY, where={"identity": identities["identity"].to_list()})
    unknown = identities.join(old, on="identity", how="anti")
    former = former_ids(store, unknown["identity"])
    new = first_ids(unknown.join(former, on="identity", how="anti")["identity"])
    new = untaken(new, store.read(ENTITY, ["id"], {"id": new["id"].to_list()})["id"])
    current = pl.concat([old["identity", "id"], former, new])
    changes.delete(
        FORMER_ENTITY, store.read(FORMER_ENTITY, ["id"], {"id": current["id"].to_list()})
    )
    entities = EntityRows(outcome, current, old)
    changes.replace(ENTITY, old, pl.concat(entities))
    changes.put(OUTLET_PLACE, usage_rows(usage, entities.with_iris()))
    mentioned: set[str] = set()  # a corrected article has mentions already
    for own, mentions in zip(batches, outcome.mentions, strict=True):
        before = _stored_mentions(store, own)
        changes.replace(MENTIONS, before, entities.in_batch(mentions)[1])
        mentioned.update(before["entity"])
    _stage_orphans(store, changes, mentioned.difference(current["id"]), ids)
    meanings = store.read(MEANING, where={"id": lexicon["key"].to_list()})
    changes.replace(MEANING, meanings, meaning_rows(lexicon))
    changes.delete(UNLINKED, pl.DataFrame({"id": ids}))
    changes.delete(NOTE, pl.DataFrame({"id": [WHOLE_LINK]}))


def _link(
    store: Store,
    settings: Settings,
    changes: Changes,
    keep: Keep,
    articles: pl.DataFrame,
    asked: set[str] | None,
) -> tuple[Links, list[pl.Series]]:
    """With the ids in each batch. To link afresh, give a set for the ids of the verdicts used."""
    tagger, overrides = Tagger(settings.tagger), Overrides(_entity_edits(store))
    lists = read_lists(store, changes, articles["id"].to_list() if asked is None else None)
    settled = None
    if asked is None:
        usage = stored_usage(store, articles["source"].unique())
        settled, asked = Settled(partial(stored_meanings, store), usage), set()
    ids: list[pl.Series] = []

    def noted(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            ids.append(batch["id"])
            yield batch

    linker = Linker(
        tagger.common_words, remembering(store, tagger, keep, asked), overrides, lists, settled
    )
    batches = noted(batches_to_link(store, articles, overrides, lists))
    return linker.link(batches, articles.height, store.count(ARTICLE)), ids


def _stored_mentions(store: Store, articles: pl.Series) -> pl.DataFrame:
    return store.read(MENTIONS, where={"article": articles.to_list()})


def _entity_edits(store: Store) -> list[EntityEdit]:
    return [edit for edit in edits_in_force(store) if isinstance(edit, EntityEdit)]


def _fingerprint(store: Store, settings: Settings, articles: pl.DataFrame) -> str:
    versions = (_RULES_VERSION, RULES, digest_of(settings.tagger), weights_digest(None))
    digest = hashlib.sha256(repr((versions, _entity_edits(store))).encode())
    for batch in articles["id", "digest"].iter_slices():
        digest.update(batch.write_ndjson().encode())
    return digest.hexdigest()
