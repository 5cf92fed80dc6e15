"""An update: the stories that some articles reach are found again, and all others stay."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from kbuilder.pipeline.build.differences import shown, stage_differences, unnamed
from kbuilder.pipeline.build.eras import Era, cut_into_eras
from kbuilder.pipeline.build.findings import Findings
from kbuilder.pipeline.build.ids import Anchors, claims_on, ever_used
from kbuilder.pipeline.build.known_links import links_of, reach_links, stored_links, with_links_of
from kbuilder.pipeline.build.long_relations import long_relations
from kbuilder.pipeline.build.relation_rows import Beyond
from kbuilder.pipeline.build.relation_staging import stage_some_relations
from kbuilder.pipeline.build.scope import count_by_day, find_stretches, sample_around
from kbuilder.pipeline.build.stored_stories import stored_buzz, stored_hierarchy
from kbuilder.pipeline.build.sweep import Sweep, published_in
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.build.windows import built_windows, next_windows
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.event_graph import EventGraph, events_of, members_of_stories, sharing_reports
from kbuilder.pipeline.hiding import unbuilt_articles, without
from kbuilder.pipeline.history import record_build
from kbuilder.progress import step
from kbuilder.relations.profiles import Windows
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, EVENT, MENTIONS


def stage_update(
    store: Store, changes: Changes, settings: Settings, update: Update
) -> pl.DataFrame:
    """Stage the rebuilding of what some articles affect, and return the differences to show.

    At least one article must remain.
    """
    windows = built_windows(store) or next_windows(store, settings)
    edits = edits_in_force(store) if update.edits is None else update.edits
    stretches = find_stretches(store, update, windows)
    counts = count_by_day(store, ({"published": one.read} for one in stretches))
    eras = cut_into_eras(counts, windows)
    grouping = None if update.regroup else partial(stored_hierarchy, store, update.articles)
    sweep = Sweep(store, settings, edits, grouping=grouping)
    found = _find(sweep, eras, windows, update, is_all=counts["len"].sum() == store.count(ARTICLE))
    with step("Comparing with the last build"):
        old = EventGraph.read(store, events_of(store, update.articles.union(found.articles)))
        anchors = Anchors.read(store, old, update.retracted, undoing=update.undoing)
        before = old.members if update.former is None else pl.concat([old.members, update.former])
        found, ids = found.identified(before, anchors, partial(ever_used, store))
        replaced, relinked = reach_links(old, found.graph, update.articles)
        rebuilt = replaced | set(old[EVENT]["id"])
        old, new, among = old.only(replaced), found.graph.only(replaced), None
        if not update.regroup:
            new = with_links_of(new.described_as_in(old, update.anew), new, relinked)
            turned = old.hidden_articles ^ new.hidden_articles
            among = set(store.read(MENTIONS, ["entity"], {"article": turned})["entity"])
        ids = {draft: id_ for draft, id_ in ids.items() if id_ in rebuilt}
        sweep.relations.identify(ids)
        for stretch in stretches:
            stage_some_relations(store, changes, sweep.relations, stretch, ids.values(), among)
        build = record_build(store, changes, settings, len(update.articles), is_full=False)
        found = replace(found, graph=new)
        differences = found.stage_over(store, changes, old, anchors, edits, build)
        differences = unnamed(differences) if update.retracting else differences
        stage_differences(store, changes, differences)
    return shown(differences)


def _find(
    sweep: Sweep, eras: Sequence[Era], windows: Windows, update: Update, *, is_all: bool
) -> Findings:
    """The stories in these eras that may bear on the update. A stored story is read whole."""
    store, kept = sweep.store, Findings()
    linked = unread = stored_links(store)
    read = ARTICLE.frame()["id"]
    for era in eras:
        near = published_in(store, era)
        stories = events_of(store, near if update.regroup else update.articles)
        members = members_of_stories(store, stories)
        wanted = near.union(members["article"]) - update.retracted
        if not update.regroup:
            wanted = (wanted | sample_around(store, update.articles)) - unbuilt_articles(store)
        fresh = pl.Series(list(wanted), dtype=pl.String)
        fresh = fresh.filter(~fresh.is_in(read.implode()))
        read, unread = pl.concat([read, fresh]), without(unread, "id", set(members["event"]))
        buzz = stored_buzz(store, set(fresh) - near)
        beyond = Beyond(windows, buzz=buzz, taken=set(unread["iri"]))
        if era.days and not is_all:
            beyond = replace(beyond, ongoing=long_relations(store, era.days, windows))
        kept += sweep.advance(era, set(fresh), beyond)
        if update.regroup:
            tied = {*linked["id"], *links_of(kept.graph[EVENT])["id"], *sweep.relations.supporting}
            kept = kept.only(kept.tied(claims_on(store, kept.articles), update.articles, tied))
        else:
            kept = kept.only(sharing_reports(kept.graph.members, set(members["article"])))
    return kept
