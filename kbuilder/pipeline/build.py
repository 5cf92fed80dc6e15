"""A build: read the articles, discover events, and write the difference back in one commit."""

import json
from dataclasses import dataclass
from importlib.metadata import version

import polars as pl

from kbuilder.events.identity import Lineage, trace_lineage
from kbuilder.pipeline.articles.loading import load_corpus
from kbuilder.pipeline.edits import edits_in_force, now
from kbuilder.pipeline.entities.linking import link_new_articles, relink
from kbuilder.pipeline.events.differences import compare, stage_differences
from kbuilder.pipeline.events.discovery import Discovery, discover
from kbuilder.pipeline.events.graph import EventGraph
from kbuilder.pipeline.events.scope import Update, affected, read_scope, stored_hierarchy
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
        corpus, old, period = read_scope(store, update)
    edits = edits_in_force(store) if update.edits is None else update.edits
    grouped = None if update.regroup else stored_hierarchy(old, corpus)
    found = discover(store, corpus, settings, edits, grouped)
    with stage("Comparing with the last build"):
        lineage, new = _identified(store, old, found)
        replaced = affected(old, new, update.articles)
        stored = replaced | set(old[EVENT]["id"])
        ids = [event if event in stored else None for event in lineage.ids]
        stage_relations(store, changes, corpus, found.relations, found.enrichment, ids, period)
        old, new = old.only(replaced), new.only(replaced)
        report = BuildReport(False, len(update.articles), compare(old, new, lineage))
        _stage_events(store, changes, settings, old, new, report)
    return report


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
        corpus = load_corpus(store, linked=linked)
    del linked
    found = discover(store, corpus, settings, edits_in_force(store))
    with stage("Comparing with the last build"):
        old = EventGraph.read(store)
        lineage, new = _identified(store, old, found)
        stage_relations(
            store, changes, corpus, found.relations, found.enrichment, lineage.ids, None
        )
        report = BuildReport(True, len(corpus), compare(old, new, lineage))
        _stage_events(store, changes, settings, old, new, report)
    full_build_done(changes)
    return report


def _identified(store: Store, old: EventGraph, found: Discovery) -> tuple[Lineage, EventGraph]:
    taken = store.read(EVENT, ["id"])["id"]
    lineage = trace_lineage(old.members, found.members, found.seeds, taken)
    return lineage, found.as_graph(lineage.ids)


def _stage_events(
    store: Store,
    changes: Changes,
    settings: Settings,
    old: EventGraph,
    new: EventGraph,
    report: BuildReport,
) -> None:
    stage_taxonomy(store, changes, set(new[HAS_TYPE]["type"]))
    new.stage_over(old, changes, _record_build(store, changes, settings, report))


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
