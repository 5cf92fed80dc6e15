"""A build: read the articles, discover events, and write the difference back in one commit."""

import polars as pl

from kbuilder.core.dask_cluster import using_scheduler
from kbuilder.pipeline.annotations import annotate_again, has_stale_annotations
from kbuilder.pipeline.build.full import stage_full_build
from kbuilder.pipeline.build.links import link_new_articles
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.build.updating import stage_update
from kbuilder.pipeline.build.windows import windows_changed
from kbuilder.pipeline.history import (
    full_build_reason,
    last_settings,
    models_of,
    past_builds,
)
from kbuilder.pipeline.lookup import require_articles
from kbuilder.pipeline.past.journal import commit
from kbuilder.pipeline.reversal import stage_forgetting_reversals
from kbuilder.progress import step
from kbuilder.records import BuildReport
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    CHANGE,
    PENDING,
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
        if full or _needs_full_build(store, settings, pending["id"]):
            redone = 0 if dry_run else annotate_again(store)
            differences = stage_full_build(store, changes, settings)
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


def _needs_full_build(store: Store, settings: Settings, pending: pl.Series) -> bool:
    builds = past_builds(store)
    return (
        not builds
        or builds[0]["settings"] != settings.of_build()
        or len(pending) > _UPDATE_SHARE * store.count(ARTICLE)
        or full_build_reason(store) is not None
        or builds[0]["models"] != models_of(settings)
        or has_stale_annotations(store, pending.to_list())
        or windows_changed(store, settings)
    )
