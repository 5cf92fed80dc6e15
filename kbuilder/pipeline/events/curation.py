"""Users' corrections to events. Each is logged, applied at once, and replayed by every build."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.events.edits import Edit, article_lists
from kbuilder.pipeline.build import build_again, last_settings, stage_update
from kbuilder.pipeline.edits import edits_in_force, record_edit
from kbuilder.pipeline.events.graph import EventGraph, with_parts
from kbuilder.pipeline.events.scope import Update
from kbuilder.pipeline.lookup import find_event, require_articles
from kbuilder.pipeline.staleness import require_full_build
from kbuilder.pipeline.types.stored import find_type, stage_taxonomy
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.events import EVENT, HAS_TYPE, REPORTS, SUB_EVENT_OF
from kbuilder.store.schema.history import EDIT
from kbuilder.taxonomy.categories import type_name


def merge_events(store: Store, event_ids: Sequence[str]) -> int:
    """Make these one event. Like the other edits, it returns the edit's number."""
    with _editing(store):
        events = {event["id"]: event for event in (find_event(store, key) for key in event_ids)}
        if len(events) < 2:
            raise KBuilderError("Name two or more different events to merge.")
        summary = "Merge " + " with ".join(f"“{event['name']}”" for event in events.values())
        merged = [_as_articles(store, key) for key in events]
        return _restructure(store, "merge-events", summary, events=merged)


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
        return _restructure(store, "split-event", summary, groups=listed)


def rename_event(store: Store, event_id: str, name: str) -> int:
    if not (name := " ".join(name.split())):
        raise KBuilderError("The new name is empty.")
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        changes.put(EVENT, EVENT.frame([event | {"name": name}]))
        summary = f"Rename “{event['name']}” to “{name}”"
        return _override(store, changes, "rename-event", summary, event["id"], name=name)


def retype_event(store: Store, event_id: str, name_or_id: str) -> int:
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        synset = find_type(store, name_or_id)
        row = HAS_TYPE.frame([{"event": event["id"], "type": synset, "score": 1.0}])
        changes.replace(HAS_TYPE, store.read(HAS_TYPE, where={"event": [event["id"]]}), row)
        stage_taxonomy(store, changes, {synset})
        summary = f"Retype “{event['name']}” as {type_name(synset)} ({synset})"
        return _override(store, changes, "retype-event", summary, event["id"], type=synset)


def hide_event(store: Store, event_id: str) -> int:
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        changes.put(EVENT, EVENT.frame([event | {"hidden": True}]))
        return _override(store, changes, "hide-event", f"Hide “{event['name']}”", event["id"])


def undo_edit(store: Store, number: int) -> str:
    """Withdraw an edit of an event or an entity, and return its summary."""
    with _editing(store):
        found = store.read(EDIT, where={"id": [str(number)]}).filter(~pl.col("undone"))
        if found.is_empty():
            raise KBuilderError(f"No edit {number} is in force. See `kbuilder edits`.")
        edit, changes = found.row(0, named=True), Changes()
        changes.put(EDIT, found.with_columns(undone=True))
        if "-event" in edit["action"]:
            arguments, others = json.loads(edit["arguments"]), edits_in_force(store, without=number)
            _apply(store, changes, arguments, others, regroup="event" not in arguments)
        else:
            require_full_build(changes, "an edit of an entity was undone")
            store.commit(changes)
            build_again(store)
    return str(edit["summary"])


def _editing(store: Store) -> AbstractContextManager[None]:
    require_articles(store)  # first, since `writing` would create a store
    return store.writing()


def _restructure(store: Store, action: str, summary: str, **arguments: Any) -> int:
    changes = Changes()
    number = record_edit(store, changes, action, summary, **arguments)
    _apply(store, changes, arguments, [*edits_in_force(store), (action, arguments)], regroup=False)
    return number


def _override(
    store: Store, changes: Changes, action: str, summary: str, event_id: str, **arguments: Any
) -> int:
    event = _as_articles(store, event_id)
    number = record_edit(store, changes, action, summary, event=event, **arguments)
    store.commit(changes)
    return number


def _apply(
    store: Store,
    changes: Changes,
    arguments: dict[str, Any],
    edits: Sequence[Edit],
    *,
    regroup: bool,
) -> None:
    """Commit the changes, with the events of an edit's articles as `edits` make them."""
    if articles := {article for listed in article_lists(arguments) for article in listed}:
        update = Update(articles, edits=edits, regroup=regroup)
        stage_update(store, changes, last_settings(store), update)
    store.commit(changes)


def _as_articles(store: Store, event_id: str) -> dict[str, Any]:
    """An event as `events.edits` finds it again."""
    graph = EventGraph.read(store, [event_id])
    return {
        "articles": sorted(_articles_of(graph, event_id)),
        "whole": event_id in graph[SUB_EVENT_OF]["whole"],
        "as_of": str(graph[EVENT].filter(id=event_id)["last_report"].item()),
    }


def _articles_of(graph: EventGraph, event_id: str) -> set[str]:
    return set(graph.members.filter(event=event_id)["article"])
