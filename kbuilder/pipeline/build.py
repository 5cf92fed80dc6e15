"""A build: read the articles, discover events, and write the difference back in one commit."""

import json
from dataclasses import dataclass
from importlib.metadata import version

import polars as pl

from kbuilder.events.identity import trace_lineage
from kbuilder.pipeline.articles.loading import load_corpus
from kbuilder.pipeline.edits import edits_in_force, now
from kbuilder.pipeline.entities.linking import link_new_articles, relink
from kbuilder.pipeline.events.differences import compare, stage_differences
from kbuilder.pipeline.events.discovery import discover, stored_hierarchy
from kbuilder.pipeline.events.graph import EventGraph
from kbuilder.pipeline.events.scope import Scope, Update, affected, read_scope
from kbuilder.pipeline.lookup import require_articles
from kbuilder.pipeline.relations.stored import stage_relations, windows_changed
from kbuilder.pipeline.staleness import full_build_done, full_build_reason, past_builds
from kbuilder.pipeline.types.stored import stage_taxonomy
from kbuilder.progress import stage
from kbuilder.settings import Settings, load_settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.articles import ARTICLE, PENDING
from kbuilder.store.schema.events import EVENT, HAS_TYPE
from kbuilder.store.schema.history import BUILD, CHANGE
from kbuilder.workers import using_scheduler

# With more of the articles pending than this, an update would save nothing.
_UPDATE_SHARE = 0.5


@dataclass(frozen=True)
class BuildReport:
    full: bool
    articles: int  # how many were new, corrected or retracted; in a full build, all
    differences: pl.DataFrame  # id, change, name, reports_before, reports, other


def build(
    store: Store, settings: Settings, *, full: bool = False, dry_run: bool = False
) -> BuildReport:
    """Bring the events up to date with the articles. A dry run changes no event."""
    require_articles(store)
    with store.writing(), using_scheduler(settings.scheduler):
        changes, pending = Changes(), store.read(PENDING)
        if full or _needs_full_build(store, settings, pending.height):
            report = _stage_full_build(store, changes, settings)
        elif pending.height:
            link_new_articles(store, settings)
            report = stage_update(store, changes, settings, Update(set(pending["id"])))
        else:
            return BuildReport(False, 0, CHANGE.frame())
        if not dry_run:
            changes.delete(PENDING, pending)
            with stage("Storing events"):
                store.commit(changes)
    return report


def build_again(store: Store) -> None:
    """Apply an edit to what is built, without changing how it was built."""
    if store.count(BUILD) and store.count(ARTICLE):
        build(store, last_settings(store))


def last_settings(store: Store) -> Settings:
    """The settings of the last build, or the current ones if there was none."""
    builds = past_builds(store)
    return load_settings(**builds[0]["settings"] if builds else {})


def stage_update(store: Store, changes: Changes, settings: Settings, update: Update) -> BuildReport:
    """Stage the rebuilding of what some articles affect. At least one article must remain."""
    with stage("Reading the store"):
        scope = read_scope(store, update)
    return _stage_events(store, changes, settings, scope, update)


def _needs_full_build(store: Store, settings: Settings, pending: int) -> bool:
    builds = past_builds(store)
    return (
        not builds
        or builds[0]["settings"] != settings.of_build()
        or pending > _UPDATE_SHARE * store.count(ARTICLE)
        or full_build_reason(store) is not None
        or windows_changed(store, settings)
    )


def _stage_full_build(store: Store, changes: Changes, settings: Settings) -> BuildReport:
    linked = link_new_articles(store, settings) or relink(store, settings, changes)
    with stage("Reading the store"):
        scope = Scope(load_corpus(store, linked=linked), EventGraph.read(store), None)
    del linked
    full_build_done(changes)
    return _stage_events(store, changes, settings, scope, None)


def _stage_events(
    store: Store, changes: Changes, settings: Settings, scope: Scope, update: Update | None
) -> BuildReport:
    """Without an `update`, every event is replaced."""
    corpus, old, period = scope
    edits = edits_in_force(store) if update is None or update.edits is None else update.edits
    grouped = stored_hierarchy(old, corpus) if update and not update.regroup else None
    found = discover(store, corpus, settings, edits, grouped)
    with stage("Comparing with the last build"):
        taken = store.read(EVENT, ["id"])["id"]
        lineage = trace_lineage(old.members, found.members, found.seeds, taken)
        new = found.as_graph(lineage.ids)
        stored_ids: list[str | None] = list(lineage.ids)
        if update:
            replaced = affected(old, new, update.articles)
            stored = replaced | set(old[EVENT]["id"])
            stored_ids = [event if event in stored else None for event in lineage.ids]
            old, new = old.only(replaced), new.only(replaced)
        stage_relations(
            store, changes, corpus, found.relations, found.enrichment, stored_ids, period
        )
        stage_taxonomy(store, changes, set(new[HAS_TYPE]["type"]))
        report = BuildReport(
            not update, len(update.articles if update else corpus), compare(old, new, lineage)
        )
        new.stage_over(old, changes, _record_build(store, changes, settings, report))
    return report


def _record_build(store: Store, changes: Changes, settings: Settings, report: BuildReport) -> str:
    """Stage the build's own node and its differences, and return its id."""
    number = store.count(BUILD) + 1
    row = {
        "id": str(number),
        "number": number,
        "finished_at": now(),
        "full": report.full,
        "articles": report.articles,
        "version": version("kbuilder"),
        "settings": json.dumps(settings.of_build(), sort_keys=True),
        "models": [settings.tagger, "WordNet 3.0"],
    }
    changes.put(BUILD, BUILD.frame([row]))
    stage_differences(store, changes, report.differences)
    return str(number)
