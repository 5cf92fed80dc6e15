"""What later formats need of the articles, retractions, edits and facts in format 1."""

import polars as pl

from kbuilder.edits import EventEdit, HideEvent, MergeEntities
from kbuilder.entities.entity import first_id
from kbuilder.pipeline.articles.forgetting import bare_summary
from kbuilder.pipeline.articles.known import identity_row
from kbuilder.pipeline.build.differences import unnamed
from kbuilder.pipeline.edit_log import decoded, edits_in_force, stage_arguments
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.events.selection import best_first
from kbuilder.pipeline.past.journal import stage_beginning
from kbuilder.sources.articles import PLACEHOLDERS, is_placeholder
from kbuilder.sources.identity.clues import clue
from kbuilder.sources.identity.versions import Version, digest, fingerprint_of
from kbuilder.sources.secrets import without_likely_secrets, without_logins
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    CHANGE,
    EDIT,
    ENTITY,
    EVENT,
    FORMER_ENTITY,
    HAS_TYPE,
    IDENTITY,
    PARTICIPATED_IN,
    PENDING,
    REPORTS,
    RETRACTED,
)


def stage_from_format_1(store: Store, changes: Changes) -> None:
    _stage_articles(store, changes)
    _stage_edits(store, changes)
    _stage_assertions(store, changes)
    stage_beginning(store, changes)


def _stage_assertions(store: Store, changes: Changes) -> None:
    """What format 1 stated in RDF stays asserted, until the next build weighs it."""
    is_stated = ((pl.col("date_basis") == "text") & ~pl.col("planned")).fill_null(False)
    unlinked = pl.lit([], EVENT.columns["same_as"])
    changes.put(EVENT, store.read(EVENT).with_columns(date_asserted=is_stated, same_as=unlinked))
    types = best_first(store.read(HAS_TYPE))
    changes.put(HAS_TYPE, types.with_columns(asserted=pl.col("event").is_first_distinct()))
    by_kind = {"person": "actor", "organisation": "actor", "place": "place"}
    roles = store.read(PARTICIPATED_IN).join(
        store.read(ENTITY, ["id", "kind"]), left_on="entity", right_on="id"
    )
    role = pl.col("kind").replace_strict(by_kind, default="subject")
    changes.put(PARTICIPATED_IN, roles.with_columns(role=role, asserted=True))


def _stage_articles(store: Store, changes: Changes) -> None:
    """Make articles and their hashes what an ingest of the same rows would make them now."""
    blanks = _placeholder_clues()
    given_ids = dict(store.read(IDENTITY, ["id", "given_id"]).rows())
    for batch in store.scan(ARTICLE):
        changed, identities = [], []
        for old in batch.iter_rows(named=True):
            if (new := _cleaned(old)) != old:
                changed.append(new | {"digest": digest(new)})
            given_id = given_ids.get(new["id"])
            fingerprint = fingerprint_of(new, "").with_id(None if given_id in blanks else given_id)
            identities.append(identity_row(new["id"], fingerprint))
        changes.put(ARTICLE, ARTICLE.frame(changed))
        changes.put(PENDING, PENDING.frame(changed))
        changes.put(IDENTITY, IDENTITY.frame(identities))

    of_articles = store.read(RETRACTED).filter(pl.col("by_headline").is_not_null())
    hashes = pl.col("given_id", "url", "text", "source")
    changes.replace(
        RETRACTED,
        of_articles,
        of_articles.with_columns(pl.when(~hashes.is_in(blanks)).then(hashes)),
    )


def _cleaned(article: Version) -> Version:
    """Without the secrets and the placeholders that format 1 let in."""
    said = {
        column: "" if is_placeholder(article[column]) else article[column]
        for column in ("title", "text", "source", "url")
    }
    if not (said["title"] or said["text"]):  # an article needs one of them
        del said["title"], said["text"]
    links = {"url": without_likely_secrets(said["url"]), "extra": without_logins(article["extra"])}
    return article | said | links


def _placeholder_clues() -> set[int | None]:
    """Their hashes in the usual spellings, for where nothing but a hash was kept."""
    spellings = {case(word) for word in PLACEHOLDERS for case in (str, str.upper, str.title)}
    return {clue(spelling) for spelling in (*spellings, "NaT")}


def _stage_edits(store: Store, changes: Changes) -> None:
    hidden = store.read(EVENT, ["id"], {"hidden": [True]})["id"].to_list()
    _stage_forgetting_headlines(store, changes, hidden)
    stage_arguments(store, changes, _with_hidden_reports(store, hidden))
    changes.put(FORMER_ENTITY, _merged_entities(store))


def _stage_forgetting_headlines(store: Store, changes: Changes, hidden: list[str]) -> None:
    """Format 1 kept the names of hidden events in the last differences, and of retracted ones."""
    differences = store.read(CHANGE)
    kept = differences.filter(~pl.col("id").is_in(hidden))
    changes.replace(CHANGE, differences, unnamed(kept) if store.count(RETRACTED) else kept)
    edits = store.read(EDIT)
    for edit in decoded(edits):
        lists = [edit.event.articles] if isinstance(edit, HideEvent) else edit.article_lists()
        if isinstance(edit, EventEdit) and not all(lists):
            summary = pl.lit(bare_summary(edit.action))
            changes.put(EDIT, edits.filter(number=edit.number).with_columns(summary=summary))


def _with_hidden_reports(store: Store, hidden: list[str]) -> list[HideEvent]:
    """Each hiding with its `reports`: those that it named, and those that have joined them."""
    edits = [edit for edit in decoded(store.read(EDIT)) if isinstance(edit, HideEvent)]
    for edit in edits:
        edit.reports = [] if edit.event.whole else list(edit.event.articles)
    numbers = {edit.number for edit in edits_in_force(store)}
    in_force = [edit for edit in reversed(edits) if edit.number in numbers]
    graph = EventGraph.read(store, hidden)
    for event in hidden if in_force else ():
        members = set(graph.members.filter(event=event)["article"])
        edit = max(in_force, key=lambda edit: len(members.intersection(edit.event.articles)))
        edit.reports = sorted({*edit.reports, *graph[REPORTS].filter(event=event)["article"]})
    return edits


def _merged_entities(store: Store) -> pl.DataFrame:
    """Format 1 kept no former ids, but an entity's id is nearly always its first."""
    merges = [edit for edit in edits_in_force(store) if isinstance(edit, MergeEntities)]
    ids = dict(store.read(ENTITY, ["identity", "id"]).rows()) if merges else {}
    current, rows = set(ids.values()), []
    for merge in reversed(merges):  # a survivor may itself have been merged later
        survivor = merge.to and ids.get(merge.to.identity)
        for identity in (entity.identity for entity in merge.entities):
            if survivor and (former := first_id(identity)) not in current:
                ids[identity] = survivor
                rows.append({"id": former, "successor": survivor, "first_id": former})
    return FORMER_ENTITY.frame(rows)
