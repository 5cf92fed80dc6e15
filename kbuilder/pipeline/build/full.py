"""A full build: every article is linked and grouped afresh."""

from collections.abc import Collection

import polars as pl

from kbuilder.edits import Edit
from kbuilder.pipeline.build.differences import in_order, shown, stage_differences
from kbuilder.pipeline.build.eras import cut_into_eras
from kbuilder.pipeline.build.findings import Findings
from kbuilder.pipeline.build.ids import Anchors, claims_on, ever_used
from kbuilder.pipeline.build.links import link_new_articles, relink
from kbuilder.pipeline.build.relation_rows import Beyond, RelationRows
from kbuilder.pipeline.build.relation_staging import stage_all_relations
from kbuilder.pipeline.build.scope import count_by_day
from kbuilder.pipeline.build.sweep import Sweep, published_in
from kbuilder.pipeline.build.windows import next_windows, stage_windows
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.history import full_build_done, record_build
from kbuilder.progress import step
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, ATTENTION, ENTITY, EVENT


def stage_full_build(store: Store, changes: Changes, settings: Settings) -> pl.DataFrame:
    """Returns the differences to show."""
    linked = link_new_articles(store, settings) or relink(store, settings, changes)
    edits, windows = edits_in_force(store), next_windows(store, settings)
    sweep = Sweep(store, settings, edits, linked)
    beyond = Beyond(windows, entities=_watched_entities(store, changes))
    build = record_build(store, changes, settings, store.count(ARTICLE), is_full=True)
    succession = _Succession(store, changes, edits, sweep.relations, build)
    for era in cut_into_eras(count_by_day(store, [{}]), windows):
        found = sweep.advance(era, published_in(store, era), beyond)
        with step("Comparing with the last build"):
            succession.take(found, is_last=era.open_from is None)
    stage_windows(store, changes, windows)
    stage_all_relations(store, changes, sweep.relations)
    differences = in_order(pl.concat(succession.differences))
    stage_differences(store, changes, differences)
    full_build_done(changes)
    return shown(differences)


class _Succession:
    """New events take the place of stored ones as soon as all that may claim their ids is read."""

    def __init__(
        self, store: Store, changes: Changes, edits: list[Edit], relations: RelationRows, build: str
    ) -> None:
        self._store, self._changes, self._edits = store, changes, edits
        self._relations, self._build = relations, build
        self._waiting = Findings()
        self._done = EVENT.frame()["id"]  # the ids of the old and new events that are staged
        self.differences: list[pl.DataFrame] = []

    def take(self, found: Findings, *, is_last: bool) -> None:
        store, found = self._store, self._waiting + found
        if not is_last:
            claims = claims_on(store, found.articles)
            tangled = found.tied(claims)
            self._waiting, found = found.only(tangled), found.without(tangled)
            replaced: set[str] | None = set(claims["event"]) - tangled
        elif len(self._done):  # even an event with no report, which only damage leaves
            stored = store.read(EVENT, ["id"])["id"]
            replaced = set(stored.filter(~stored.is_in(self._done.implode())))
        else:
            replaced = None
        old = EventGraph.read(store, replaced)
        anchors = Anchors.read(store, old)
        found, ids = found.identified(old.members, anchors, self._taken)
        self._relations.identify(ids)
        self.differences.append(
            found.stage_over(store, self._changes, old, anchors, self._edits, self._build)
        )
        self._done = pl.concat([self._done, old[EVENT]["id"], found.graph[EVENT]["id"]])

    def _taken(self, ids: Collection[str]) -> set[str]:
        return ever_used(self._store, ids).union(self._done.filter(self._done.is_in(list(ids))))


def _watched_entities(store: Store, changes: Changes) -> pl.DataFrame | None:
    """All entities as the changes will leave them, if attention data has to be matched to them."""
    if not store.count(ATTENTION):
        return None
    kept = store.read(ENTITY).join(changes.keys_to_delete(ENTITY), on="id", how="anti")
    return pl.concat([kept, changes.rows_to_put(ENTITY)]).unique("id", keep="last").sort("id")
