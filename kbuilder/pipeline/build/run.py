"""A build: read the articles, discover events, and write the difference back in one commit."""

from collections.abc import Mapping, Sequence

import polars as pl

from kbuilder.core.dask_cluster import using_scheduler
from kbuilder.edits import Edit, HideEvent
from kbuilder.events.lineage import Lineage, trace_lineage
from kbuilder.pipeline.annotations import annotate_again, has_stale_annotations, load_corpus
from kbuilder.pipeline.build.differences import compare, shown, stage_differences, unnamed
from kbuilder.pipeline.build.discovery import Discovery, discover
from kbuilder.pipeline.build.ids import Anchors, ids_ever_used, stage_ids
from kbuilder.pipeline.build.known_links import links_outside, reach_links, with_links_of
from kbuilder.pipeline.build.links import link_new_articles, relink
from kbuilder.pipeline.build.relation_rows import stage_relations, windows_changed
from kbuilder.pipeline.build.scope import read_scope, stored_hierarchy
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.edit_log import edits_in_force, stage_arguments, stage_arrivals
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.history import (
    full_build_done,
    full_build_reason,
    last_settings,
    models_of,
    past_builds,
    record_build,
)
from kbuilder.pipeline.lookup import require_articles
from kbuilder.pipeline.past.journal import commit
from kbuilder.pipeline.reversal import stage_forgetting_reversals
from kbuilder.pipeline.types import stage_taxonomy
from kbuilder.pipeline.verdicts import with_verdicts, without_verdicts
from kbuilder.progress import step
from kbuilder.records import BuildReport
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    CHANGE,
    EVENT,
    HAS_TYPE,
    MENTIONS,
    PENDING,
    REPORTS,
)

# With more of the articles pending than this, an update would save nothing.
_UPDATE_SHARE = 0.5


def build(
    store: Store, settings: Settings, *, full: bool = False, dry_run: bool = False
) -> BuildReport:
    """Bring the events up to date with the articles. A dry run changes no event."""
    require_articles(store)
    with store.writing(), using_scheduler(settings.scheduler):
        changes, pending = Changes(), store.read(PENDING)
        if full or _needs_full_build(store, settings, pending["id"].to_list()):
            redone = 0 if dry_run else annotate_again(store)
            differences = _stage_full_build(store, changes, settings)
            report = BuildReport(True, store.count(ARTICLE), differences, redone)
        elif pending.height:
            link_new_articles(store, settings)
            differences = stage_update(store, changes, settings, Update(set(pending["id"])))
            report = BuildReport(False, pending.height, differences)
        else:
            return BuildReport(False, 0, CHANGE.frame())
        if not dry_run:
            changes.delete(PENDING, pending)
            stage_forgetting_reversals(store, changes)
            with step("Storing events"):
                commit(store, changes)
    return report


def build_again(store: Store) -> None:
    """Apply an edit to what is built, without changing how it was built."""
    if store.count(BUILD) and store.count(ARTICLE):
        build(store, last_settings(store))


def stage_update(
    store: Store, changes: Changes, settings: Settings, update: Update
) -> pl.DataFrame:
    """Stage the rebuilding of what some articles affect, and return the differences to show.

    At least one article must remain.
    """
    with step("Reading the store"):
        corpus, old, period = read_scope(store, update)
    edits = edits_in_force(store) if update.edits is None else update.edits
    grouped = None if update.regroup else stored_hierarchy(old, corpus)
    found = discover(store, corpus, settings, edits, grouped, links_outside(store, old))
    with step("Comparing with the last build"):
        anchors = Anchors.read(
            store, old, update.articles if update.retracting else (), undoing=update.undoing
        )
        before = old.members if update.former is None else pl.concat([old.members, update.former])
        lineage, new = _identified(store, before, anchors, found)
        replaced, relinked = reach_links(old, new, update.articles)
        stored = replaced | set(old[EVENT]["id"])
        ids = [event if event in stored else None for event in lineage.ids]
        old, new, among = old.only(replaced), new.only(replaced), None
        if not update.regroup:
            new = with_links_of(new.described_as_in(old, update.anew), new, relinked)
            turned = old.hidden_articles ^ new.hidden_articles
            among = set(store.read(MENTIONS, ["entity"], {"article": turned})["entity"])
            ids = [event if event in replaced else None for event in ids] if not among else ids
        new = _as_users_have_it(store, changes, new, lineage, found)
        stage_relations(
            store, changes, corpus, found.relations, found.enrichment, ids, period, among
        )
        differences = compare(old, new, lineage)
        differences = unnamed(differences) if update.retracting else differences
        number = record_build(store, changes, settings, len(update.articles), is_full=False)
        stage_ids(store, changes, old, new, anchors)
        _stage_events(store, changes, old, new, differences, number)
        _stage_hiding_newcomers(store, changes, edits, found.overrides.joined, new)
    return shown(differences)


def _needs_full_build(store: Store, settings: Settings, pending: list[str]) -> bool:
    builds = past_builds(store)
    return (
        not builds
        or builds[0]["settings"] != settings.of_build()
        or len(pending) > _UPDATE_SHARE * store.count(ARTICLE)
        or full_build_reason(store) is not None
        or builds[0]["models"] != models_of(settings)
        or has_stale_annotations(store, pending)
        or windows_changed(store, settings)
    )


def _stage_full_build(store: Store, changes: Changes, settings: Settings) -> pl.DataFrame:
    linked = link_new_articles(store, settings) or relink(store, settings, changes)
    with step("Reading the store"):
        corpus = load_corpus(store, linked=linked)
    del linked
    edits = edits_in_force(store)
    found = discover(store, corpus, settings, edits)
    with step("Comparing with the last build"):
        old = EventGraph.read(store)
        anchors = Anchors.read(store, old)
        lineage, new = _identified(store, old.members, anchors, found)
        new = _as_users_have_it(store, changes, new, lineage, found)
        stage_relations(
            store, changes, corpus, found.relations, found.enrichment, lineage.ids, None
        )
        differences = compare(old, new, lineage)
        number = record_build(store, changes, settings, len(corpus), is_full=True)
        stage_ids(store, changes, old, new, anchors)
        _stage_events(store, changes, old, new, differences, number)
        _stage_hiding_newcomers(store, changes, edits, found.overrides.joined, new)
    full_build_done(changes)
    return shown(differences)


def _identified(
    store: Store, before: pl.DataFrame, anchors: Anchors, found: Discovery
) -> tuple[Lineage, EventGraph]:
    lineage = trace_lineage(before, found.members, anchors.rows, found.seeds, ids_ever_used(store))
    return lineage, found.as_graph(lineage.ids)


def _as_users_have_it(
    store: Store, changes: Changes, new: EventGraph, lineage: Lineage, found: Discovery
) -> EventGraph:
    said = [(lineage.ids[event], edit) for event, edit in found.overrides.said]
    return with_verdicts(store, changes, without_verdicts(new), said)


def _stage_events(
    store: Store,
    changes: Changes,
    old: EventGraph,
    new: EventGraph,
    differences: pl.DataFrame,
    build_id: str,
) -> None:
    stage_taxonomy(store, changes, set(new[HAS_TYPE]["type"]))
    stage_differences(store, changes, differences)
    stage_arrivals(store, changes, new[REPORTS].join(old[REPORTS], "article", "anti")["article"])
    new.stage_over(old, changes, build_id)


def _stage_hiding_newcomers(
    store: Store,
    changes: Changes,
    edits: Sequence[Edit],
    joined: Mapping[int, list[str]],
    new: EventGraph,
) -> None:
    """A report that has been hidden with its event stays hidden, wherever later builds put it."""
    grown = [edit for edit in edits if isinstance(edit, HideEvent) and edit.number in joined]
    for edit in grown:
        edit.reports = sorted(
            new.hidden_articles.intersection(joined[edit.number]).union(edit.reports)
        )
    stage_arguments(store, changes, grown)
