"""Users' corrections to events. Each is logged, applied at once, and replayed by every build."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.events.lineage import Lineage, successors_in
from kbuilder.events.replay import (
    ACTIONS,
    HIDE,
    MERGE,
    RENAME,
    RETYPE,
    SPLIT,
    Edit,
    article_lists,
    described_events,
)
from kbuilder.pipeline.build.differences import compare, stage_differences
from kbuilder.pipeline.build.history import record_build, require_full_build
from kbuilder.pipeline.build.run import build_again, last_settings, stage_update
from kbuilder.pipeline.build.scope import Update
from kbuilder.pipeline.edit_log import decoded, edits_in_force, record_edit
from kbuilder.pipeline.events.graph import EventGraph, with_parts, with_wholes
from kbuilder.pipeline.events.reversal import (
    stage_forgetting_reversals,
    stage_reversal,
    stage_reversing,
)
from kbuilder.pipeline.lookup import find_event, require_articles
from kbuilder.pipeline.types import find_type, stage_taxonomy
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EDIT, EVENT, FORMER_EVENT, HAS_TYPE, REPORTS, SUB_EVENT_OF
from kbuilder.system import as_text
from kbuilder.types.categories import type_name

_MEMBERS = {"event": pl.String, "article": pl.String, "whole": pl.Boolean}


def merge_events(store: Store, event_ids: Sequence[str]) -> int:
    """Make these one event. Like the other edits, it returns the edit's number."""
    with _editing(store):
        events = {event["id"]: event for event in (find_event(store, key) for key in event_ids)}
        if len(events) < 2:
            raise KBuilderError("Name two or more different events to merge.")
        hidden = [key for key, event in events.items() if event["hidden"]]
        if 0 < len(hidden) < len(events):
            raise KBuilderError(
                f"{hidden[0]} is hidden, and {min(events.keys() - hidden)} is not. "
                "Hide both, or undo the hiding (see `kbuilder edits`), and then merge them."
            )
        summary = "Merge " + " with ".join(f"“{event['name']}”" for event in events.values())
        merged = [_as_articles(store, key) for key in events]
        return _rearrange(store, MERGE, summary, list(events), events=merged)


def split_event(store: Store, event_id: str, leaving: Sequence[str] = ()) -> int:
    """Take articles or parts out of an event; with none named, dissolve a super-event."""
    with _editing(store):
        event = find_event(store, event_id)
        graph = EventGraph.read(store, [event["id"]])
        inside = with_parts(store, [event["id"]]) - {event["id"]}
        articles = _articles_of(graph, event["id"])
        if leaving:
            if strangers := set(leaving) - articles - inside:
                raise KBuilderError(
                    f"{min(strangers)} is no article or part of {event['id']}. "
                    f"See `kbuilder show {event['id']}`."
                )
            moved = articles.intersection(leaving).union(*(_articles_of(graph, k) for k in leaving))
            groups = [articles - moved, moved]
            summary = f"Split {', '.join(leaving)} from “{event['name']}”"
        else:
            parts = graph[SUB_EVENT_OF].filter(whole=event["id"])["part"]
            own = set(graph[REPORTS].filter(event=event["id"])["article"])
            groups = [own, *(_articles_of(graph, part) for part in parts)]
            summary = f"Dissolve “{event['name']}”"
        if len(listed := [sorted(group) for group in groups if group]) < 2:
            raise KBuilderError("Name the articles or parts to take out, and leave at least one.")
        before = _as_articles(store, event["id"])
        return _rearrange(store, SPLIT, summary, [event["id"]], groups=listed, event=before)


def rename_event(store: Store, event_id: str, name: str) -> int:
    if not (name := " ".join(as_text(name).split())):
        raise KBuilderError("The new name is empty.")
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        changes.put(EVENT, EVENT.frame([event | {"name": name}]))
        summary = f"Rename “{event['name']}” to “{name}”"
        return _override(store, changes, RENAME, summary, event["id"], name=name)


def retype_event(store: Store, event_id: str, name_or_id: str) -> int:
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        synset = find_type(store, name_or_id)
        row = HAS_TYPE.frame([{"event": event["id"], "type": synset, "score": 1.0}])
        changes.replace(HAS_TYPE, store.read(HAS_TYPE, where={"event": [event["id"]]}), row)
        stage_taxonomy(store, changes, {synset})
        summary = f"Retype “{event['name']}” as {type_name(synset)} ({synset})"
        return _override(store, changes, RETYPE, summary, event["id"], type=synset)


def hide_event(store: Store, event_id: str) -> int:
    """Hide an event with its own reports. The parts of a super-event stay, and stand alone."""
    with _editing(store):
        event = find_event(store, event_id)
        reports = store.read(REPORTS, where={"event": [event["id"]]})["article"].to_list()
        summary, hidden = f"Hide “{event['name']}”", _as_articles(store, event["id"])
        return _rearrange(store, HIDE, summary, [event["id"]], event=hidden, reports=reports)


def undo_edit(store: Store, number: int) -> str:
    """Withdraw an edit of an event or an entity, and return its summary."""
    with _editing(store):
        found = store.read(EDIT, where={"id": [str(number)]}).filter(~pl.col("undone"))
        if found.is_empty():
            raise KBuilderError(f"No edit {number} is in force. See `kbuilder edits`.")
        [edit], changes = decoded(found), Changes()
        changes.put(EDIT, found.with_columns(undone=True))
        if edit.action not in ACTIONS:
            require_full_build(changes, "an edit of an entity was undone")
        elif stories := stage_reversing(store, changes, number):
            _stage_differences(store, changes, *stories)
        else:
            _stage_without(store, changes, edit)
        store.commit(changes)
        if edit.action not in ACTIONS:
            build_again(store)
    return str(found["summary"].item())


def _editing(store: Store) -> AbstractContextManager[None]:
    require_articles(store)  # first, since `writing` would create a store
    return store.writing()


def _rearrange(
    store: Store, action: str, summary: str, event_ids: Sequence[str], **arguments: Any
) -> int:
    """Log and apply an edit that changes which reports events have, or show."""
    changes = Changes()
    edit = Edit(record_edit(store, changes, action, summary, **arguments), action, arguments)
    edits = [*_without_structure(edits_in_force(store)), edit]
    update = Update(_articles_in(edit), edits=edits, regroup=False)
    stage_update(store, changes, last_settings(store), update)
    return _commit(store, changes, edit.number, event_ids)


def _override(
    store: Store, changes: Changes, action: str, summary: str, event_id: str, **arguments: Any
) -> int:
    event = _as_articles(store, event_id)
    number = record_edit(store, changes, action, summary, event=event, **arguments)
    return _commit(store, changes, number, [event_id])


def _commit(store: Store, changes: Changes, number: int, event_ids: Sequence[str]) -> int:
    stage_reversal(store, changes, number, with_parts(store, with_wholes(store, event_ids)))
    store.commit(changes)
    return number


def _stage_differences(store: Store, changes: Changes, old: EventGraph, new: EventGraph) -> None:
    successors = successors_in(old.members, new.members)
    stage_differences(store, changes, compare(old, new, Lineage([], successors, {})))
    record_build(store, changes, last_settings(store), 0, is_full=False)


def _stage_without(store: Store, changes: Changes, edit: Edit) -> None:
    """Stage the events of an edit's articles as the other edits make them."""
    stage_forgetting_reversals(store, changes)
    if not (articles := _articles_in(edit)):
        return  # all were retracted
    others = [other for other in edits_in_force(store) if other.number != edit.number]
    if edit.action in (MERGE, SPLIT):
        update = Update(articles, edits=others, former=_ended_events(store, edit))
    else:
        events = set(store.read(REPORTS, ["event"], {"article": articles})["event"])
        if edit.arguments["event"]["whole"]:
            above = {"whole": with_wholes(store, events)}
            events = set(store.read(SUB_EVENT_OF, ["whole"], above)["whole"])
        anew = () if edit.action == HIDE else events
        update = Update(articles, edits=_without_structure(others), regroup=False, anew=anew)
    stage_update(store, changes, last_settings(store), update)


def _ended_events(store: Store, edit: Edit) -> pl.DataFrame:
    """As `EventGraph.members`: the events whose ids the edit ended."""
    events = {event.get("id"): event for event in described_events(edit.arguments)}
    ended = store.read(FORMER_EVENT, ["id"], {"id": events.keys() - {None}})["id"]
    rows = [(key, one, events[key]["whole"]) for key in ended for one in events[key]["articles"]]
    return pl.DataFrame(rows, _MEMBERS, orient="row")


def _without_structure(edits: Sequence[Edit]) -> list[Edit]:
    """Those to replay on the stored events, which are merged and split already."""
    return [edit for edit in edits if edit.action not in (MERGE, SPLIT)]


def _articles_in(edit: Edit) -> set[str]:
    return {article for listed in article_lists(edit.arguments) for article in listed}


def _as_articles(store: Store, event_id: str) -> dict[str, Any]:
    """An event as `events.edits` finds it again."""
    graph = EventGraph.read(store, [event_id])
    return {
        "id": event_id,
        "articles": sorted(_articles_of(graph, event_id)),
        "whole": event_id in graph[SUB_EVENT_OF]["whole"],
        "as_of": str(graph[EVENT].filter(id=event_id)["last_report"].item()),
    }


def _articles_of(graph: EventGraph, event_id: str) -> set[str]:
    return set(graph.members.filter(event=event_id)["article"])
